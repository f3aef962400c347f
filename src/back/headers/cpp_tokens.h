// Just enough of C++'s lexical rules to find where declarations start and end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace polyc::headers {

struct CppToken {
  enum class Kind : std::uint8_t { Word, Literal, Mark, Directive };
  Kind kind = Kind::Mark;
  std::string_view text;  ///< A mark is one character, and a directive is its whole line.

  bool is(std::string_view other) const { return text == other; }
};

/// Leaves out comments. Any text has tokens, which point into it.
std::vector<CppToken> cpp_tokens(std::string_view text);

}  // namespace polyc::headers
