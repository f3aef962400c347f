#pragma once

#include "base/ir/effects.h"

namespace polyc::middle::merge {

/// An enum selector loads its payload in a switch of its own, before the other arguments are evaluated. Where nothing
/// can change it meanwhile, this loads it again in the arm of the `Dispatch`, so that the first load is dead, and a
/// thread doesn't hold a variable for every type of payload. For bodies that are about to be split.
void load_payloads_late(ir::Function& function, const ir::CallEffects& calls);

}  // namespace polyc::middle::merge
