#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "front/syntax/tree/literals.h"

namespace polyc::syntax {

/// `{}`, `{0}` or `{name}`, perhaps with `:?` or `:.3`, and the literal text before it.
struct Placeholder {
  Span span;
  ast::Name name;  ///< Absent if the argument goes by position.
  std::uint32_t position = 0;
  ast::FormatPiece piece;  ///< All but its `arg`.
};

struct FormatString {
  std::vector<Placeholder> placeholders;
  std::string trailing_text;
};

/// Nothing, if it has been reported.
std::optional<FormatString> parse_format_string(const StringContent& content, Diagnostics& diagnostics);

}  // namespace polyc::syntax
