// An export returns to its caller after a fault, so every function on the way must return too.
#include <cstdint>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/derive.h"
#include "base/ir/effects.h"
#include "base/ir/rewrite.h"
#include "middle/merge/structure.h"
#include "middle/passes.h"

namespace polyc::middle {
namespace {

bool calls_faulting(const ir::Function& function, const ir::CallEffects& calls) {
  bool found = false;
  ir::for_each_stmt(function.body,
                    [&](const ir::Stmt& stmt) { found |= calls.in_operands_of(stmt).has(ir::Effect::Faults); });
  return found;
}

void guard_faulting_calls(ir::Function& function, ir::Block& block, const ir::CallEffects& calls, Types& types) {
  for (ir::Stmt& original : std::exchange(block, {})) {
    ir::Stmt& stmt = block.emplace_back(std::move(original));
    // A message's calls give nothing, and the fault follows them anyway.
    if (stmt.kind == ir::StmtKind::Fault) continue;
    for (ir::Arm& arm : stmt.arms) guard_faulting_calls(function, arm.body, calls, types);
    const ir::Expr* call = merge::call_in(stmt);
    if (call == nullptr || !calls.of(*call->function).has(ir::Effect::Faults)) continue;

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
  const ir::CallEffects calls;
  for (const auto& function : module.functions) guard_faulting_calls(*function, function->body, calls, types);
}

void drop_needless_guards(ir::Module& module) {
  const ir::CallEffects calls;
  for (const auto& function : module.functions) {
    if (!calls_faulting(*function, calls)) rewrite_stmts(function->body, drop_guards);
  }
}

}  // namespace polyc::middle
