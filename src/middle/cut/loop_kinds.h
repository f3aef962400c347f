// What the text of a loop suggests about its rounds.
#pragma once

#include <memory>
#include <unordered_map>

#include "base/ir/effects.h"
#include "base/ir/ir.h"
#include "middle/analysis/liveness.h"

namespace polyc::middle::cut {

struct Rounds {
  double mean = 0;  ///< Of one cell.
  double most = 0;  ///< Of the slowest among a warp's cells.
};

/// The guess for an uneven loop of which nothing more is known.
inline constexpr Rounds kWalkingRounds = {12, 30};

class LoopKinds {
 public:
  /// A guess, for a loop of `function` that some cells leave before others.
  Rounds uneven_rounds(const ir::Stmt& loop, const ir::Function& function);

 private:
  bool is_sampling(const ir::Stmt& loop, const ir::Function& function);

  ir::CallEffects calls_;
  std::unordered_map<const ir::Function*, std::unique_ptr<LocalLiveness>> liveness_;
};

/// Whether a loop mixes the bits of integers, as a random generator does, so that neighbouring cells are unlike.
bool scrambles(const ir::Stmt& loop);

}  // namespace polyc::middle::cut
