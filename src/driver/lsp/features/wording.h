// How hovers, hints and completions put things.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "driver/lsp/analysis/analysis.h"

namespace polyc::lsp {

/// Something that is said of each variant of a function, such as a type. Nothing where it doesn't apply.
using ByVariant = std::vector<std::optional<std::string>>;

/// `type` gives null for a variant that has none.
ByVariant types_by_variant(const std::vector<const Body*>& bodies, const std::function<Type(const Body&)>& type);
Type type_of_node(const Body& body, NodeId node);

/// Whether it differs among the variants that it applies to.
bool varies(const ByVariant& texts);

/// "f32 in Loud, () in Quiet", or "f32" if that holds in all the variants of `owner`.
std::string phrase(const Def& owner, const ByVariant& texts);
/// The same for a hint: it names no variant unless they differ, and stays short.
std::string short_phrase(const Def& owner, const ByVariant& texts);

/// "Loud", "A | B".
std::string variant_names(const Def& owner, const std::vector<VariantIndex>& variants);

/// The declaration as it was written, with no function's body.
std::string declaration_text(Analysis& analysis, const Referent& referent);
std::string documentation(const Referent& referent);

}  // namespace polyc::lsp
