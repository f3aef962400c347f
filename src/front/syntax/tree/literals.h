// The values of literal tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/support/diagnostics.h"
#include "front/syntax/ast.h"

namespace polyc::syntax {

using Number = std::variant<ast::Error, ast::IntLiteral, ast::FloatLiteral>;

Number decode_number(std::string_view token, Span span, Diagnostics& diagnostics);

struct StringContent {
  std::string text;
  FileId file = 0;
  std::vector<std::uint32_t> offsets;  ///< Where in the file each byte of `text` was written, and then where it ends.

  Span span(std::size_t begin, std::size_t end) const { return {file, offsets[begin], offsets[end]}; }
};

/// For a string or a byte literal of any kind. Nothing, if it has been reported.
std::optional<StringContent> decode_string(std::string_view token, Span span, Diagnostics& diagnostics);

}  // namespace polyc::syntax
