// An export returns to its caller after a fault, so every function on the way must return too.
#include <cstdint>
#include <unordered_set>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "middle/merge/structure.h"
#include "middle/passes.h"
#include "middle/simplify/rewrite.h"

namespace polyc::middle {
namespace {

using Faulting = std::unordered_set<const ir::Function*>;

bool calls_any(const ir::Function& function, const Faulting& faulting) {
  bool found = false;
  ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) { found |= faulting.contains(expr.function); });
  return found;
}

bool faults_by_itself(const ir::Function& function) {
  bool found = false;
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    found |= stmt.kind == ir::StmtKind::Check || stmt.kind == ir::StmtKind::Fault;
  });
  return found;
}

void guard_faulting_calls(ir::Function& function, ir::Block& block, const Faulting& faulting, Types& types) {
  for (ir::Stmt& original : std::exchange(block, {})) {
    ir::Stmt& stmt = block.emplace_back(std::move(original));
    // A message's calls give nothing, and the fault follows them anyway.
    if (stmt.kind == ir::StmtKind::Fault) continue;
    for (ir::Arm& arm : stmt.arms) guard_faulting_calls(function, arm.body, faulting, types);
    const ir::Expr* call = merge::call_in(stmt);
    if (call == nullptr || !faulting.contains(call->function)) continue;

    const ir::Origin origin = ir::derive(stmt.origin, ir::Addition::Guard);
    const Span span = stmt.span;
    const ir::Expr failed = ir::local(function, ir::add_local(function, {"", types.boolean(), origin, span}));
    block.push_back(ir::assignment(origin, span, failed, ir::intrinsic(ir::Intrinsic::has_faulted, failed.type)));
    const ir::Stmt pass_on = {ir::StmtKind::Fault, origin, span, {}, {ir::Arm()}};
    block.push_back({ir::StmtKind::If, origin, span, {failed}, {ir::Arm{.body = {pass_on}}, ir::Arm()}});
  }
}

void drop_guards(ir::Stmt& stmt, ir::Block& out) {
  const bool is_guard = stmt.kind == ir::StmtKind::If && stmt.condition().is(ir::Intrinsic::has_faulted);
  if (is_guard && stmt.else_body().empty()) return;
  out.push_back(std::move(stmt));
}

}  // namespace

void pass_faults_on(ir::Module& module, Types& types) {
  module.fault_exit = ir::FaultExit::Return;
  Faulting faulting;
  for (const auto& function : module.functions) {
    guard_faulting_calls(*function, function->body, faulting, types);
    if (faults_by_itself(*function)) faulting.insert(function.get());
  }
}

void drop_needless_guards(ir::Module& module) {
  Faulting faulting;
  for (const auto& function : module.functions) {
    if (!calls_any(*function, faulting)) rewrite_stmts(function->body, drop_guards);
    if (faults_by_itself(*function)) faulting.insert(function.get());
  }
}

}  // namespace polyc::middle
