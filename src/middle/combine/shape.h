// What a GPU's entry does about the buffers that `combine_atomics` has found.
#pragma once

#include <string>
#include <vector>

#include "base/ir/module.h"

namespace polyc::middle::combine {

/// Fills in the entry's `combining`. One that runs its cells in order becomes `Lasting`.
void shape_combining(const ir::Kernel& kernel, ir::Entry& entry);

/// For people: what becomes of the updates of each atomic parameter, once the kernel has its entry.
std::vector<std::string> describe_atomics(const ir::Kernel& kernel);

}  // namespace polyc::middle::combine
