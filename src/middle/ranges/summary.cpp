#include "middle/ranges/summary.h"

#include <algorithm>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::middle::ranges {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

/// A slice or an array may be a part of a longer one, so they go by their elements. All references count as one type.
Type written_key(Type type) {
  while (type->is_sequence()) type = type->element();
  return type->is(TypeKind::Ref) ? nullptr : type;
}

bool stores_no_float(const Stmt& stmt) { return ir::stores(stmt) && !stmt.target().type->is_float(); }

/// Adds the key of what each mutable reference leads to that `value` makes and keeps.
void find_lent(const Expr& value, std::unordered_set<Type>& lent) {
  if (value.op == Op::Call) return;
  if (value.op == Op::Ref && value.type->is_mutable) lent.insert(written_key(value.type->pointee()));
  for (const Expr& operand : value.operands) find_lent(operand, lent);
}

}  // namespace

ModuleSummary::ModuleSummary(const ir::Module& module) {
  for (const auto& function : module.functions) {
    functions_[function.get()].usage = ir::count_usage(*function);
    note_writes(*function);
    note_forwarded_writes(*function);
  }
  for (const auto& function : module.functions) {
    FunctionSummary& summary = functions_[function.get()];
    bool has_loop = false;
    ir::for_each_stmt(function->body, [&](const Stmt& stmt) {
      ++summary.size;
      summary.has_copyable_check |= has_copyable_check(stmt);
      has_loop |= ir::is_loop(stmt);
    });
    summary.has_copyable_check &= !has_loop;
  }
}

const LocalLiveness& ModuleSummary::liveness_in(const ir::Function& function) const {
  return liveness_.try_emplace(&function, function, calls_).first->second;
}

void ModuleSummary::note_writes(const ir::Function& function) {
  std::unordered_set<Type> seen;
  // Foreign code may write through any reference that it can reach.
  ir::for_each_expr_in(function.body, [&](const Expr& expr) {
    if (!ir::has_hidden_effects(expr)) return;
    for (const Expr& operand : expr.operands) note_reachable(operand.type, seen);
  });
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
    if (!stores_no_float(stmt)) return;
    const Expr& root = ir::root_of(stmt.target());
    if (root.op == Op::Deref) note_written(root.type);
  });
}

/// `r = &mut a[i]; *r = x; f(r)` may have been simplified to `r = &mut a[i]; a[i] = x; f(r)`. So a write to what a
/// variable's reference may lead to counts as one through that reference, by whatever path it is made.
void ModuleSummary::note_forwarded_writes(const ir::Function& function) {
  std::unordered_set<Type> lent;
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
    if (stmt.kind == ir::StmtKind::Assign) find_lent(stmt.value(), lent);
  });
  ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
    if (!stores_no_float(stmt)) return;
    if (const auto owner = ir::owner_of(stmt.target())) {
      const ir::LocalUsage& usage = of(function).usage[*owner];
      const bool initialises = usage.writes == 1 && !ir::is_parameter(function, *owner);
      if (!usage.is_aliased || initialises) return;
    }
    for (const Expr* part = stmt.operands.data();; part = part->operands.data()) {
      if (lent.contains(written_key(part->type))) note_written(part->type);
      if (!ir::takes_place(*part)) return;
    }
  });
}

void ModuleSummary::note_written(Type type) { written_.insert(written_key(type)); }

void ModuleSummary::note_reachable(Type type, std::unordered_set<Type>& seen) {
  if (!seen.insert(type).second) return;
  if (type->is(TypeKind::Ref) && type->is_mutable) note_written(type->pointee());
  if (type->is(TypeKind::Ref) || type->is_sequence()) note_reachable(type->args[0], seen);
  if (!type->is(TypeKind::Record)) return;
  for (const RecordCase& one : type->record->cases) {
    for (const RecordField& field : one.fields) note_reachable(field.type, seen);
  }
}

bool ModuleSummary::is_settled(Type type) const {
  if (const auto known = settled_.find(type); known != settled_.end()) return known->second;
  bool is_so = !written_.contains(written_key(type)) && !ir::holds_atomic(type);
  if (type->is_sequence()) is_so = is_so && is_settled(type->element());
  if (type->is(TypeKind::Record)) {
    for (const RecordCase& one : type->record->cases) {
      for (const RecordField& field : one.fields) is_so = is_so && is_settled(field.type);
    }
  }
  return settled_[type] = is_so;
}

bool ModuleSummary::is_frozen(Type reference) const {
  if (reference->is_mutable) return is_settled(reference->pointee());
  const auto [entry, is_new] = atomic_.try_emplace(reference);
  if (is_new) entry->second = ir::holds_atomic(reference->pointee());
  return !entry->second;
}

bool ModuleSummary::is_tracked(const ir::Function& function, ir::LocalId id) const {
  return !of(function).usage[id].is_aliased || is_settled(function.locals[id].type);
}

bool ModuleSummary::writes_memory(const ir::Function& callee) const {
  return calls_.of(callee).has(ir::Effect::WritesNonFloat);
}

bool ModuleSummary::writes_memory(const ir::Function& function, const Stmt& stmt) const {
  if (stores_no_float(stmt)) {
    const auto owner = ir::owner_of(stmt.target());
    if (!owner || !is_tracked(function, *owner)) return true;
  }
  return calls_.in_operands_of(stmt).has(ir::Effect::WritesNonFloat);
}

bool ModuleSummary::has_copyable_check(const Stmt& stmt) const {
  bool has = stmt.kind == ir::StmtKind::Check;
  for (const Expr& operand : stmt.operands) {
    ir::for_each_expr(operand,
                      [&](const Expr& expr) { has |= expr.op == Op::Call && of(*expr.function).has_copyable_check; });
  }
  return has;
}

}  // namespace polyc::middle::ranges
