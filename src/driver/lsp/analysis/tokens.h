// What an editor needs from the tokens, since it isn't in the tree.
#pragma once

#include <string_view>
#include <vector>

#include "base/support/source.h"
#include "front/syntax/ast.h"

namespace polyc::lsp {

/// The names in the format string that holds `inside`, if a string within `extent` does.
std::vector<ast::Name> placeholders_beside(const Sources& sources, Span extent, Span inside);

/// Each place where `name` is written and may stand for something of the user's: in code, or as `{name}` in a string.
std::vector<Span> mentions_of(const SourceFile& file, std::string_view name);

bool is_name_part(char c);
/// Whether it is one name, perhaps with `r#`, and no keyword.
bool is_name(std::string_view text);
/// With `r#` if it is a keyword.
std::string spelled(const std::string& name);

}  // namespace polyc::lsp
