#pragma once

#include <vector>

#include "front/borrow/flow.h"

namespace polyc::borrow {

/// By access: whether it has had its error, so that later checks leave it alone.
using Reported = std::vector<bool>;

/// Reports moves that can't be made, uses of what may be moved or uninitialised, and second assignments to immutable
/// variables.
void check_moves(const Subject& subject, const FlowGraph& graph, Reported& reported);

}  // namespace polyc::borrow
