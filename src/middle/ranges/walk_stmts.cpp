// Straight-line code, branches and jumps.
#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/ranges/walker.h"

namespace polyc::middle::ranges {
namespace {

// A statement that has many exits and changes many variables just forgets them, which keeps the time linear.
constexpr std::size_t kMaxChangesAtBreak = 256;
constexpr std::size_t kMaxJoinedValues = 4096;

}  // namespace

using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

bool Walker::walk(const ir::Block& block) {
  return std::ranges::all_of(block, [&](const Stmt& stmt) { return walk(stmt); });
}

bool Walker::walk(const Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::Assign: {
      const Expr& place = stmt.target();
      if (place.op != ir::Op::Local) locate(place);
      Object* assigned = place.op == ir::Op::Local ? outermost_value(stmt.value()) : value(stmt.value());
      if (assigned->type->is(TypeKind::Never)) assigned = objects_.unknown(place.type);
      if (place.type->is_integer()) {
        assigned = objects_.of_number(place.type, arithmetic_.linear(assigned->number, place.type));
      }
      if (!place.type->is_float()) store(place, assigned);
      return true;
    }
    case StmtKind::Evaluate: outermost_value(stmt.value()); return true;
    case StmtKind::Check: return walk_check(stmt);
    case StmtKind::If: return walk_if(stmt);
    case StmtKind::Switch: return walk_switch(stmt);
    case StmtKind::Block: return walk_block(stmt);
    case StmtKind::Loop:
    case StmtKind::For: return walk_loop(stmt);
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Return: walk_jump(stmt); return false;
    case StmtKind::Fault: walk(stmt.body()); return false;
    case StmtKind::Print: return walk(stmt.body());
    case StmtKind::Unreachable: return false;
    default:
      for (const Expr& operand : stmt.operands) value(operand);
      return true;
  }
}

bool Walker::walk_if(const Stmt& stmt) {
  outermost_ = stmt.operands.data();
  const Form condition = number(stmt.condition());
  const Mark before = mark();
  std::vector<Edge> edges;
  for (const std::size_t arm : {0U, 1U}) {
    if (known_.assume(within(condition, point(arm == 0 ? 1 : 0))) && walk(stmt.arms[arm].body)) {
      if (arm == 1 && edges.empty()) return true;
      edges.push_back(edge_since(before, SIZE_MAX));
    }
    rewind(before);
  }
  return join(stmt, edges);
}

bool Walker::walk_switch(const Stmt& stmt) {
  const Form selector = number(stmt.selector());
  const Mark before = mark();
  std::vector<Edge> edges;
  const auto take = [&](std::size_t arm, const Facts& facts) {
    if (known_.assume(facts)) {
      note_outcome(shared_.findings.arm_taken, &stmt, arm);
      if (arm == stmt.arms.size() || walk(stmt.arms[arm].body)) edges.push_back(edge_since(before, SIZE_MAX));
    }
    rewind(before);
  };

  std::vector<Wide> listed;
  const Interval possible = known_.range(selector);
  for (std::size_t arm = 0; arm < stmt.arms.size(); ++arm) {
    Interval values = {kUnbounded, -kUnbounded};
    for (const Expr& constant : stmt.arms[arm].values) {
      listed.push_back(modular(constant).constant());
      if (possible.holds(point(listed.back()))) values = hull(values, point(listed.back()));
    }
    if (!values.is_empty()) take(arm, within(selector, values));
  }
  // In this order, each value can trim the interval that the one before it has left.
  std::ranges::sort(listed);
  Facts is_unlisted;
  for (const Wide one : listed) is_unlisted.push_back(differs(selector, one));
  take(stmt.arms.size() - (ir::is_exhaustive(stmt) ? 1 : 0), is_unlisted);
  return join(stmt, edges);
}

bool Walker::walk_block(const Stmt& stmt) {
  Target target = {.mark = mark()};
  frame_->targets[stmt.label] = &target;
  if (walk(stmt.body())) {
    if (target.breaks.empty()) return true;
    target.breaks.push_back(edge_since(target.mark, SIZE_MAX));
  }
  rewind(target.mark);
  return join(stmt, target.breaks);
}

void Walker::walk_jump(const Stmt& stmt) {
  if (stmt.kind == StmtKind::Return) {
    Object* result =
        stmt.operands.empty() ? objects_.unknown(frame_->function.result_type()) : outermost_value(stmt.value());
    frame_->returns.push_back({known_.since(frame_->entry), result});
    return;
  }
  // A walk of one loop alone doesn't have the labels around it.
  const auto target = frame_->targets.find(stmt.label);
  if (target == frame_->targets.end()) return;
  if (stmt.kind == StmtKind::Continue) return end_round(*target->second);
  target->second->breaks.push_back(edge_since(target->second->mark, kMaxChangesAtBreak));
}

void Walker::rewind(Mark mark) {
  known_.rewind(mark.constraints);
  for (auto& changes = frame_->changes; changes.size() > mark.changes; changes.pop_back()) {
    frame_->locals[changes.back().first] = changes.back().second;
  }
}

Walker::Edge Walker::edge_since(Mark mark, std::size_t max_changes) const {
  Edge edge = {.facts = known_.since(mark.constraints),
               .is_vague = frame_->changes.size() - mark.changes > max_changes};
  for (std::size_t i = mark.changes; !edge.is_vague && i < frame_->changes.size(); ++i) {
    const ir::LocalId id = frame_->changes[i].first;
    edge.changes[id] = frame_->locals[id];
  }
  return edge;
}

/// The walk stands where the edges began.
bool Walker::join(const Stmt& stmt, const std::vector<Edge>& edges) {
  if (edges.empty()) return false;
  std::set<ir::LocalId> changed;
  for (const Edge& edge : edges) {
    for (const auto& [id, value] : edge.changes) changed.insert(id);
  }
  if (changed.size() * edges.size() > kMaxJoinedValues || std::ranges::any_of(edges, &Edge::is_vague)) {
    forget_written_in(stmt);
  } else {
    for (const ir::LocalId id : changed) {
      // The value that it had before stays, and nothing reads that: each loop around here forgets it anyway.
      if (!is_live(id, Point::After, stmt)) continue;
      std::vector<Arrival> arrivals;
      for (const Edge& edge : edges) {
        const auto change = edge.changes.find(id);
        arrivals.push_back({edge.facts, change == edge.changes.end() ? read(id) : change->second});
      }
      set(id, objects_.merge(frame_->function.locals[id].type, arrivals));
    }
    objects_.bound_merged();
  }
  return edges.size() > 1 || known_.assume(*edges[0].facts);
}

bool Walker::is_live(ir::LocalId id, Point point, const Stmt& stmt) const {
  return shared_.summary.liveness_in(frame_->function).is_live(id, point, stmt);
}

void Walker::forget_written_in(const Stmt& stmt) {
  std::set<ir::LocalId> written;
  for (const ir::Arm& arm : stmt.arms) {
    ir::for_each_stmt(arm.body, [&](const Stmt& inner) {
      if (!ir::stores(inner) || inner.target().type->is_float()) return;
      if (const auto owner = ir::owner_of(inner.target())) written.insert(*owner);
    });
  }
  for (const ir::LocalId id : written) set(id, objects_.unknown(frame_->function.locals[id].type));
}

}  // namespace polyc::middle::ranges
