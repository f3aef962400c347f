#pragma once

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

}  // namespace polyc::middle::merge
