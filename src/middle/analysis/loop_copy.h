// Copies a loop inside its own function.
#pragma once

#include <span>
#include <unordered_set>

#include "base/ir/ir.h"
#include "base/ir/usage.h"

namespace polyc::middle {

/// Those that nothing else in `function` mentions. `usage` is the whole function's.
std::unordered_set<ir::LocalId> locals_only_in(const ir::Function& function, const ir::Stmt& loop,
                                               std::span<const ir::LocalUsage> usage);

/// The copy gets its own labels, and new locals for those of `own`, so that each is declared where it was.
ir::Stmt copy_loop(ir::Function& function, const ir::Stmt& loop, const std::unordered_set<ir::LocalId>& own);

}  // namespace polyc::middle
