#include "middle/analysis/costs.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/ir/calls.h"
#include "base/ir/loops.h"
#include "base/ir/queries.h"
#include "base/ir/usage.h"
#include "base/model/value.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Intrinsic;
using ir::Op;
using ir::Stmt;
using ir::StmtKind;

constexpr double kGuessedRounds = 16;
/// Keeps the product of nested loops finite.
constexpr double kMostCost = 1e15;
constexpr double kBranchCost = 2;
constexpr double kLoadCost = 3;
constexpr double kCostOfByte = 7;  ///< Of device memory, on Hopper.

/// The lengths of CUDA's `f32` functions, roughly.
double intrinsic_cost(Intrinsic intrinsic) {
  switch (intrinsic) {
    case Intrinsic::in_slice: return 0;
    case Intrinsic::powf: return 60;
    case Intrinsic::tan:
    case Intrinsic::atan2: return 35;
    case Intrinsic::sin:
    case Intrinsic::cos: return 25;
    case Intrinsic::sqrt:
    case Intrinsic::exp: return 8;
    case Intrinsic::rsqrt:
    case Intrinsic::exp2: return 4;
    case Intrinsic::cbrt: return 12;
    default:
      if (ir::info_of(intrinsic).is_routine) return 18;
      return ir::has_hidden_effects(intrinsic) ? 20 : 1;
  }
}

double instructions_in(const Expr& expr) {
  if (expr.op == Op::Index) return expr.base().type->is(TypeKind::Slice) ? kLoadCost : 1;
  if (expr.op == Op::Select) return 1;
  if (expr.op == Op::Cast && expr.type->is_integer() && expr.operand().type->is_integer()) return 0;
  if (expr.op != Op::Cast && expr.op != Op::Intrinsic && !ir::is_operator(expr.op)) return 0;
  double cost = 1;
  if (expr.op == Op::Intrinsic) {
    cost = expr.is_approximate() ? 2 : intrinsic_cost(expr.intrinsic());
  } else if (expr.op == Op::Div || expr.op == Op::Rem) {
    const bool is_quick = expr.is_approximate() || expr.right().op == Op::Constant;
    cost = is_quick ? 3 : (expr.type->is_float() ? 8 : 20);
  }
  return expr.type->is(TypeKind::F64) ? 3 * cost : cost;
}

/// Of `while counter < 10 { …; counter += 1; }`, taking the counter to start at zero.
std::optional<double> rounds_of_while(const Stmt& loop) {
  const Expr* exit = ir::exit_condition(loop);
  if (exit == nullptr || exit->op != Op::Ge || exit->right().op != Op::Constant || !exit->right().type->is_integer()) {
    return std::nullopt;
  }
  const Stmt& last = loop.body().back();
  if (last.kind != StmtKind::Assign || last.value().op != Op::Add) return std::nullopt;
  const Expr& step = last.value().right();
  const bool counts = ir::are_alike(last.target(), exit->left()) && ir::are_alike(last.value().left(), exit->left()) &&
                      step.op == Op::Constant && step.bits() == 1;
  const auto bound = static_cast<double>(extend(exit->right().bits(), step.type));
  return counts && bound > 0 ? std::optional(bound) : std::nullopt;
}

double rounds_of(const Stmt& loop) { return counted_rounds(loop).value_or(kGuessedRounds); }

/// Whether a branch on `operand` is one on the variant: a selector, or in folded code a test of one.
bool asks_variant(const Expr& operand) {
  const bool is_test = ir::is_comparison(operand.op) || ir::is_lazy(operand.op) || operand.op == Op::Not;
  return operand.type->is(TypeKind::Variant) || (is_test && std::ranges::all_of(operand.operands, asks_variant));
}

Cost times(const Cost& cost, double factor) {
  const auto scaled = [&](double part) { return std::min(part * factor, kMostCost); };
  return {scaled(cost.alike), scaled(cost.mixed), scaled(cost.loads)};
}

}  // namespace

Cost operation_cost(const Expr& expr) {
  const double own = instructions_in(expr);
  return {own, own, expr.op == Op::Index && expr.base().type->is(TypeKind::Slice) ? 1.0 : 0.0};
}

double memory_cost(const ir::Kernel& kernel) {
  std::uint64_t bytes = 0;
  for (const ir::KernelParam& param : kernel.params) {
    if (properties_of(param.kind).is_per_cell()) bytes += size_of(param.element);
  }
  return kCostOfByte * static_cast<double>(bytes);
}

