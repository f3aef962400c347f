#include "base/support/styled_text.h"

namespace polyc {
namespace {

std::string_view escape_sequence(TextStyle style) {
  switch (style) {
    case TextStyle::Bold: return "\x1b[1m";
    case TextStyle::Error: return "\x1b[1;31m";
    case TextStyle::Warning: return "\x1b[1;33m";
    case TextStyle::Margin: return "\x1b[1;34m";
    case TextStyle::Suggestion: return "\x1b[1;32m";
    case TextStyle::Plain: break;
  }
  return "\x1b[0m";
}

}  // namespace

std::string_view printable(std::string_view text, Character first) {
  const char32_t code = first.code;
  const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  return is_control || turns_direction(code) || code == kReplacementCharacter ? "\uFFFD" : text.substr(0, first.size);
}

void StyledText::add(std::string_view text, TextStyle style) {
  const bool is_colored = has_color_ && style != TextStyle::Plain && !text.empty();
  if (is_colored) text_ += escape_sequence(style);
  while (!text.empty()) {
    const Character first = first_character(text);
    text_ += first.code == '\t' ? " " : printable(text, first);
    text.remove_prefix(first.size);
  }
  if (is_colored) text_ += escape_sequence(TextStyle::Plain);
}

void StyledText::end_line() {
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
}

}  // namespace polyc
