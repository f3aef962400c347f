// In `for s in scene { if hit(s) { costly(s) } }`, most rounds may pass the cut by. They must not each cost a step, so
// the way round that meets no cut becomes a loop of its own, which lanes leave when they come to one.
#include <algorithm>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/costs.h"
#include "middle/cut/phase_graph.h"
#include "middle/cut/stretches.h"

namespace polyc::middle::cut {
namespace {

/// Beside a costlier round, a step adds little.
constexpr double kMostRoundCost = 400;

/// Finds the joins that lie on a way from a loop's head back to it, among joins alone.
class WayRound {
 public:
  WayRound(const PhaseGraph& graph, std::size_t head) : graph_(graph), head_(head) { exists_ = leads_back(head); }

  /// Each after those that jump to it. Nothing if there is no such way, or if it holds another cycle.
  std::optional<std::vector<std::size_t>> joins() const {
    if (!exists_ || has_inner_cycle_) return std::nullopt;
    return std::vector(postorder_.rbegin() + 1, postorder_.rend());
  }

 private:
  bool leads_back(std::size_t position) {
    open_.insert(position);
    bool does = false;
    for (const std::size_t next : graph_.successors(position)) {
      if (next == head_) {
        does = true;
      } else if (open_.contains(next)) {
        has_inner_cycle_ = true;
      } else if (is_inside(graph_.phases[next])) {
        does |= known_.contains(next) ? known_.at(next) : leads_back(next);
      }
    }
    open_.erase(position);
    if (does) postorder_.push_back(position);
    return known_[position] = does;
  }

  bool is_inside(const Phase& phase) const {
    return phase.kind == Phase::Kind::Join && phase.depth >= graph_.phases[head_].depth;
  }

  const PhaseGraph& graph_;
  std::size_t head_;
  std::set<std::size_t> open_;
  std::map<std::size_t, bool> known_;
  std::vector<std::size_t> postorder_;
  bool exists_ = false;
  bool has_inner_cycle_ = false;
};

void close_cycle(PhaseGraph& graph, Phase& head, const std::vector<std::size_t>& joins, Types& types) {
  Costs costs;
  double cost = costs.of(head.body).alike;
  for (const std::size_t join : joins) cost += costs.of(graph.phases[join].body).alike;
  if (cost > kMostRoundCost) return;

  ir::Block round = std::move(head.body);
  for (const std::size_t position : joins) {
    const Phase& join = graph.phases[position];
    ir::Stmt before = {.kind = ir::StmtKind::Block, .span = join.span, .label = ir::add_label(graph.function, {})};
    ir::for_each_stmt(round, [&](ir::Stmt& stmt) {
      if (stmt.kind == ir::StmtKind::Break && stmt.label == join.label) stmt.label = before.label;
    });
    before.arms.push_back({.body = std::move(round)});
    round = ir::list_of(std::move(before));
    append(round, join.body);
  }
  const std::uint32_t rounds = rounds_in_stretch(round, true);
  ir::Stmt loop = {.kind = ir::StmtKind::Loop, .span = head.span, .label = ir::add_label(graph.function, {})};
  loop.arms.push_back(
      {.body = ir::list_of(make_stretch(graph.function, std::move(round), head.label, rounds, head.span, types))});
  head.body = ir::list_of(std::move(loop));
  head.kind = Phase::Kind::Rounds;
  head.name = "rounds";
}

}  // namespace

void close_cycles(PhaseGraph& graph, Types& types) {
  // Inner loops come later, and go first.
  for (std::size_t position = graph.phases.size(); position-- > 0;) {
    Phase& phase = graph.phases[position];
    if (phase.kind != Phase::Kind::Join || !phase.is_head) continue;
    if (const auto joins = WayRound(graph, position).joins()) close_cycle(graph, phase, *joins, types);
  }
}

}  // namespace polyc::middle::cut
