// Puts single expressions in their plainest form.
#pragma once

#include <compare>

#include "base/ir/ir.h"

namespace polyc::middle {

/// Puts one node, whose operands have had the same treatment, in its plainest form: `*&x` is `x`, and an array's
/// length is a constant. Says whether it changed.
bool reduce(ir::Expr& expr);

/// The order of two integer constants of one type.
std::strong_ordering compare_constants(const ir::Expr& left, const ir::Expr& right);

}  // namespace polyc::middle
