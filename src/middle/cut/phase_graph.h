// A flat kernel as phases that jump to one another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/ir/ir.h"
#include "middle/cut/sites.h"

namespace polyc::middle::cut {

/// Every path through its body ends in a `Break` to the label of a phase, or to `PhaseGraph::done`.
struct Phase {
  enum class Kind : std::uint8_t {
    Start,
    Arm,      ///< Cells always wait for it in a queue.
    Prelude,  ///< What several arms begin with, and then a `Switch` on the step's first phase that holds them.
    Rounds,   ///< A loop with no cut inside. Its body is that loop, and what must come before it.
    Join,     ///< Whatever follows a branch or loop, or begins a loop that is cut inside.
  };

  Kind kind = Kind::Join;
  std::string name;
  Span span;
  ir::LabelId label = 0;
  int depth = 0;         ///< In loops that are cut.
  bool is_head = false;  ///< Each round of a loop that is cut inside starts here.
  bool follows_loop = false;
  bool is_door = false;                 ///< An arm that only names a queue, and jumps to the prelude that has its code.
  std::vector<ir::LabelId> doors = {};  ///< Of a prelude, for each arm of its `Switch`.
  ir::Block body = {};
};

struct PhaseGraph {
  ir::Function function;  ///< Has the locals and labels of all the phases, and no body.
  std::vector<Phase> phases;
  ir::LabelId done = 0;

  /// The positions of the phases that the one at `position` may jump to, in the order of its text.
  std::vector<std::size_t> successors(std::size_t position) const;
  /// With the bodies of all the phases in a row, for an analysis that asks how each local is used.
  ir::Function as_one_function() const;
};

/// The phases that follow `from`, through those that `passes`.
template <typename Passes>
std::set<std::size_t> reach_of(const PhaseGraph& graph, std::size_t from, const Passes& passes) {
  std::set<std::size_t> reached;
  std::vector<std::size_t> open = {from};
  while (!open.empty()) {
    const std::size_t position = open.back();
    open.pop_back();
    for (const std::size_t next : graph.successors(position)) {
      if (passes(position, next) && reached.insert(next).second) open.push_back(next);
    }
  }
  return reached;
}

/// The start is the first phase. `sites` has statements of `flat`.
PhaseGraph split(const ir::Function& flat, const Sites& sites, Types& types);

/// Where a loop has a cheap way round that meets no cut, makes that way a `Rounds` phase.
void close_cycles(PhaseGraph& graph, Types& types);

/// Drops the phases that nothing reaches, and writes those that need not be apart into the ones before them.
void prune(PhaseGraph& graph);

/// Those that lead out of `stmts`.
std::vector<const ir::Stmt*> jumps_out_of(std::span<const ir::Stmt> stmts);

ir::Stmt jump_to(ir::LabelId label, Span span);
/// `if condition { then }`
ir::Stmt when(ir::Expr condition, ir::Stmt then);

}  // namespace polyc::middle::cut
