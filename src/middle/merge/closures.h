#pragma once

#include "middle/merge/unlike_types.h"

namespace polyc::middle::merge {

/// A closure that captures one variant's own local has another type there, and so has each adaptor that holds it.
/// Nothing that is reached through those could be shared. This writes their calls out in `member`, and gives each of
/// their fields a local, which leaves what a plain loop would have been. Says whether it wrote any call out,
/// which may have brought further closures.
bool open_closures(ir::Function& member, const UnlikeTypes& unlike);

}  // namespace polyc::middle::merge
