// Chooses the regions and the trip counts that are worth sorting by. A cell's group is a number with a *digit* for each
// choice that is independent of the others, and a last one for its count.
#pragma once

#include "middle/plan/key.h"
#include "middle/plan/regions.h"

namespace polyc::middle::plan {

/// Replaces the `marks` in a `traced` kernel by the statements that give a cell's group. The key has no function if
/// there is nothing to sort by.
Key number_groups(ir::Function traced, Marks& marks, Types& types);

}  // namespace polyc::middle::plan
