#include "back/emit/device/opacity.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "base/ir/arithmetic.h"
#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "base/model/value.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::Op;

constexpr std::int64_t kSmall = 256;

bool is_arithmetic(const Expr& expr) { return ir::is_arithmetic(expr.op) || expr.op == Op::Cast; }

/// The value of arithmetic on constants, such as `(1 << 16) - 1`.
std::optional<std::uint64_t> constant_value(const Expr& expr) {
  if (expr.op == Op::Constant) return expr.bits();
  const auto last = is_arithmetic(expr) ? constant_value(expr.operands.back()) : std::nullopt;
  if (!last) return std::nullopt;
  const Type type = expr.operands[0].type;
  if (expr.op == Op::Cast) return ir::apply_cast(type, expr.type, *last);
  if (expr.operands.size() == 1) return ir::apply_unary(expr.op, type, *last);
  const auto first = constant_value(expr.left());
  return first ? std::optional(ir::apply_binary(expr.op, type, *first, *last)) : std::nullopt;
}

std::optional<std::uint64_t> constant_operand(const Expr& expr, std::size_t side) {
  return side < expr.operands.size() ? constant_value(expr.operands[side]) : std::nullopt;
}

/// How many low bits of its first operand a shift or a division by a constant drops.
std::uint64_t bits_dropped(const Expr& expr) {
  if (expr.op == Op::Cast && expr.operand().type->is_integer()) return bits_dropped(expr.operand());
  const auto constant = constant_operand(expr, 1);
  if (expr.op == Op::Shr) return constant.value_or(0);
  return expr.op == Op::Div ? std::countr_zero(constant.value_or(1)) : 0;
}

/// How many low bits of an operand `expr` depends on, where a type or a constant says so.
std::optional<std::uint64_t> bits_kept(const Expr& expr, std::size_t side) {
  if (expr.op == Op::Cast && expr.type->is_integer()) return expr.type->bits();
  const auto constant = constant_operand(expr, 1 - side);
  if (constant && expr.op == Op::BitAnd) return std::bit_width(*constant);
  if (!constant || side != 0) return std::nullopt;
  if (expr.op == Op::Rem && std::has_single_bit(*constant)) return std::countr_zero(*constant);
  if (expr.op == Op::Shl) return expr.type->bits() - *constant;
  return std::nullopt;
}

/// Then the operand might be computed in 16 bits, by `neg.s16`.
bool keeps_low_half(const Expr& expr, std::size_t side) {
  const auto kept = bits_kept(expr, side);
  return kept == 16 || (kept && *kept + bits_dropped(expr.operands[side]) == 16);
}

/// Likewise: the optimiser widens a byte by shifts, and may move its negation between them.
bool widens_byte_to_half(const Expr& expr) {
  const Expr& operand = expr.operands[0];
  return expr.op == Op::Cast && expr.type->is_integer() && expr.type->bits() == 16 && operand.type->is_integer() &&
         operand.type->bits() == 8 && !constant_value(operand);
}

bool is_ordering(Op op) { return op == Op::Lt || op == Op::Le || op == Op::Gt || op == Op::Ge; }

/// The prelude computes with narrower integers in 32 bits, and hides what comes of it.
bool is_wide_variable(const Expr& expr) {
  return expr.type->is_integer() && expr.type->bits() >= 32 && !constant_value(expr);
}

/// Of two `u32`, as in a hash or a random generator. In a chain of them, nvcc would keep each factor in 64 bits, and
/// ptxas would then add the product of an upper half that is zero.
bool is_full_product(const Expr& expr) {
  return expr.op == Op::Mul && expr.type->is(TypeKind::U64) && std::ranges::all_of(expr.operands, [](const Expr& side) {
           if (side.op == Op::Constant) return side.bits() >> 16 != 0 && side.bits() >> 32 == 0;
           return side.op == Op::Cast && side.operand().type->is(TypeKind::U32);
         });
}

/// Whether `branch` is an assertion, or picks a loop's copy without checks.
bool chooses_no_value(const ir::Stmt& branch) {
  const Expr& condition = branch.condition();
  const ir::Block& then = branch.then_body();
  return (!then.empty() && then.back().kind == ir::StmtKind::Fault) || condition.is(ir::Intrinsic::whole_warp);
}

}  // namespace

