// Whether a GPU walks a stencil's cells in tiles, and how many each thread takes.
#pragma once

#include <string>

#include "base/ir/module.h"

namespace polyc::middle::plan {

/// Makes the entry of a stencil whose cells run in order `Tiled`. It may change the plan's `cells` and `block`.
void shape_tiles(ir::Kernel& kernel, ir::Entry& entry);

/// For people. Empty if the kernel has no interior.
std::string describe_stencil(const ir::Kernel& kernel);

}  // namespace polyc::middle::plan
