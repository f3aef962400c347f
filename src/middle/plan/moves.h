// How an entry moves the elements of its per-cell arguments: as whole lines if they are contiguous structs, and along
// a walk if they are strided.
#pragma once

#include <string>
#include <vector>

#include "base/ir/module.h"

namespace polyc::middle::plan {

/// Sets `walking`, and what it and the lines need of `params`. The rest of `entry` is settled.
void shape_moves(const ir::Kernel& kernel, ir::Entry& entry);

/// For `polyc explain`.
std::vector<std::string> describe_moves(const ir::Kernel& kernel);

}  // namespace polyc::middle::plan
