#include "middle/cut/phase_graph.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/costs.h"

namespace polyc::middle::cut {
namespace {

/// To copy this many instructions costs less than to look for the lanes that are in their phase.
constexpr double kMostCopiedCost = 6;
constexpr std::size_t kMostCopiedStmts = 6;

bool is_jump_to(const ir::Stmt& stmt, ir::LabelId label) {
  return stmt.kind == ir::StmtKind::Break && stmt.label == label;
}

struct JumpCount {
  std::size_t all = 0;
  std::size_t in_loops = 0;
};

void count_jumps(const ir::Block& block, ir::LabelId label, bool is_in_loop, JumpCount& count) {
  for (const ir::Stmt& stmt : block) {
    count.all += is_jump_to(stmt, label) ? 1 : 0;
    count.in_loops += is_jump_to(stmt, label) && is_in_loop ? 1 : 0;
    for (const ir::Arm& arm : stmt.arms) count_jumps(arm.body, label, is_in_loop || ir::is_loop(stmt), count);
  }
}

bool is_tiny(const ir::Block& body) {
  std::size_t stmts = 0;
  bool defines_label = false;
  ir::for_each_stmt(body, [&](const ir::Stmt& stmt) {
    ++stmts;
    defines_label |= ir::info_of(stmt.kind).label == ir::LabelUse::Defines;
  });
  return !defines_label && stmts <= kMostCopiedStmts && Costs().of(body).alike <= kMostCopiedCost;
}

/// Code that follows a loop stays out of it, so that the lanes that have left in different rounds run it together.
bool can_dissolve(const PhaseGraph& graph, const Phase& join, bool may_copy) {
  JumpCount count;
  count_jumps(join.body, join.label, false, count);
  if (join.kind != Phase::Kind::Join || count.all != 0) return false;
  if (join.body.size() == 1 && join.body[0].kind == ir::StmtKind::Break) return true;
  for (const Phase& phase : graph.phases) count_jumps(phase.body, join.label, false, count);
  return count.in_loops == 0 && (may_copy ? is_tiny(join.body) : count.all == 1 && !join.follows_loop);
}

void dissolve_joins(PhaseGraph& graph, bool may_copy) {
  for (std::size_t position = graph.phases.size(); position-- > 0;) {
    if (!can_dissolve(graph, graph.phases[position], may_copy)) continue;
    const Phase join = std::move(graph.phases[position]);
    graph.phases.erase(graph.phases.begin() + static_cast<std::ptrdiff_t>(position));
    for (Phase& phase : graph.phases) {
      rewrite_stmts(phase.body, [&](ir::Stmt& stmt, ir::Block& out) {
        is_jump_to(stmt, join.label) ? append(out, join.body) : out.push_back(std::move(stmt));
      });
    }
  }
}

void drop_unreached(PhaseGraph& graph) {
  std::set<ir::LabelId> reached = {graph.phases[0].label};
  for (const std::size_t position : reach_of(graph, 0, [](auto, auto) { return true; })) {
    reached.insert(graph.phases[position].label);
  }
  std::erase_if(graph.phases, [&](const Phase& phase) { return !reached.contains(phase.label); });
}

}  // namespace

std::vector<std::size_t> PhaseGraph::successors(std::size_t position) const {
  std::vector<std::size_t> found;
  ir::for_each_stmt(phases[position].body, [&](const ir::Stmt& stmt) {
    if (stmt.kind != ir::StmtKind::Break) return;
    const auto next = static_cast<std::size_t>(std::ranges::find(phases, stmt.label, &Phase::label) - phases.begin());
    if (next != phases.size() && std::ranges::find(found, next) == found.end()) found.push_back(next);
  });
  return found;
}

ir::Function PhaseGraph::as_one_function() const {
  ir::Function whole = function;
  for (const Phase& phase : phases) append(whole.body, phase.body);
  return whole;
}

void prune(PhaseGraph& graph) {
  drop_unreached(graph);
  // Copies go first. The test at a loop's head then also stands at its end, which saves each cell a step.
  dissolve_joins(graph, true);
  dissolve_joins(graph, false);
}

std::vector<const ir::Stmt*> jumps_out_of(std::span<const ir::Stmt> stmts) {
  std::set<ir::LabelId> inner;
  std::vector<const ir::Stmt*> jumps;
  ir::for_each_stmt(stmts, [&](const ir::Stmt& stmt) {
    if (ir::info_of(stmt.kind).label == ir::LabelUse::Defines) inner.insert(stmt.label);
    if (ir::is_jump(stmt) && !(ir::has_label(stmt) && inner.contains(stmt.label))) jumps.push_back(&stmt);
  });
  return jumps;
}

ir::Stmt jump_to(ir::LabelId label, Span span) { return {.kind = ir::StmtKind::Break, .span = span, .label = label}; }

ir::Stmt when(ir::Expr condition, ir::Stmt then) {
  ir::Stmt branch = ir::stmt_like(then, ir::StmtKind::If, ir::list_of(std::move(condition)));
  branch.arms.resize(2);
  branch.then_body().push_back(std::move(then));
  return branch;
}

}  // namespace polyc::middle::cut
