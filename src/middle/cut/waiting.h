// A cell that is put aside may hold what another one spins for, so a kernel in which cells wait for each other isn't
// cut.
#pragma once

#include "base/ir/ir.h"

namespace polyc::middle::cut {

/// Whether a loop of the folded `kernel` or its callees may spin until another cell changes an atomic.
bool may_wait_for_other_cells(const ir::Function& kernel);

}  // namespace polyc::middle::cut
