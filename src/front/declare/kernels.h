#pragma once

#include <optional>

#include "front/declare/queries.h"

namespace polyc::declare {

/// Reads the `#[kernel]` attribute and the parameters of `function`. Nothing after an error.
std::optional<KernelDecl> declare_kernel(const FnDef& function, Queries& queries);

}  // namespace polyc::declare