Opacity::Opacity(const ir::Function& function, std::span<const ir::LocalUsage> usage)
    : is_chosen_(usage.size()), is_small_(usage.size()) {
  const auto is_fixed = [&](ir::LocalId id) {
    return usage[id].writes == 1 && !usage[id].is_borrowed && !ir::is_parameter(function, id);
  };
  for (ir::LocalId id = 0; id < usage.size(); ++id) is_chosen_[id] = !is_fixed(id);

  ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
    if (stmt.kind == ir::StmtKind::Return && !stmt.operands.empty()) note_choice(stmt.value());
    if (stmt.kind == ir::StmtKind::If && chooses_no_value(stmt)) note_test(stmt.condition());
    if (!ir::stores(stmt)) return;
    const Expr& target = stmt.target();
    if (target.op != Op::Local || !is_fixed(target.local_id())) {
      note_choice(stmt.operands[1]);
      return;
    }
    const auto values = std::span(stmt.operands).subspan(1);
    is_small_[target.local_id()] = std::ranges::all_of(values, [&](const Expr& value) { return is_small(value); });
  });
  ir::for_each_expr_in(function.body, [&](const Expr& expr) {
    if (is_full_product(expr)) factors_.insert({&expr.left(), &expr.right()});
    const bool passes_on = expr.op == Op::Select || expr.op == Op::Aggregate || expr.op == Op::Call ||
                           (expr.op == Op::Cast && expr.type->is_signed());
    if (!passes_on) return;
    for (const Expr& operand : expr.operands) note_choice(operand);
  });
}

void Opacity::note_choice(const Expr& value) {
  if (value.op == Op::Local) is_chosen_[value.local_id()] = true;
  if (is_arithmetic(value) && is_wide_variable(value))
    chosen_arithmetic_.emplace(ir::first_leaf(value).payload.hash(), &value);
}

void Opacity::note_test(const Expr& condition) {
  if (is_ordering(condition.op)) {
    tests_.insert(&condition);
  } else if (condition.op != Op::Select && condition.op != Op::Call) {
    for (const Expr& operand : condition.operands) {
      if (operand.type->is(TypeKind::Bool)) note_test(operand);
    }
  }
}

bool Opacity::may_be_chosen(const Expr& expr) const {
  if (expr.op == Op::Local) return is_chosen_[expr.local_id()];
  if (!is_arithmetic(expr)) return true;
  if (expr.op == Op::Cast && may_be_chosen(expr.operand())) return true;
  const auto [first, last] = chosen_arithmetic_.equal_range(ir::first_leaf(expr).payload.hash());
  return std::any_of(first, last, [&](const auto& chosen) { return ir::are_alike(expr, *chosen.second); });
}

bool Opacity::is_small(const Expr& expr) const {
  if (!expr.type->is_integer()) return false;
  if (expr.op == Op::Constant)
    return extend(expr.bits(), expr.type) > -kSmall && extend(expr.bits(), expr.type) < kSmall;
  if (expr.op == Op::Local) return is_small_[expr.local_id()];
  if (expr.op == Op::Cast) return is_small(expr.operand());
  // Only a constant may be added, so that no chain of sums grows large.
  return (expr.op == Op::Add || expr.op == Op::Sub) && is_small(expr.left()) && constant_operand(expr, 1) &&
         is_small(expr.right());
}

bool Opacity::may_become_abs(const Expr& expr, std::size_t side) const {
  const Expr& operand = expr.operands[side];
  const auto constant = constant_operand(expr, 1 - side);
  if (!constant || is_small(operand)) return false;
  const Type type = operand.type;
  const std::uint64_t sign = std::uint64_t{1} << (type->bits() - 1);
  if (expr.op == Op::Shr) return side == 0 && *constant == type->bits() - 1;
  if (expr.op == Op::BitAnd) return *constant == sign;
  const auto distance = type->is_signed() ? extend(*constant, type) : static_cast<std::int64_t>(*constant - sign);
  return is_ordering(expr.op) && distance >= -1 && distance <= 1 && may_be_chosen(operand);
}

bool Opacity::may_become_extreme(const Expr& expr) const {
  return is_ordering(expr.op) && expr.left().type->is_signed() &&
         std::ranges::all_of(expr.operands,
                             [&](const Expr& side) { return is_wide_variable(side) && may_be_chosen(side); });
}

bool Opacity::hides(const Expr& expr, std::size_t side) const {
  if (widens_byte_to_half(expr)) return true;
  return is_wide_variable(expr.operands[side]) && !tests_.contains(&expr) &&
         (factors_.contains(&expr) || keeps_low_half(expr, side) || may_become_abs(expr, side) ||
          (side == 0 && may_become_extreme(expr)));
}

bool needs_plain_choice(const Expr& expr) {
  return (expr.is(ir::Intrinsic::min) || expr.is(ir::Intrinsic::max)) && expr.type->is_signed() &&
         std::ranges::all_of(expr.operands, is_wide_variable);
}

}  // namespace polyc::emit
