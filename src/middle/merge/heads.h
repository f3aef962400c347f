#pragma once

#include <span>

#include "middle/merge/lane.h"

namespace polyc::middle::merge {

/// Rewrites each lane, keeping its meaning, so that a branch or loop that several lanes have has one head in all of
/// them, and what is inside it can be shared. `function` has the lanes' locals.
void reconcile_heads(std::span<Lane> lanes, ir::Function& function, Types& types);

}  // namespace polyc::middle::merge
