// Looking at one variant of a `poly fn`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/lsp/analysis/workspace.h"

namespace polyc::lsp {

std::vector<const FnDef*> poly_functions(Analysis& analysis, FileId file);
/// The innermost function or constant whose source holds the cursor, or null.
const Def* body_around(Analysis& analysis, FileId file, std::uint32_t offset);

/// `document` is optional.
std::optional<VariantIndex> viewed_variant(const Document* document, const Def& function);

/// The arms of `polymatch`es that `variant` doesn't take, but none inside another such arm.
std::vector<Span> idle_arms(Analysis& analysis, const FnDef& function, VariantIndex variant);

struct Expansion {
  std::string text;
  std::uint32_t function_at = 0;
};

/// The program as Rust, with all variants if `variant` is empty. Throws `RequestFailure` if it has errors.
Expansion expand_variant(Workspace& workspace, const std::string& path, const FnDef& function,
                         const std::string& variant);

}  // namespace polyc::lsp
