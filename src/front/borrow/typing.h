#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "front/borrow/flow.h"
#include "front/borrow/relator.h"
#include "front/borrow/summary.h"

namespace polyc::borrow {

/// The regions of a body. Its constraints hold at every point, as in rustc.
struct Typing {
  Constraints constraints;
  std::vector<Typed> locals;
  /// By local: the regions that it keeps alive.
  std::vector<Regions> held;
  /// By `Ref`: how long it borrows.
  std::unordered_map<const ir::Expr*, RegionId> borrows;
  /// The regions of values that have been read or computed, at the points where no local holds them.
  std::vector<std::pair<RegionId, Point>> in_flight;
  /// In a closure: the slots of its own type.
  Regions closure_slots;
};

/// Gives what the signature and the bounds promise about the universal regions.
Assumptions infer_regions(const Subject& subject, const FlowGraph& graph, RegionShapes& shapes,
                          const Summaries& closures, Typing& typing);

}  // namespace polyc::borrow
