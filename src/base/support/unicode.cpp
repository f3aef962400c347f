#include "base/support/unicode.h"

#include <utf8proc.h>

#include <array>
#include <bit>

namespace polyc {

Character first_character(std::string_view text) {
  constexpr Character kInvalid = {kReplacementCharacter, 1};
  constexpr std::array<char32_t, 5> kSmallestOfSize = {0, 0, 0x80, 0x800, 0x10000};

  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return {lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return kInvalid;

  char32_t code = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if (std::countl_one(byte) != 1) return kInvalid;
    code = code << 6U | (byte & 0x3FU);
  }
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kSmallestOfSize[size] || code > 0x10FFFF || is_surrogate) return kInvalid;
  return {code, size};
}

std::size_t count_characters(std::string_view text) {
  // Generated code has long lines of ASCII, and this loop is vectorised.
  unsigned char all_bits = 0;
  for (const char c : text) all_bits |= static_cast<unsigned char>(c);
  if (all_bits < 0x80) return text.size();

  return total_width(text, [](char32_t) { return std::size_t{1}; });
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

bool turns_direction(char32_t code) { return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069); }

unsigned display_width(char32_t code) {
  // What is shown in place of a control character takes a cell, and so does a vowel sign that stands beside its letter.
  const auto point = static_cast<utf8proc_int32_t>(code);
  if (code < 0x300 || turns_direction(code) || utf8proc_category(point) == UTF8PROC_CATEGORY_MC) return 1;
  return static_cast<unsigned>(utf8proc_charwidth(point));
}

}  // namespace polyc
