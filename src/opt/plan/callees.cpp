#include "opt/plan/callees.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <vector>

#include "ir/build.h"
#include "ir/calls.h"
#include "ir/queries.h"
#include "support/saturating.h"

namespace polyc::opt::plan {
namespace {

/// A call that costs less than this share of the costliest one isn't worth sorting for.
constexpr double kLeastShare = 0.25;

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

Callees::Callees(const ir::Function& kernel, Costs& costs) : costs_(costs) {
  std::unordered_set<const ir::Function*> visited;
  const std::vector<const ir::Function*> functions = ir::callees_first(kernel, visited);
  for (const ir::Function* function : functions) {
    ir::for_each_stmt(function->body,
                      [&](const ir::Stmt& stmt) { has_dispatch_ |= stmt.kind == ir::StmtKind::Dispatch; });
  }
  for (const ir::Function* function : functions) summaries_[function] = summarise(*function);
  least_cost_ = kLeastShare * of(kernel).costliest_choice;
  least_cost_of_variant_ = kLeastShare * of(kernel).costliest_variant;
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
  for (const ir::Stmt& stmt : function.body) {
    summary.costliest_choice = std::max(summary.costliest_choice, costliest_choice(stmt));
    summary.costliest_variant = std::max(summary.costliest_variant, costliest_variant(stmt));
  }
  return summary;
}

/// In a kernel with no selector, a call of one known variant counts, as other cells may reach another or none.
double Callees::cost_as_choice(const ir::Stmt& stmt) const {
  if (!has_dispatch_) return cost_as_variant(stmt);
  return stmt.kind == ir::StmtKind::Dispatch ? 1 + costs_.of(stmt).mixed : 0;
}

double Callees::costliest_choice(const ir::Stmt& stmt) const {
  if (const double cost = cost_as_choice(stmt); cost != 0) return cost;
  if (const ir::Expr* call = whole_call(stmt)) return of(*call->function).costliest_choice;
  double most = 0;
  for (const ir::Arm& arm : stmt.arms) {
    for (const ir::Stmt& inner : arm.body) most = std::max(most, costliest_choice(inner));
  }
  return most;
}

double Callees::cost_as_variant(const ir::Stmt& stmt) const {
  const ir::Expr* call = whole_call(stmt);
  return call != nullptr && !call->function->variants.empty() ? 1 + costs_.of(stmt).mixed : 0;
}

double Callees::costliest_variant(const ir::Stmt& stmt) const {
  double most = 0;
  const std::span<const ir::Stmt> region(&stmt, 1);
  ir::for_each_stmt(region, [&](const ir::Stmt& inner) {
    const ir::Expr* call = whole_call(inner);
    if (call != nullptr) most = std::max({most, cost_as_variant(inner), of(*call->function).costliest_variant});
  });
  return most;
}

bool Callees::leads_to_choice(const ir::Block& block) const {
  return std::ranges::any_of(block, [&](const ir::Stmt& stmt) { return leads_to_choice(stmt); });
}

}  // namespace polyc::opt::plan
