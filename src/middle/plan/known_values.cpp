#include "middle/plan/known_values.h"

#include <algorithm>

#include "base/ir/queries.h"
#include "middle/plan/callees.h"

namespace polyc::middle::plan {

void KnownValues::meet(const KnownValues& other) {
  is_assigned.resize(std::min(is_assigned.size(), other.is_assigned.size()));
  for (std::size_t id = 0; id < is_assigned.size(); ++id) is_assigned[id] = is_assigned[id] && other.is_assigned[id];
  spoiled.insert(other.spoiled.begin(), other.spoiled.end());
}

std::optional<Obstacle> ValueTracker::obstacle_to_address(const ir::Expr& place) const {
  for (const ir::Expr& operand : place.operands) {
    const bool is_base = &operand == place.operands.data() && place.op != ir::Op::Deref;
    if (auto obstacle = is_base ? obstacle_to_address(operand) : obstacle_to(operand)) return obstacle;
  }
  return std::nullopt;
}

std::optional<Obstacle> ValueTracker::obstacle_to(const ir::Expr& value) const {
  if (const auto kind = obstacle_in(value)) return Obstacle{*kind, value.span};
  if (value.op == ir::Op::Zeroed && ir::holds_reference(value.type)) return Obstacle{Obstacle::Kind::Size, value.span};
  if (value.op == ir::Op::Ref || value.op == ir::Op::Length) return obstacle_to_address(value.operand());
  if (!value.is_place()) {
    for (const ir::Expr& operand : value.operands) {
      if (auto obstacle = obstacle_to(operand)) return obstacle;
    }
    return std::nullopt;
  }
  if (auto obstacle = obstacle_to_address(value)) return obstacle;
  if (ir::is_unit_like(value.type) && !ir::holds_reference(value.type)) return std::nullopt;
  for (const Part& part : points_to_.parts_of(value)) {
    const auto [id, is_host] = part.storage;
    const bool is_assigned = is_host || (id < now_.is_assigned.size() && now_.is_assigned[id]);
    if (is_assigned && std::ranges::none_of(now_.spoiled, [&](const Part& each) { return each.overlaps(part); }))
      continue;
    const auto why = why_spoiled_.find(part.storage);
    return why != why_spoiled_.end() ? why->second : Obstacle{Obstacle::Kind::Size, value.span};
  }
  return std::nullopt;
}

void ValueTracker::know(ir::LocalId id) {
  now_.is_assigned.resize(std::max<std::size_t>(now_.is_assigned.size(), id + 1));
  now_.is_assigned[id] = true;
  std::erase_if(now_.spoiled, [&](const Part& part) { return part.storage == Storage{id}; });
}

bool ValueTracker::follow(const ir::Stmt& stmt) {
  const bool assigns = stmt.kind == ir::StmtKind::Assign;
  std::optional<Obstacle> obstacle = obstacle_to(stmt.value());
  if (!obstacle && assigns) obstacle = obstacle_to_address(stmt.target());
  const Parts written = points_to_.learn(stmt);
  if (!obstacle && std::ranges::any_of(written, [](const Part& part) { return part.storage.is_host; })) {
    obstacle = {Obstacle::Kind::Written, stmt.span};
  }
  if (obstacle) {
    if (obstacle->span.end == 0) obstacle->span = stmt.span;
    spoil(written, *obstacle);
    return false;
  }
  if (assigns && stmt.target().op == ir::Op::Local) know(stmt.target().local_id());
  return assigns;
}

void ValueTracker::skip(const ir::Stmt& stmt, Obstacle why) { spoil(points_to_.learn_all({&stmt, 1}), why); }

void ValueTracker::spoil(const Parts& parts, Obstacle why) {
  for (const Part& part : parts) {
    why_spoiled_[part.storage] = why;
    if (part.storage.is_host || !part.fields.empty()) {
      now_.spoiled.insert(part);
    } else if (part.storage.local < now_.is_assigned.size()) {
      now_.is_assigned[part.storage.local] = false;
    }
  }
}

}  // namespace polyc::middle::plan
