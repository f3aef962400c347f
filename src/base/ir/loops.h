#pragma once

#include <vector>

#include "base/ir/ir.h"
#include "base/ir/usage.h"

namespace polyc::ir {

/// The condition under which a `Loop` ends at the start of a round, if its first statement is just that test.
const Expr* exit_condition(const Stmt& loop);

/// Whether a `Loop` is sure to end: each round moves a local towards the bound that its exit condition tests.
bool is_finite(const Stmt& loop, const std::vector<LocalUsage>& usage);

}  // namespace polyc::ir
