#pragma once

#include <cstdint>

#include "middle/analysis/costs.h"
#include "middle/merge/unlike_types.h"

namespace polyc::middle::merge {

/// A small array stays in registers only while nvcc can make a constant of each index. Sharing a slice of arrays that
/// differ by variant, or a long loop up to their lengths, would move them all to memory. Unless such a statement is
/// costly, this gives it origins that only `member` has, so that it stays apart. `number` tells the members apart.
void set_own_arrays_apart(ir::Function& member, std::uint32_t number, const UnlikeTypes& unlike, Costs& costs);

}  // namespace polyc::middle::merge
