// What a plan must know of the parameters that are reduced over a launch, or appended to.
#pragma once

#include <cstdint>

#include "base/ir/module.h"

namespace polyc::middle::plan {

/// Of one cell's values for all those parameters.
std::uint64_t joined_bytes(const ir::Kernel& kernel);

/// Whether a value for each cell would take so much memory that only a block should join them.
bool has_large_joins(const ir::Kernel& kernel);

/// How many neighbours a thread should run, where `cells` would suit the kernel without its joins. One takes `work`
/// instructions, and indexes slices `loads` times.
std::uint32_t cells_for_joins(const ir::Kernel& kernel, std::uint32_t cells, double work, double loads);

/// Sets the parts of the entry that concern joins, once it has its shape.
void shape_joins(const ir::Kernel& kernel, ir::Entry& entry);

}  // namespace polyc::middle::plan
