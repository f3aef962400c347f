#pragma once

#include <vector>

#include "front/borrow/moves.h"
#include "front/borrow/summary.h"

namespace polyc::borrow {

/// Reports writes to, and mutable borrows of, what isn't mutable. In a closure, gives those that depend on how each
/// captured variable was declared.
std::vector<CaptureMutations> check_mutability(const Subject& subject, const FlowGraph& graph,
                                               const Summaries& closures, Reported& reported);

}  // namespace polyc::borrow
