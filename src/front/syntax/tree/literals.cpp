#include "front/syntax/tree/literals.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <system_error>
#include <utility>

#include "base/support/unicode.h"
#include "front/syntax/codes.h"

namespace polyc::syntax {
namespace {

constexpr auto kIntegerSuffixes =
    std::to_array<std::string_view>({"", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize"});
constexpr auto kFloatSuffixes = std::to_array<std::string_view>({"f16", "bf16", "f32", "f64"});
constexpr auto kWideSuffixes = std::to_array<std::string_view>({"i128", "u128", "f128"});
constexpr std::string_view kDecimalDigits = "0123456789_";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF_";

bool contains(const auto& list, std::string_view text) { return std::ranges::find(list, text) != list.end(); }

std::string without_underscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

int radix_of(std::string_view token) {
  if (token.starts_with("0x")) return 16;
  if (token.starts_with("0o")) return 8;
  return token.starts_with("0b") && token != "0bf16" ? 2 : 10;
}

/// The length of `token` without its suffix.
std::size_t digits_length(std::string_view token, int radix) {
  const auto skip = [&](std::string_view set, std::size_t from) {
    return std::min(token.find_first_not_of(set, from), token.size());
  };
  if (radix != 10) return skip(radix == 16 ? kHexDigits : kDecimalDigits, 2);
  const std::size_t mantissa = skip("0123456789_.", 0);
  if (mantissa == token.size() || (token[mantissa] != 'e' && token[mantissa] != 'E')) return mantissa;
  const std::size_t first_digit = skip("+-_", mantissa + 1);
  const std::size_t end = skip(kDecimalDigits, first_digit);
  return end > first_digit ? end : mantissa;
}

Number decode_integer(std::string_view written, int radix, std::string_view suffix, Span span,
                      Diagnostics& diagnostics) {
  const std::string digits = without_underscores(radix == 10 ? written : written.substr(2));
  ast::IntLiteral literal{.suffix = std::string(suffix)};
  const char* last = digits.data() + digits.size();
  const auto [stop, status] = std::from_chars(digits.data(), last, literal.value, radix);
  if (digits.empty()) {
    diagnostics.error(codes::kLiteral, span, "this number has no digits");
  } else if (stop != last) {
    diagnostics.error(codes::kLiteral, span, "`{}` is not a digit in base {}", *stop, radix);
  } else if (status != std::errc()) {
    diagnostics.error(codes::kLiteral, span, "this integer literal is out of range: it needs more than 64 bits")
        .note("Poly has no 128-bit integers");
  } else {
    return literal;
  }
  return ast::Error{};
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned trailing = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>(0xFF80U >> trailing | code >> (6 * trailing));
  while (trailing-- > 0) text += static_cast<char>(0x80U | (code >> (6 * trailing) & 0x3FU));
}

class StringDecoder {
 public:
  StringDecoder(std::string_view token, Span span, Diagnostics& diagnostics)
      : span_(span), diagnostics_(diagnostics), is_bytes_(token[0] == 'b'), content_{.file = span.file} {
    at_ = token.find_first_of("\"'") + 1;
    const std::string_view prefix = token.substr(0, at_);
    is_raw_ = prefix.find('r') != std::string_view::npos;
    text_ = token.substr(0, token.size() - 1 - static_cast<std::size_t>(std::ranges::count(prefix, '#')));
  }

  std::optional<StringContent> run() {
    while (at_ < text_.size()) {
      const std::size_t start = at_;
      if (const std::string_view fault = step(); !fault.empty()) {
        diagnostics_.error(codes::kLiteral, {span_.file, offset(start), offset(std::min(at_, text_.size()))}, "{}",
                           fault);
        return std::nullopt;
      }
      content_.offsets.resize(content_.text.size(), offset(start));
    }
    content_.offsets.push_back(offset(at_));
    return std::move(content_);
  }

 private:
  std::uint32_t offset(std::size_t at) const { return span_.begin + static_cast<std::uint32_t>(at); }

  std::string_view take_character() {
    const std::string_view character = text_.substr(at_, first_character(text_.substr(at_)).size);
    at_ += character.size();
    return character;
  }

  /// Decodes one character or escape. Gives what is wrong with it, as the next three do.
  std::string_view step() {
    const std::string_view character = take_character();
    if (character == "\\" && !is_raw_) return escape();
    if (character == "\r") return text_.substr(at_).starts_with('\n') ? "" : "a carriage return must be written `\\r`";
    if (is_bytes_ && character.size() > 1) return "a byte must be ASCII, or written as `\\xNN`";
    content_.text += character;
    return {};
  }

  std::string_view escape() {
    constexpr std::string_view kNames = "nrt\\'\"0";
    constexpr std::string_view kValues("\n\r\t\\'\"\0", kNames.size());
    const char name = take_character()[0];
    if (name == 'x') return byte_escape();
    if (name == 'u') return unicode_escape();
    if (name == '\n' || name == '\r') {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      return {};
    }
    const std::size_t index = kNames.find(name);
    if (index == std::string_view::npos) return "unknown escape: a backslash itself is written `\\\\`";
    content_.text += kValues[index];
    return {};
  }

  static std::optional<std::uint32_t> hex(std::string_view digits) {
    std::uint32_t value = 0;
    const char* last = digits.data() + digits.size();
    const auto [stop, status] = std::from_chars(digits.data(), last, value, 16);
    return status == std::errc() && stop == last ? std::optional(value) : std::nullopt;
  }

  std::string_view byte_escape() {
    const auto value = at_ + 2 <= text_.size() ? hex(text_.substr(at_, 2)) : std::nullopt;
    if (!value) return "`\\x` needs two hexadecimal digits";
    at_ += 2;
    if (*value > 0x7F && !is_bytes_) return "in a string, `\\x` goes up to `\\x7F`: write `\\u{…}` for more";
    content_.text += static_cast<char>(*value);
    return {};
  }

  std::string_view unicode_escape() {
    constexpr std::string_view kForm = "`\\u` needs one to six hexadecimal digits in braces";
    const std::size_t end = text_.find_first_not_of(kHexDigits, at_ + 1);
    if (end == std::string_view::npos || text_[at_] != '{' || text_[end] != '}') return kForm;
    const std::string digits = without_underscores(text_.substr(at_ + 1, end - at_ - 1));
    at_ = end + 1;
    const auto code = digits.size() <= 6 ? hex(digits) : std::nullopt;
    if (!code) return kForm;
    if (is_bytes_) return "bytes have no `\\u` escapes";
    if (*code > 0x10FFFF || (*code >= 0xD800 && *code <= 0xDFFF)) return "this escape is not a Unicode character";
    append_utf8(content_.text, *code);
    return {};
  }

  Span span_;
  Diagnostics& diagnostics_;
  bool is_bytes_;
  bool is_raw_ = false;
  std::string_view text_;  ///< The token without its closing quote.
  std::size_t at_ = 0;
  StringContent content_;
};

}  // namespace

Number decode_number(std::string_view token, Span span, Diagnostics& diagnostics) {
  const int radix = radix_of(token);
  const std::string_view digits = token.substr(0, digits_length(token, radix));
  const std::string_view suffix = token.substr(digits.size());
  const bool is_float = radix == 10 && digits.find_first_not_of(kDecimalDigits) != std::string_view::npos;
  if (radix == 10 && (contains(kFloatSuffixes, suffix) || (is_float && suffix.empty()))) {
    return ast::FloatLiteral{without_underscores(digits), std::string(suffix)};
  }
  if (!is_float && contains(kIntegerSuffixes, suffix)) return decode_integer(digits, radix, suffix, span, diagnostics);

  const Span suffix_span{span.file, span.begin + static_cast<std::uint32_t>(digits.size()), span.end};
  if (contains(kWideSuffixes, suffix)) {
    diagnostics.error(codes::kUnsupported, suffix_span, "Poly has no 128-bit {}, such as `{}`",
                      suffix[0] == 'f' ? "floats" : "integers", suffix);
  } else if (suffix == "e" || suffix == "E") {
    diagnostics.error(codes::kLiteral, span, "this number's exponent has no digits");
  } else if (contains(kFloatSuffixes, suffix)) {
    diagnostics.error(codes::kLiteral, span, "a float literal must be decimal");
  } else {
    Diagnostic& error = diagnostics.error(codes::kLiteral, suffix_span, "invalid suffix `{}` on {} literal", suffix,
                                          is_float ? "a float" : "an integer");
    error.note(is_float ? "the suffixes are `f16`, `bf16`, `f32` and `f64`"
                        : "a suffix is a number type, such as `u32`");
    if (suffix == "f") error.fix("write `f32`", suffix_span, "f32");
    if (suffix == "u" && !is_float) error.fix("write `u32`", suffix_span, "u32");
  }
  return ast::Error{};
}

std::optional<StringContent> decode_string(std::string_view token, Span span, Diagnostics& diagnostics) {
  return StringDecoder(token, span, diagnostics).run();
}

}  // namespace polyc::syntax
