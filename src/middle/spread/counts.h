// Guesses how many lanes a kernel's parallel loops would like, in terms that the host can work out before a launch.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "base/ir/module.h"

namespace polyc::middle::spread {

/// The greatest of some terms.
struct Count {
  std::uint64_t fixed = 0;
  /// By the index of a kernel's parameter: what its length, or its value if it is an integer, is divided by.
  std::map<std::size_t, std::uint64_t> divisors = {};
  bool is_unknown = false;  ///< There is a further term.
  bool is_rough = false;    ///< It may be other than the whole length of a parameter.

  bool is_fixed() const { return divisors.empty() && !is_unknown; }
  void raise_to(const Count& other);
};

/// The most for any of the `loops` of a concrete kernel, less one: its items, less one, over its items for each lane.
Count guess_further_lanes(const ir::Kernel& kernel, std::span<const ir::ParallelLoop> loops);

}  // namespace polyc::middle::spread
