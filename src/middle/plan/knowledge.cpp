#include "middle/plan/knowledge.h"

#include <algorithm>
#include <span>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/plan/callees.h"

namespace polyc::middle::plan {

void Knowledge::meet(const Knowledge& other) {
  if (!is_reached) {
    *this = other;
  } else if (other.is_reached) {
    is_assigned.resize(std::min(is_assigned.size(), other.is_assigned.size()));
    for (std::size_t id = 0; id < is_assigned.size(); ++id) is_assigned[id] = is_assigned[id] && other.is_assigned[id];
    spoiled.insert(other.spoiled.begin(), other.spoiled.end());
    last_calls.insert(other.last_calls.begin(), other.last_calls.end());
    varies.resize(std::max(varies.size(), other.varies.size()));
    for (std::size_t id = 0; id < other.varies.size(); ++id) varies[id] = varies[id] || other.varies[id];
    may_lack_work |= other.may_lack_work;
    may_be_idle |= other.may_be_idle;
  }
}

std::optional<Obstacle> Tracker::obstacle_to_address(const ir::Expr& place) const {
  for (const ir::Expr& operand : place.operands) {
    const bool is_base = &operand == place.operands.data() && place.op != ir::Op::Deref;
    if (auto obstacle = is_base ? obstacle_to_address(operand) : obstacle_to(operand)) return obstacle;
  }
  return std::nullopt;
}

std::optional<Obstacle> Tracker::obstacle_to(const ir::Expr& value) const {
  if (const auto kind = obstacle_in(value)) return Obstacle{*kind, value.span};
  if (value.op == ir::Op::Zeroed && ir::holds_reference(value.type)) return Obstacle{Obstacle::Kind::Size, value.span};
  if (value.op == ir::Op::Ref || value.op == ir::Op::Length) return obstacle_to_address(value.operands[0]);
  if (!value.is_place()) {
    for (const ir::Expr& operand : value.operands) {
      if (auto obstacle = obstacle_to(operand)) return obstacle;
    }
    return std::nullopt;
  }
  if (auto obstacle = obstacle_to_address(value)) return obstacle;
  if (ir::is_hollow(value.type) && !ir::holds_reference(value.type)) return std::nullopt;
  for (const Part& part : memory_.parts_of(value)) {
    const auto [id, is_host] = part.object;
    const bool is_assigned = is_host || (id < now.is_assigned.size() && now.is_assigned[id]);
    if (is_assigned && std::ranges::none_of(now.spoiled, [&](const Part& each) { return each.overlaps(part); }))
      continue;
    const auto why = why_spoiled_.find(part.object);
    return why != why_spoiled_.end() ? why->second : Obstacle{Obstacle::Kind::Size, value.span};
  }
  return std::nullopt;
}

void Tracker::know(ir::LocalId id) {
  now.is_assigned.resize(std::max<std::size_t>(now.is_assigned.size(), id + 1));
  now.is_assigned[id] = true;
  std::erase_if(now.spoiled, [&](const Part& part) { return part.object == Object{id}; });
}

bool Tracker::follow(const ir::Stmt& stmt) {
  const bool assigns = stmt.kind == ir::StmtKind::Assign;
  std::optional<Obstacle> obstacle = obstacle_to(stmt.operands.back());
  if (!obstacle && assigns) obstacle = obstacle_to_address(stmt.operands[0]);
  const Parts written = memory_.learn(stmt);
  if (!obstacle && std::ranges::any_of(written, [](const Part& part) { return part.object.is_host; })) {
    obstacle = {Obstacle::Kind::Written, stmt.span};
  }
  if (obstacle) {
    if (obstacle->span.end == 0) obstacle->span = stmt.span;
    spoil(written, *obstacle);
    return false;
  }
  if (assigns && stmt.operands[0].op == ir::Op::Local) know(stmt.operands[0].local_id());
  return assigns;
}

void Tracker::skip(const ir::Stmt& stmt, Obstacle why) {
  const std::span<const ir::Stmt> region(&stmt, 1);
  Parts written;
  // A loop may pass a reference from a later statement to an earlier one.
  std::size_t learnt = 0;
  do {
    learnt = memory_.size();
    ir::for_each_stmt(region, [&](const ir::Stmt& inner) { written.merge(memory_.learn(inner)); });
  } while (learnt != memory_.size());
  spoil(written, why);
}

void Tracker::spoil(const Parts& parts, Obstacle why) {
  for (const Part& part : parts) {
    why_spoiled_[part.object] = why;
    if (part.object.is_host || !part.fields.empty()) {
      now.spoiled.insert(part);
    } else if (part.object.local < now.is_assigned.size()) {
      now.is_assigned[part.object.local] = false;
    }
  }
}

}  // namespace polyc::middle::plan
