#pragma once

#include <functional>
#include <optional>

#include "front/declare/queries.h"

namespace polyc::declare {

using IsLangItem = std::function<bool(Type, Lang)>;

/// Of a parameter that has no attribute. It is never a `Struct`.
ParamKind unmarked_kind(Type type, const IsLangItem& is);

/// Reads the `#[kernel]` attribute and the parameters of `function`. Nothing after an error.
std::optional<KernelDecl> declare_kernel(const FnDef& function, Queries& queries);

}  // namespace polyc::declare
