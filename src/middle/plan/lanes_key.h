// The key by which a block chooses the size of each cell's team. It is made as a hint's key is.
#pragma once

#include <memory>
#include <span>

#include "base/ir/module.h"
#include "middle/analysis/costs.h"

namespace polyc::middle::plan {

/// It gives the most lanes that any of the `loops` would like, as a `u32`, or a warp if it can count none.
std::unique_ptr<ir::Function> build_lanes_key(const ir::Kernel& kernel, std::span<const ir::ParallelLoop> loops,
                                              Costs& costs, Types& types);

}  // namespace polyc::middle::plan
