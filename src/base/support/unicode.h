#pragma once

#include <cstddef>
#include <string_view>

namespace polyc {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

struct Character {
  char32_t code = 0;
  std::size_t size = 0;  ///< In bytes.
};

/// The character that the non-empty `text` starts with. A byte that starts no valid UTF-8 is a replacement character.
Character first_character(std::string_view text);

/// The sum of `width_of(code)` over the characters of `text`.
template <class WidthOf>
auto total_width(std::string_view text, WidthOf width_of) {
  decltype(width_of(char32_t{})) total = 0;
  while (!text.empty()) {
    const Character first = first_character(text);
    total += width_of(first.code);
    text.remove_prefix(first.size);
  }
  return total;
}

std::size_t count_characters(std::string_view text);

/// No editor shows the mark, nor counts it as a column.
std::string_view without_byte_order_mark(std::string_view text);

/// Whether it reorders the text around it.
bool turns_direction(char32_t code);

/// How many cells of a terminal a printable character takes: 0, 1 or 2.
unsigned display_width(char32_t code);

}  // namespace polyc
