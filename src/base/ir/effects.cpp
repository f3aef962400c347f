#include "base/ir/effects.h"

#include <algorithm>
#include <span>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/loops.h"
#include "base/ir/queries.h"
#include "base/model/foreign.h"

namespace polyc::ir {

Effects::Effects(std::initializer_list<Effect> effects) {
  for (const Effect effect : effects) add(effect);
}

Effects& Effects::operator|=(const Effects& other) {
  bits_ |= other.bits_;
  return *this;
}

bool Effects::stops() const {
  return has(Effect::Reports) || has(Effect::MayNotEnd) || has(Effect::Jumps) || has(Effect::Hidden);
}

bool Effects::may_follow(const Effects& later) const {
  if (later.has(Effect::Writes) && (has(Effect::Reads) || has(Effect::Writes) || stops())) return false;
  if (has(Effect::Writes) && (later.has(Effect::Reads) || later.stops())) return false;
  return !stops() || !(later.stops() || later.has(Effect::NeedsCheck));
}

Effects CallEffects::of(const Function& callee) const {
  if (const auto known = found_.find(&callee); known != found_.end()) return known->second;
  for (const Function* function : callees_first(callee, visited_)) {
    found_.emplace(function, EffectAnalysis(*function, *this).of_call());
  }
  return found_.at(&callee);
}

Effects CallEffects::in_operands_of(const Stmt& stmt) const {
  Effects effects;
  for (const Expr& operand : stmt.operands) {
    for_each_expr(operand, [&](const Expr& expr) { effects |= of_operation(expr); });
  }
  return effects;
}

Effects CallEffects::of_operation(const Expr& expr) const {
  if (expr.op == Op::Call) return of(*expr.function);
  if (!has_hidden_effects(expr)) return {};
  return {Effect::Reads, Effect::Writes, Effect::WritesNonFloat, Effect::Hidden};
}

EffectAnalysis::EffectAnalysis(const Function& function, const CallEffects& calls)
    : function_(function), calls_(calls), usage_(count_usage(function)) {}

bool EffectAnalysis::defines_temporary(const Stmt& stmt) const {
  if (stmt.kind != StmtKind::Assign || stmt.target().op != Op::Local) return false;
  const LocalId id = stmt.target().local_id();
  return function_.locals[id].name.empty() && !is_parameter(function_, id) && usage_[id].writes == 1 &&
         !usage_[id].is_borrowed;
}

/// What a shared reference in a parameter reaches can't change before the function returns.
bool EffectAnalysis::is_frozen(const Expr& place) const {
  const Expr& root = root_of(place);
  if (root.op != Op::Deref) return false;
  const Expr& reference = root.operand();
  const auto owner = owner_of(reference);
  if (!owner) return is_frozen(reference);
  return !reference.type->is_mutable && is_parameter(function_, *owner) && usage_[*owner].writes == 0 &&
         !usage_[*owner].is_aliased;
}

Effects EffectAnalysis::of_address(const Expr& place, Inputs* inputs) const {
  if (place.op == Op::Deref) return of_value(place.operand(), inputs);
  if (place.operands.empty()) return {};
  Effects effects = of_address(place.operands[0], inputs);
  for (std::size_t i = 1; i < place.operands.size(); ++i) effects |= of_value(place.operands[i], inputs);
  effects.add(Effect::NeedsCheck, place.op != Op::Field);
  return effects;
}

Effects EffectAnalysis::of_load(const Expr& place, Inputs* inputs) const {
  Effects effects = of_address(place, inputs);
  const Expr& root = root_of(place);
  if (root.op == Op::Local) {
    if (inputs != nullptr) inputs->push_back(root.local_id());
    effects.add(Effect::Reads, usage_[root.local_id()].is_aliased);
  } else if (root.op == Op::Deref && !is_frozen(place)) {
    effects |= {Effect::Reads, Effect::NeedsCheck};
  }
  return effects;
}

Effects EffectAnalysis::of_operands(const Expr& expr, Inputs* inputs) const {
  if (expr.is_place()) return of_address(expr, inputs);
  if (expr.op == Op::Ref || expr.op == Op::Length) return of_address(expr.operand(), inputs);
  Effects effects;
  for (const Expr& operand : expr.operands) effects |= of_value(operand, inputs);
  return effects;
}

Effects EffectAnalysis::of_value(const Expr& expr, Inputs* inputs) const {
  if (expr.is_place()) return of_load(expr, inputs);
  Effects effects = of_operands(expr, inputs);
  return effects |= calls_.of_operation(expr);
}

Effects EffectAnalysis::of_stmt(const Stmt& stmt) const {
  Effects effects;
  for (const Expr& operand : stmt.operands) {
    effects |= stores(stmt) && &operand == &stmt.target() ? of_store(operand) : of_value(operand);
  }
  const bool is_check = stmt.kind == StmtKind::Check;
  const bool is_fault = stmt.kind == StmtKind::Fault;
  effects.add(Effect::Faults, is_check || is_fault);
  // A fault with no message only passes on that of a callee.
  effects.add(Effect::FaultsOnValidTags, is_check ? stmt.check != CheckKind::Tag : is_fault && !stmt.body().empty());
  effects.add(Effect::Prints, stmt.kind == StmtKind::Print);
  effects.add(Effect::Reports, info_of(stmt.kind).reports);
  effects.add(Effect::Loops, is_loop(stmt));
  effects.add(Effect::MayNotEnd, stmt.kind == StmtKind::Loop && !is_finite(stmt, usage_));
  effects.add(Effect::Jumps, info_of(stmt.kind).flow != Flow::MayGoOn);
  return effects;
}

Effects EffectAnalysis::of_store(const Expr& place) const {
  Effects effects = of_address(place);
  const auto owner = owner_of(place);
  effects.add(Effect::Writes, !owner || usage_[*owner].is_borrowed);
  effects.add(Effect::WritesNonFloat, !owner && !place.type->is_float());
  return effects;
}

Effects EffectAnalysis::of_call() const {
  Effects effects;
  for_each_stmt(function_.body, [&](const Stmt& stmt) { effects |= of_stmt(stmt); });
  effects.remove(Effect::Jumps);
  if (const ForeignDef* foreign = as_foreign(function_.source.def)) {
    if (foreign->link.language == Language::Rust)
      effects |= {Effect::Faults, Effect::FaultsOnValidTags, Effect::Reports};
    effects.add(Effect::NeedsGpu, foreign->is_device_only);
  }
  const auto parameters = std::span(function_.locals).subspan(1, function_.param_count);
  if (std::ranges::any_of(parameters, holds_reference, &Local::type)) {
    // What is frozen during the call may still change around it.
    return effects |= {Effect::Reads, Effect::NeedsCheck};
  }
  for (const Effect unseen : {Effect::Reads, Effect::Writes, Effect::WritesNonFloat}) effects.remove(unseen);
  return effects;
}

}  // namespace polyc::ir
