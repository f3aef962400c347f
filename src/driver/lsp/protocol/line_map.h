#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace polyc::lsp {

/// Both count from 0. A character is a UTF-16 code unit.
struct Position {
  std::uint32_t line = 0;
  std::uint32_t character = 0;
};

std::uint32_t count_utf16(std::string_view text);

/// Converts between bytes and positions. For the protocol, a lone `\r` ends a line too.
class LineMap {
 public:
  /// `text` must outlive this object.
  explicit LineMap(std::string_view text);

  Position position(std::uint32_t offset) const;
  /// A position past the end of its line, or of the text, stands for that end.
  std::uint32_t offset(Position position) const;
  /// Before the line's ending.
  std::uint32_t line_end(std::uint32_t line) const;

 private:
  std::string_view text_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<bool> is_ascii_{true};
};

}  // namespace polyc::lsp
