// nvcc keeps a local in registers only if it can tell where each pointer to it leads. It can't for a pointer that is
// set under one test of the variant and used under another, since that might be null.
#pragma once

#include "middle/merge/unlike_types.h"

namespace polyc::middle::merge {

/// Before merging: writes the place itself for `*r`, where `r` has one address. A user's name for it is kept, unless it
/// leads into a type that other members lack. Says whether it changed anything.
bool forward_addresses(ir::Function& member, const UnlikeTypes& unlike);

/// After merging: where only some variants put addresses in a local, all start with those in it.
void preset_addresses(ir::Function& merged);

}  // namespace polyc::middle::merge
