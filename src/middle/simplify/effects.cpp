#include "middle/simplify/effects.h"

#include "base/ir/build.h"
#include "base/ir/loops.h"
#include "base/ir/queries.h"

namespace polyc::middle {

using ir::Expr;
using ir::Op;
using ir::StmtKind;

Effects& Effects::operator|=(const Effects& other) {
  reads |= other.reads;
  writes |= other.writes;
  stops |= other.stops;
  is_guarded |= other.is_guarded;
  return *this;
}

bool Effects::may_follow(const Effects& later) const {
  if (later.writes && (reads || writes || stops)) return false;
  if (writes && (later.reads || later.stops)) return false;
  return !stops || !(later.stops || later.is_guarded);
}

EffectAnalysis::EffectAnalysis(const ir::Function& function, const CallEffects& calls)
    : function_(function), calls_(calls), usage_(ir::count_usage(function)) {}

bool EffectAnalysis::defines_temporary(const ir::Stmt& stmt) const {
  if (stmt.kind != StmtKind::Assign || stmt.operands[0].op != Op::Local) return false;
  const ir::LocalId id = stmt.operands[0].local_id();
  return function_.locals[id].name.empty() && !ir::is_parameter(function_, id) && usage_[id].writes == 1 &&
         !usage_[id].is_borrowed;
}

/// What a shared reference in a parameter reaches can't change before the function returns.
bool EffectAnalysis::is_frozen(const Expr& place) const {
  const Expr& root = ir::root_of(place);
  if (root.op != Op::Deref) return false;
  const Expr& reference = root.operands[0];
  const auto owner = ir::owner_of(reference);
  if (!owner) return is_frozen(reference);
  return !reference.type->is_mutable && ir::is_parameter(function_, *owner) && usage_[*owner].writes == 0 &&
         !usage_[*owner].is_aliased;
}

Effects EffectAnalysis::of_address(const Expr& place, Inputs* inputs) const {
  if (place.op == Op::Deref) return of_value(place.operands[0], inputs);
  if (place.operands.empty()) return {};
  Effects effects = of_address(place.operands[0], inputs);
  for (std::size_t i = 1; i < place.operands.size(); ++i) effects |= of_value(place.operands[i], inputs);
  effects.is_guarded |= place.op != Op::Field;
  return effects;
}

Effects EffectAnalysis::of_load(const Expr& place, Inputs* inputs) const {
  Effects effects = of_address(place, inputs);
  const Expr& root = ir::root_of(place);
  if (root.op == Op::Local) {
    if (inputs != nullptr) inputs->push_back(root.local_id());
    effects.reads |= usage_[root.local_id()].is_aliased;
  } else if (root.op == Op::Deref && !is_frozen(place)) {
    effects.reads = true;
    effects.is_guarded = true;
  }
  return effects;
}

Effects EffectAnalysis::of_operands(const Expr& expr, Inputs* inputs) const {
  if (expr.is_place()) return of_address(expr, inputs);
  if (expr.op == Op::Ref || expr.op == Op::Length) return of_address(expr.operands[0], inputs);
  Effects effects;
  for (const Expr& operand : expr.operands) effects |= of_value(operand, inputs);
  return effects;
}

Effects EffectAnalysis::of_value(const Expr& expr, Inputs* inputs) const {
  if (expr.is_place()) return of_load(expr, inputs);
  Effects effects = of_operands(expr, inputs);
  if (expr.op == Op::Call) effects |= calls_.at(expr.function);
  if (ir::has_hidden_effects(expr)) effects |= {.reads = true, .writes = true, .stops = true};
  return effects;
}

Effects EffectAnalysis::of_stmt(const ir::Stmt& stmt) const {
  Effects effects;
  switch (stmt.kind) {
    case StmtKind::Assign:
    case StmtKind::For: {
      const auto owner = ir::owner_of(stmt.operands[0]);
      effects = of_address(stmt.operands[0]);
      effects.writes |= !owner || usage_[*owner].is_borrowed;
      for (std::size_t i = 1; i < stmt.operands.size(); ++i) effects |= of_value(stmt.operands[i]);
      return effects;
    }
    case StmtKind::Loop: return {.stops = !ir::is_finite(stmt, usage_)};
    case StmtKind::Evaluate:
    case StmtKind::If:
    case StmtKind::Switch:
    case StmtKind::Block: break;
    default: effects.stops = true;
  }
  for (const Expr& operand : stmt.operands) effects |= of_value(operand);
  return effects;
}

Effects EffectAnalysis::of_call() const {
  Effects effects;
  ir::for_each_stmt(function_.body, [&](const ir::Stmt& stmt) {
    if (!ir::is_jump(stmt) && stmt.kind != StmtKind::Unreachable) {
      effects |= of_stmt(stmt);
    } else if (!stmt.operands.empty()) {
      effects |= of_value(stmt.operands[0]);
    }
  });
  bool reaches_memory = false;
  for (ir::LocalId id = 1; id <= function_.param_count; ++id) {
    reaches_memory |= ir::holds_reference(function_.locals[id].type);
  }
  // What is frozen during the call may still change around it.
  effects.reads = reaches_memory;
  effects.writes &= reaches_memory;
  effects.is_guarded |= reaches_memory;
  return effects;
}

}  // namespace polyc::middle
