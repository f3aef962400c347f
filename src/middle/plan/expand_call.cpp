#include "middle/plan/expand_call.h"

#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/simplify/passes.h"
#include "middle/simplify/rewrite.h"

namespace polyc::middle::plan {

using ir::Expr;
using ir::Stmt;
using ir::StmtKind;

ir::Block expand_call(ir::Function& caller, const Stmt& stmt) {
  const Expr& call = stmt.operands.back();
  const ir::Function& callee = *call.function;
  const bool is_users = !is_supplied(callee);
  const auto first_local = static_cast<ir::LocalId>(caller.locals.size());
  const auto first_label = static_cast<ir::LabelId>(caller.labels.size());
  for (ir::LocalId id = 0; id < callee.locals.size(); ++id) {
    const ir::Local& local = callee.locals[id];
    ir::add_local(caller, {is_users && id > callee.param_count ? local.name : "", local.type, {}, stmt.span});
  }
  caller.labels.resize(first_label + callee.labels.size());

  Stmt block = stmt_like(stmt, StmtKind::Block);
  block.label = ir::add_label(caller, {});
  ir::Block& body = block.arms.emplace_back(ir::Arm{.body = callee.body}).body;
  ir::for_each_expr_in(body, [&](Expr& expr) {
    if (!is_users) expr.span = stmt.span;
    if (expr.op == ir::Op::Local) expr.set_local_id(expr.local_id() + first_local);
  });
  ir::for_each_stmt(body, [&](Stmt& inner) {
    if (!is_users) inner.span = stmt.span;
    if (ir::has_label(inner)) inner.label += first_label;
    if (inner.kind != StmtKind::Return) return;
    inner.kind = StmtKind::Break;
    inner.label = block.label;
  });

  ir::Block expanded;
  ir::LocalId parameter = first_local;
  for (const Expr& argument : call.operands) {
    expanded.push_back(stmt_like(stmt, StmtKind::Assign, {ir::local(caller, ++parameter), argument}));
  }
  expanded.push_back(std::move(block));
  if (stmt.kind == StmtKind::Assign) {
    expanded.push_back(stmt_like(stmt, StmtKind::Assign, {stmt.operands[0], ir::local(caller, first_local)}));
  }
  return expanded;
}

}  // namespace polyc::middle::plan