std::uint32_t cells_in_vector(const ir::Kernel& kernel) {
  constexpr std::uint64_t kVectorSize = 16;
  std::uint64_t largest = 0;
  for (const ir::KernelParam& param : kernel.params) {
    const poly::ParamProperties& kind = properties_of(param.kind);
    if (kind.is_row() || kind.is_unchecked()) return 1;
    if (kind.is_per_cell()) largest = std::max(largest, size_of(param.element));
  }
  // A warp would have too few bytes of pixels under way. A thread takes three vectors of them.
  if (largest == 3 || largest == 6) largest /= 3;
  return std::has_single_bit(largest) && largest < kVectorSize ? static_cast<std::uint32_t>(kVectorSize / largest) : 1;
}

std::string cost_text(double cost) { return fmt::format("{:.{}g}", std::round(cost), cost < 1e6 ? 6 : 2); }

std::optional<double> counted_rounds(const Stmt& loop) {
  if (loop.kind != StmtKind::For) return rounds_of_while(loop);
  const Expr& start = loop.start();
  const Expr& end = loop.end();
  if (start.op != Op::Constant || end.op != Op::Constant) return std::nullopt;
  const auto value = [](const Expr& bound) {
    return bound.type->is_signed() ? static_cast<double>(extend(bound.bits(), bound.type))
                                   : static_cast<double>(bound.bits());
  };
  return std::max(0.0, value(end) - value(start) + (loop.is_inclusive ? 1 : 0));
}

double in_all_rounds(double amount, const Stmt& stmt) {
  return ir::is_loop(stmt) ? std::min(amount * rounds_of(stmt), kMostCost) : amount;
}

Cost& Cost::operator+=(const Cost& other) {
  *this = times({alike + other.alike, mixed + other.mixed, loads + other.loads}, 1);
  return *this;
}

const Cost& Costs::of(const ir::Function& function) {
  const auto found = functions_.find(&function);
  return found != functions_.end() ? found->second : functions_.emplace(&function, of(function.body)).first->second;
}

Cost Costs::of(std::span<const Stmt> block) {
  Cost cost;
  for (const Stmt& stmt : block) cost += of(stmt);
  return cost;
}

Cost Costs::of(const Expr& expr) {
  Cost cost = operation_cost(expr);
  for (const Expr& operand : expr.operands) cost += of(operand);
  if (expr.op == Op::Call && !ir::is_only_for_cpu(*expr.function)) cost += of(*expr.function);
  return cost;
}

Cost Costs::of(const Stmt& stmt) {
  Cost cost;
  for (const Expr& operand : stmt.operands) cost += of(operand);
  switch (stmt.kind) {
    case StmtKind::Check: return cost += {1, 1};
    case StmtKind::If:
    case StmtKind::Switch:
    case StmtKind::Dispatch: return cost += of_branch(stmt);
    case StmtKind::Block: return of(stmt.body());
    case StmtKind::Loop:
    case StmtKind::For: return times(of(stmt.body()) += {kBranchCost, kBranchCost}, rounds_of(stmt));
    default: return cost;
  }
}

/// Any other branch than one on the variant is taken to go one way in the whole warp, and the costliest. But what
/// mixing adds to each of its arms adds up.
Cost Costs::of_branch(const Stmt& branch) {
  const bool is_on_variant = asks_variant(branch.operands[0]);
  Cost sum;
  Cost most;
  double taken = ir::is_exhaustive(branch) ? 0 : 1;
  for (const ir::Arm& arm : branch.arms) {
    if (!arm.body.empty() && arm.body[0].kind == StmtKind::Unreachable) continue;
    const Cost cost = of(arm.body);
    sum += cost;
    most = {std::max(most.alike, cost.alike), 0, std::max(most.loads, cost.loads)};
    ++taken;
  }
  if (!is_on_variant) return Cost{most.alike, most.alike + sum.mixed - sum.alike, most.loads} += {1, 1};
  if (branch.kind == StmtKind::Dispatch) --taken;
  taken = std::max(taken, 1.0);
  return {sum.alike / taken + kBranchCost * std::log2(taken + 1), sum.mixed + kBranchCost * taken, most.loads};
}

}  // namespace polyc::middle
