// Whether a kernel's hint promises to repay a sort, and how wide a one.
#pragma once

#include <cstdint>
#include <string>

#include "base/ir/module.h"
#include "middle/analysis/costs.h"
#include "middle/plan/hint_key.h"

namespace polyc::middle::plan {

/// A block keeps three bytes of shared memory for each cell of its tile.
inline constexpr std::uint32_t kMostHintTile = 8192;

struct HintChoice {
  bool is_followed = false;
  Sort sort = Sort::Tile;
  std::string verdict = {};  ///< For people. Empty if the kernel has no hint.
};

/// If a sort `is_asked` for, any hint that has a key is followed.
HintChoice weigh_hint(const ir::Kernel& kernel, const HintKey& key, bool is_asked, Costs& costs);

}  // namespace polyc::middle::plan
