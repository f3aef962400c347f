#include "opt/plan/callees.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "ir/build.h"
#include "ir/calls.h"
#include "ir/queries.h"
#include "support/saturating.h"

namespace polyc::opt::plan {
namespace {

/// A call that costs less than this share of the costliest one isn't worth sorting for.
constexpr double kLeastShare = 0.25;

bool is_worthwhile(double cost, double costliest) { return cost != 0 && cost >= kLeastShare * costliest; }

bool is_defined_everywhere(const ir::Expr& expr) {
  if (expr.op == ir::Op::Div || expr.op == ir::Op::Rem) return expr.type->is_float();
  return !obstacle_in(expr) && (expr.op < ir::Op::Index || expr.op > ir::Op::Subslice);
}

bool is_straight(ir::StmtKind kind) {
  using enum ir::StmtKind;
  return kind == Assign || kind == Evaluate || kind == If || kind == Switch || kind == Block || kind == Break ||
         kind == Return;
}

}  // namespace

const ir::Expr* whole_call(const ir::Stmt& stmt) {
  const bool has_value = stmt.kind == ir::StmtKind::Assign || stmt.kind == ir::StmtKind::Evaluate;
  return has_value && stmt.operands.back().op == ir::Op::Call ? &stmt.operands.back() : nullptr;
}

std::optional<Obstacle::Kind> obstacle_in(const ir::Expr& expr) {
  if (!ir::is_atomic(expr)) return std::nullopt;
  const bool is_foreign = static_cast<ir::Intrinsic>(expr.number) == ir::Intrinsic::foreign_code;
  return is_foreign ? Obstacle::Kind::Foreign : Obstacle::Kind::Atomic;
}

void Callees::Costliest::add(const Costliest& other) {
  selector = std::max(selector, other.selector);
  variant = std::max(variant, other.variant);
}

Callees::Callees(const ir::Function& kernel, Costs& costs, std::set<Span> passed_over)
    : costs_(costs), passed_over_(std::move(passed_over)) {
  std::unordered_set<const ir::Function*> visited;
  for (const ir::Function* function : ir::callees_first(kernel, visited)) summaries_[function] = summarise(*function);
  of_kernel_ = of(kernel).costliest;
}

Callees::Summary Callees::summarise(const ir::Function& function) const {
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
  for (const ir::Stmt& stmt : function.body) summary.costliest.add(costliest_in(stmt));
  return summary;
}

Callees::Costliest Callees::own_cost(const ir::Stmt& stmt) const {
  if (passed_over_.contains(stmt.span)) return {};
  if (stmt.kind == ir::StmtKind::Dispatch) return {.selector = 1 + costs_.of(stmt).mixed};
  const ir::Expr* call = whole_call(stmt);
  return {.variant = call != nullptr && !call->function->variants.empty() ? 1 + costs_.of(stmt).mixed : 0};
}

Callees::Costliest Callees::costliest_in(const ir::Stmt& stmt) const {
  Costliest calls = own_cost(stmt);
  if (const ir::Expr* call = whole_call(stmt)) calls.add(of(*call->function).costliest);
  for (const ir::Arm& arm : stmt.arms) {
    for (const ir::Stmt& inner : arm.body) calls.add(costliest_in(inner));
  }
  return {in_all_rounds(calls.selector, stmt), in_all_rounds(calls.variant, stmt)};
}

/// Where no selector is costly, a call of a fixed variant counts, as other cells may reach another or none.
bool Callees::has_choice(const Costliest& calls, double times) const {
  if (!is_worthwhile(of_kernel_.selector, of_kernel_.variant)) return has_costly_variant(calls, times);
  return is_worthwhile(calls.selector * times, of_kernel_.selector);
}

bool Callees::has_costly_variant(const Costliest& calls, double times) const {
  return is_worthwhile(calls.variant * times, of_kernel_.variant);
}

bool Callees::leads_to_choice(const ir::Block& block, double times) const {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) { return leads_to_choice(stmt, times); });
}

}  // namespace polyc::opt::plan
