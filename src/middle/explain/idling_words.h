// Puts the verdicts of `cut_kernels` into words.
#pragma once

#include <vector>

#include "middle/cut/decision.h"
#include "middle/cut/sites.h"
#include "middle/explain/idling.h"

namespace polyc::explain {

/// A loop or branch, with the figures that it has in order. In a kernel that isn't cut, its verdict is what a cut would
/// have made of it.
struct Seen {
  middle::cut::Finding finding;
  bool is_loop = false;
  bool is_merged = false;  ///< It tests the variant of a merged function.
  bool is_sorted = false;  ///< The kernel's key leads to it.
};

Spot spot_of(const Seen& seen, Span span, const middle::cut::Decision& decision);
std::vector<Fact> frame_facts(const middle::cut::Decision& decision);

}  // namespace polyc::explain
