#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/support/unicode.h"

namespace polyc {

enum class TextStyle : std::uint8_t { Plain, Bold, Error, Warning, Margin, Suggestion };

/// Text for a terminal, with or without colours.
class StyledText {
 public:
  explicit StyledText(bool has_color) : has_color_(has_color) {}

  void add(std::string_view text, TextStyle style = TextStyle::Plain);
  /// Drops the spaces at the end of the line.
  void end_line();
  std::string take() && { return std::move(text_); }

 private:
  std::string text_;
  bool has_color_;
};

/// The first character of `text`, or a stand-in if it would steer the terminal or isn't valid.
std::string_view printable(std::string_view text, Character first);

}  // namespace polyc
