#include "driver/lsp/protocol/line_map.h"

#include <algorithm>

#include "base/support/unicode.h"

namespace polyc::lsp {
namespace {

std::uint32_t utf16_width(char32_t code) { return code > 0xFFFF ? 2 : 1; }

}  // namespace

std::uint32_t count_utf16(std::string_view text) { return total_width(text, utf16_width); }

LineMap::LineMap(std::string_view text) : text_(text) {
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (static_cast<unsigned char>(c) >= 0x80) is_ascii_.back() = false;
    if (c == '\n' || (c == '\r' && text.substr(at + 1, 1) != "\n")) {
      starts_.push_back(at + 1);
      is_ascii_.push_back(true);
    }
  }
}

Position LineMap::position(std::uint32_t offset) const {
  const auto line = static_cast<std::uint32_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1);
  const std::uint32_t bytes = std::min(offset, line_end(line)) - starts_[line];
  return {line, is_ascii_[line] ? bytes : count_utf16(text_.substr(starts_[line], bytes))};
}

std::uint32_t LineMap::offset(Position position) const {
  const std::uint32_t end = line_end(position.line);
  if (position.line >= starts_.size()) return end;
  std::uint32_t at = starts_[position.line];
  for (std::uint32_t units = 0; at < end;) {
    const Character next = first_character(text_.substr(at));
    units += utf16_width(next.code);
    if (units > position.character) break;
    at += static_cast<std::uint32_t>(next.size);
  }
  return at;
}

std::uint32_t LineMap::line_end(std::uint32_t line) const {
  if (line >= starts_.size() - 1) return static_cast<std::uint32_t>(text_.size());
  const std::uint32_t next = starts_[line + 1];
  return next - (text_.substr(0, next).ends_with("\r\n") ? 2 : 1);
}

}  // namespace polyc::lsp
