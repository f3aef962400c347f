#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/simplify/passes.h"
#include "middle/simplify/rewrite.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr std::size_t kMaxInlinedStmts = 3;
constexpr std::size_t kMaxInlinedNodes = 12;

void inline_call(ir::Function& caller, Stmt& call, const ir::Function& callee, ir::Block& out) {
  const auto first_local = static_cast<ir::LocalId>(caller.locals.size());
  const auto first_label = static_cast<ir::LabelId>(caller.labels.size());
  for (const ir::Local& local : callee.locals) ir::add_local(caller, {.type = local.type, .span = call.span});
  caller.labels.resize(first_label + callee.labels.size());
  const ir::LabelId done = ir::add_label(caller, {});
  const auto assign = [&](Expr place, Expr value) {
    return stmt_like(call, StmtKind::Assign, list_of(std::move(place), std::move(value)));
  };

  ir::LocalId parameter = first_local;
  for (Expr& argument : call.operands.back().operands) {
    out.push_back(assign(ir::local(caller, ++parameter), std::move(argument)));
  }

  ir::Block body = callee.body;
  ir::for_each_expr_in(body, [&](Expr& expr) {
    expr.span = call.span;
    if (expr.op == Op::Local) expr.set_local_id(expr.local_id() + first_local);
  });
  rewrite_stmts(body, [&](Stmt& stmt, ir::Block& rewritten) {
    stmt.span = call.span;
    if (ir::has_label(stmt)) stmt.label += first_label;
    if (stmt.kind == StmtKind::Return) {
      if (!stmt.operands.empty())
        rewritten.push_back(assign(ir::local(caller, first_local), std::move(stmt.operands[0])));
      stmt = stmt_like(call, StmtKind::Break);
      stmt.label = done;
    }
    rewritten.push_back(std::move(stmt));
  });

  Stmt& block = out.emplace_back(stmt_like(call, StmtKind::Block));
  block.label = done;
  block.arms.push_back({.body = std::move(body)});
  if (call.kind == StmtKind::Assign) out.push_back(assign(std::move(call.operands[0]), ir::local(caller, first_local)));
}

}  // namespace

bool is_supplied(const ir::Function& function) {
  const Def* def = function.source.def;
  if (def == nullptr) return false;
  const FnDef* fn = def->as<FnDef>();
  return def->is_library || (fn != nullptr && fn->syntax == nullptr);
}

bool is_worth_inlining(const ir::Function& function) {
  std::size_t stmts = 0;
  std::size_t nodes = 0;
  for (const Stmt& stmt : function.body) {
    if (!stmt.arms.empty()) return false;
    if (!stmt.operands.empty()) ++stmts;
    for (const Expr& operand : stmt.operands) nodes += ir::node_count(operand);
  }
  return stmts <= kMaxInlinedStmts && nodes <= kMaxInlinedNodes;
}

bool inline_calls(ir::Function& function, const InlineBodies& bodies) {
  bool changed = false;
  rewrite_stmts(function.body, [&](Stmt& stmt, ir::Block& out) {
    const bool is_call = (stmt.kind == StmtKind::Assign || stmt.kind == StmtKind::Evaluate) &&  //
                         stmt.operands.back().op == Op::Call;
    const auto body = is_call ? bodies.find(stmt.operands.back().function) : bodies.end();
    if (body == bodies.end()) {
      out.push_back(std::move(stmt));
      return;
    }
    inline_call(function, stmt, body->second, out);
    changed = true;
  });
  return changed;
}

}  // namespace polyc::middle
