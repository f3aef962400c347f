#include "middle/plan/hint_key.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "middle/analysis/inliner.h"
#include "middle/plan/callees.h"

namespace polyc::middle::plan {
namespace {

/// Of a loop and those inside it. A guess may have led the key into one that never ends.
constexpr float kMostKeyRounds = 4096;

ir::Expr real(float value, Types& types) {
  return ir::constant(types.simple(TypeKind::F32), std::bit_cast<std::uint32_t>(value));
}

/// It adds up shares of the limit. From an integer, nvcc would learn a count, and take minutes to unroll the loop.
void count_round(ir::Stmt& loop, const ir::Expr& spent, ir::Function& key, Types& types) {
  const ir::Expr next = ir::make(ir::Op::Add, spent.type, {spent, real(1 / kMostKeyRounds, types)});
  ir::Block head = list_of(stmt_like(loop, ir::StmtKind::Assign, {spent, next}));
  const ir::Expr is_over = ir::make(ir::Op::Gt, types.boolean(), {spent, real(1, types)});
  ir::Stmt test = stmt_like(loop, ir::StmtKind::If, {add_temporary(key, is_over, loop.span, head)});
  test.arms.resize(2);
  return_group(key, 0, loop.span, test.then_body());
  head.push_back(std::move(test));
  append(head, std::move(loop.body()));
  loop.body() = std::move(head);
}

/// Each nest of loops has its own count, which nvcc folds away where their bounds are constants.
void limit_rounds(ir::Block& block, ir::Function& key, Types& types) {
  for (ir::Stmt& stmt : std::exchange(block, {})) {
    if (!ir::is_loop(stmt)) {
      for (ir::Arm& arm : stmt.arms) limit_rounds(arm.body, key, types);
    } else {
      const ir::Expr spent = add_temporary(key, real(0, types), stmt.span, block);
      key.locals[spent.local_id()].name = "spent";
      ir::for_each_stmt(stmt.body(), [&](ir::Stmt& inner) {
        if (ir::is_loop(inner)) count_round(inner, spent, key, types);
      });
      count_round(stmt, spent, key, types);
    }
    block.push_back(std::move(stmt));
  }
}

}  // namespace

HintKey build_hint_key(const ir::Kernel& kernel, Costs& costs, Types& types) {
  if (!HintFinder().leads_to_hint(kernel.function->body)) return {};
  Callees callees(*kernel.function, costs);
  const Uniformity all_varies;
  const ir::CallEffects effects;
  HintKey key = trace_hints({kernel, &all_varies, effects, callees, costs, types});
  if (key.function == nullptr) return key;
  guard_accesses(*key.function, types);
  limit_rounds(key.function->body, *key.function, types);
  key.words = widen_result(*key.function, types);
  return key;
}

bool is_hint(const ir::Stmt& stmt) {
  const ir::Expr* call = whole_call(stmt);
  const Def* def = call != nullptr ? call->function->source.def : nullptr;
  return def != nullptr && def->is_library && def->name == "regroup_by";
}

bool HintFinder::leads_to_hint(const ir::Stmt& stmt) {
  if (is_hint(stmt)) return true;
  if (const ir::Expr* call = whole_call(stmt)) {
    if (const auto known = in_function_.find(call->function); known != in_function_.end()) return known->second;
    const bool has_hint = leads_to_hint(call->function->body);
    return in_function_[call->function] = has_hint;
  }
  return !ir::info_of(stmt.kind).reports &&
         std::ranges::any_of(stmt.arms, [&](const ir::Arm& arm) { return leads_to_hint(arm.body); });
}

bool HintFinder::leads_to_hint(const ir::Block& block) {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) { return leads_to_hint(stmt); });
}

}  // namespace polyc::middle::plan
