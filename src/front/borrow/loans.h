#pragma once

#include "front/borrow/moves.h"
#include "front/borrow/typing.h"

namespace polyc::borrow {

/// Reports each access that a borrow forbids while it lasts, and each borrow that outlives what it borrows.
void check_loans(const Subject& subject, const FlowGraph& graph, const Typing& typing, const Reported& reported);

}  // namespace polyc::borrow
