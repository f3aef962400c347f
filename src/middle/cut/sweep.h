// The order in which one step of a warp goes through the phases.
//
// A step begins with the start or an arm, and then runs each of the other phases for the lanes that have come to it.
// It ends when every lane is done, or has come to an arm or to a phase that the step has passed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "base/model/kernel.h"
#include "middle/cut/phase_graph.h"

namespace polyc::middle::cut {

/// Of the phase at the same position in the graph.
struct Turn {
  /// What the scheduler knows it by. The start has 0, and the other queued phases follow.
  std::uint32_t number = 0;
  bool is_queued = false;                 ///< A step may end before it.
  bool waits_for_lanes = false;           ///< In a pool, it costs too much to be run for the few lanes that pass by.
  bool is_repeated = false;               ///< A cell may come back to it from another phase.
  double cost = 0;                        ///< Of one stretch, for a loop.
  std::set<std::size_t> may_follow = {};  ///< In the same step.
};

struct Sweep {
  std::vector<Turn> turns;
  std::uint32_t queues = 0;
};

inline bool begins_step(const Phase& phase) {
  return phase.kind == Phase::Kind::Start || phase.kind == Phase::Kind::Arm;
}

/// Sorts the phases of `graph` into that order.
Sweep order_phases(PhaseGraph& graph, Phases scheduler);

/// What a phase is told by the scheduler, as locals of the graph's function.
struct Crowd {
  ir::Expr first;     ///< The number of the phase with which the lane began this step.
  ir::Expr lanes;     ///< How many of the warp's lanes have work, or could be given some.
  ir::Expr has_more;  ///< Whether some cells have yet to start.
};

/// Lets lanes leave each loop, to come back in a later step, once the lanes that wait for them have lost as much time
/// as a step's other work takes.
void add_pauses(PhaseGraph& graph, const Sweep& sweep, Phases scheduler, const Crowd& crowd, Types& types);

/// The mean over the queued phases but the start, of a step that begins with each.
double cost_of_step(const Sweep& sweep);

/// For how many steps, summed over its idle lanes, a refilled warp puts off starting new cells.
std::uint32_t patience_of(const PhaseGraph& graph, const Sweep& sweep);

}  // namespace polyc::middle::cut
