#include "middle/analysis/inliner.h"

#include <utility>

#include "base/ir/build.h"
#include "base/ir/rewrite.h"

namespace polyc::middle {

const ir::Expr* whole_call(const ir::Stmt& stmt) {
  const bool has_value = stmt.kind == ir::StmtKind::Assign || stmt.kind == ir::StmtKind::Evaluate;
  return has_value && stmt.value().op == ir::Op::Call ? &stmt.value() : nullptr;
}

bool is_supplied(const ir::Function& function) {
  const Def* def = function.source.def;
  if (def == nullptr) return false;
  const FnDef* fn = def->as<FnDef>();
  return def->is_library || (fn != nullptr && fn->syntax == nullptr);
}

ir::Block inline_call(ir::Function& caller, ir::Stmt call, const ir::Function& callee) {
  using ir::Expr;
  using ir::Stmt;
  using ir::StmtKind;
  const bool is_users = !is_supplied(callee);
  const auto result = static_cast<ir::LocalId>(caller.locals.size());
  for (ir::LocalId id = 0; id < callee.locals.size(); ++id) {
    const ir::Local& local = callee.locals[id];
    ir::add_local(caller, {is_users && id > callee.param_count ? local.name : "", local.type, {}, call.span});
  }
  const auto first_label = static_cast<ir::LabelId>(caller.labels.size());
  caller.labels.resize(first_label + callee.labels.size());
  const auto assign = [&](Expr place, Expr value) {
    return stmt_like(call, StmtKind::Assign, list_of(std::move(place), std::move(value)));
  };

  Stmt block = stmt_like(call, StmtKind::Block);
  block.label = ir::add_label(caller, {});
  ir::Block& body = block.arms.emplace_back(ir::Arm{.body = callee.body}).body;
  ir::for_each_expr_in(body, [&](Expr& expr) {
    if (!is_users) expr.span = call.span;
    if (expr.op == ir::Op::Local) expr.set_local_id(result + expr.local_id());
  });
  rewrite_stmts(body, [&](Stmt& stmt, ir::Block& out) {
    if (!is_users) stmt.span = call.span;
    if (ir::has_label(stmt)) stmt.label += first_label;
    if (stmt.kind == StmtKind::Return) {
      for (Expr& value : stmt.operands) {
        out.emplace_back(assign(ir::local(caller, result), std::move(value))).span = stmt.span;
      }
      stmt = {.kind = StmtKind::Break, .origin = call.origin, .span = stmt.span, .label = block.label};
    }
    out.push_back(std::move(stmt));
  });

  ir::Block inlined;
  ir::LocalId parameter = result;
  for (Expr& argument : call.value().operands) {
    inlined.push_back(assign(ir::local(caller, ++parameter), std::move(argument)));
  }
  inlined.push_back(std::move(block));
  if (call.kind == StmtKind::Assign) inlined.push_back(assign(std::move(call.target()), ir::local(caller, result)));
  return inlined;
}

}  // namespace polyc::middle
