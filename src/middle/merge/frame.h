#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/ir/usage.h"
#include "middle/merge/merger.h"
#include "middle/merge/variant_body.h"

namespace polyc::middle::merge {

/// Gives `merged` the locals and labels of all the members, and returns their bodies over these. Members share a local
/// where its origin and type agree, and no two locals of one member become one.
///
/// `merged` already has its result, its tag and `params`.
std::vector<VariantBody> share_frame(const Family& family, std::span<const Param> params, ir::Function& merged);

/// Where a member whose result has the type `own` finds it in `whole`, the result of a merged function.
/// Nothing if it has no size and so is left out.
std::optional<ir::Expr> own_result(const ir::Expr& whole, Type own);

/// Smaller locals may be in registers, which they share however many variants bring them.
inline constexpr std::uint64_t kLargeLocal = 1024;
std::uint64_t size_of_large_locals(const ir::Function& function);

}  // namespace polyc::middle::merge
