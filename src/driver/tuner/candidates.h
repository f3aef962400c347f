// The plans that a search tries.
#pragma once

#include <vector>

#include "base/model/kernel.h"

namespace polyc::jit {

/// Gives only plans that are valid, that keep what was asked for, and that may differ in speed. They may leave
/// parts open, or ask for what the kernel turns out not to allow.
struct SearchSpace {
  KernelOptions asked;
  Plan untuned;
  bool is_on_gpu = false;
  bool has_variants = false;
  bool has_cell_params = false;

  /// A few that are far apart, after the untuned one.
  std::vector<Plan> seeds() const;
  /// Those that differ from `plan` in one respect. There may be repeats.
  std::vector<Plan> neighbours(const Plan& plan) const;
};

/// Whether two plans are of one kind, whose best sizes are likely to be alike.
bool are_kin(const Plan& left, const Plan& right);

/// Of two plans that are as fast, the one with less of this is kept.
int complexity_of(const Plan& plan);

}  // namespace polyc::jit
