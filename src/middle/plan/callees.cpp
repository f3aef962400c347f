#include "middle/plan/callees.h"

#include <algorithm>
#include <unordered_set>

#include "base/ir/build.h"
#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/model/foreign.h"
#include "base/support/saturating.h"
#include "middle/analysis/inliner.h"

namespace polyc::middle::plan {
namespace {

/// A call that costs less than this share of the costliest one isn't worth sorting for.
constexpr double kLeastShare = 0.25;

bool is_worthwhile(double cost, double costliest) { return cost != 0 && cost >= kLeastShare * costliest; }

bool is_defined_everywhere(const ir::Expr& expr) {
  if (expr.op == ir::Op::Div || expr.op == ir::Op::Rem) return expr.type->is_float();
  return !obstacle_in(expr) && !ir::picks_elements(expr.op);
}

bool is_straight(ir::StmtKind kind) {
  using enum ir::StmtKind;
  return kind == Assign || kind == Evaluate || kind == If || kind == Switch || kind == Block || kind == Break ||
         kind == Return;
}

}  // namespace

std::optional<Obstacle::Kind> obstacle_in(const ir::Expr& expr) {
  if (!ir::has_hidden_effects(expr)) return std::nullopt;
  return expr.is(ir::Intrinsic::foreign_code) ? Obstacle::Kind::Foreign : Obstacle::Kind::Atomic;
}

void Callees::Costliest::add(const Costliest& other) {
  selector = std::max(selector, other.selector);
  variant = std::max(variant, other.variant);
}

Callees::Callees(const ir::Function& kernel, Costs& costs) : kernel_(kernel), costs_(costs) {
  std::unordered_set<const ir::Function*> visited;
  for (const ir::Function* function : ir::callees_first(kernel, visited)) summaries_[function] = summarise(*function);
  of_kernel_ = of(kernel).costliest;
}

void Callees::pass_over(const std::vector<CallSite*>& calls) {
  for (CallSite* call : calls) call->pass_over();
  by_caller_.clear();
  of_kernel_ = costliest_in(kernel_, in_kernel());
}

Callees::Summary Callees::summarise(const ir::Function& function) {
  Summary summary;
  for (ir::LocalId id = 1; id <= function.param_count; ++id) {
    summary.is_plain &= !ir::holds_reference(function.locals[id].type);
  }
  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    const ir::Expr* call = whole_call(stmt);
    summary.size = saturating_sum(summary.size, saturating_sum(1, call != nullptr ? of(*call->function).size : 0));
    summary.is_plain &= is_straight(stmt.kind) && (call == nullptr || of(*call->function).is_plain);
  });
  ir::for_each_expr_in(function.body, [&](const ir::Expr& expr) { summary.is_plain &= is_defined_everywhere(expr); });
  summary.costliest = costliest_in(function.body, {});
  return summary;
}

Callees::Costliest Callees::own_cost(const ir::Stmt& stmt, const CallContext& at) const {
  const bool is_selector = stmt.kind == ir::StmtKind::Dispatch;
  const ir::Expr* call = whole_call(stmt);
  if (!is_selector && (call == nullptr || call->function->variants.empty())) return {};
  if (const CallSite* site = at.site_of(stmt); site != nullptr && site->is_passed_over()) return {};
  const double cost = 1 + costs_.of(stmt).mixed;
  return is_selector ? Costliest{.selector = cost} : Costliest{.variant = cost};
}

Callees::Costliest Callees::costliest_in(const ir::Stmt& stmt, const CallContext& at) {
  Costliest calls = own_cost(stmt, at);
  if (const ir::Expr* call = whole_call(stmt)) calls.add(costliest_in(*call->function, at.in_callee_of(stmt)));
  for (const ir::Arm& arm : stmt.arms) calls.add(costliest_in(arm.body, at));
  return {in_all_rounds(calls.selector, stmt), in_all_rounds(calls.variant, stmt)};
}

Callees::Costliest Callees::costliest_in(const ir::Block& block, const CallContext& at) {
  Costliest calls;
  for (const ir::Stmt& stmt : block) calls.add(costliest_in(stmt, at));
  return calls;
}

Callees::Costliest Callees::costliest_in(const ir::Function& callee, const CallContext& at) {
  if (at.caller == nullptr || !at.caller->leads_to_passed_over()) return of(callee).costliest;
  const auto [entry, is_new] = by_caller_.try_emplace({at.caller, &callee});
  if (is_new) entry->second = costliest_in(callee.body, at);
  return entry->second;
}

/// Where no selector is costly, a call of a fixed variant counts, as other cells may reach another or none.
bool Callees::has_choice(const Costliest& calls, const CallContext& at) const {
  if (!is_worthwhile(of_kernel_.selector, of_kernel_.variant)) return has_costly_variant(calls, at);
  return is_worthwhile(calls.selector * at.times, of_kernel_.selector);
}

bool Callees::has_costly_variant(const Costliest& calls, const CallContext& at) const {
  return is_worthwhile(calls.variant * at.times, of_kernel_.variant);
}

bool calls_cuda(const ir::Kernel& kernel) {
  std::unordered_set<const ir::Function*> visited;
  return std::ranges::any_of(ir::callees_first(*kernel.function, visited), [](const ir::Function* function) {
    const ForeignDef* foreign = as_foreign(function->source.def);
    return foreign != nullptr && foreign->link.language == Language::Cuda;
  });
}

}  // namespace polyc::middle::plan
