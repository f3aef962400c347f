#include "base/ir/usage.h"

#include <algorithm>

#include "base/ir/build.h"
#include "base/ir/queries.h"

namespace polyc::ir {

std::vector<LocalUsage> count_usage(const Function& function) {
  std::vector<LocalUsage> usage(function.locals.size());
  const auto count = [&](const Expr& expr) {
    if (expr.op == Op::Local) ++usage[expr.local_id()].reads;
    if (expr.op != Op::Ref) return;
    if (const auto owner = owner_of(expr.operand())) {
      usage[*owner].is_borrowed = true;
      usage[*owner].is_aliased |= expr.type->is_mutable || holds_atomic(expr.operand().type);
    }
  };
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    for (const Expr& operand : stmt.operands) for_each_expr(operand, count);
    if (!stores(stmt)) return;
    if (const auto owner = owner_of(stmt.target())) {
      --usage[*owner].reads;
      ++usage[*owner].writes;
    }
  });
  return usage;
}

Breaks::Breaks(const Function& function) : counts_(function.labels.size()) {
  for_each_stmt(function.body, [&](const Stmt& stmt) {
    if (stmt.kind == StmtKind::Break) ++counts_[stmt.label];
  });
}

void Breaks::forget(const Stmt& stmt) {
  if (stmt.kind == StmtKind::Break) --counts_[stmt.label];
  for (const Arm& arm : stmt.arms) {
    for (const Stmt& inner : arm.body) forget(inner);
  }
}

bool Breaks::falls_through(const Stmt& stmt) const {
  switch (stmt.kind) {
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Return:
    case StmtKind::Fault:
    case StmtKind::Unreachable: return false;
    case StmtKind::Loop: return any_to(stmt.label);
    case StmtKind::Block: return any_to(stmt.label) || falls_through(stmt.body());
    case StmtKind::If:
    case StmtKind::Switch:
      return !is_exhaustive(stmt) ||
             std::ranges::any_of(stmt.arms, [&](const Arm& arm) { return falls_through(arm.body); });
    default: return true;
  }
}

}  // namespace polyc::ir
