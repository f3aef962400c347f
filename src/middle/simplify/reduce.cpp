#include "middle/simplify/reduce.h"

#include <optional>

#include "base/ir/build.h"
#include "base/ir/logic.h"
#include "base/ir/module.h"
#include "base/ir/queries.h"
#include "base/ir/rewrite.h"
#include "base/model/record.h"
#include "base/model/value.h"

namespace polyc::middle {
namespace {

using ir::Expr;
using ir::Op;

bool holds(Op comparison, std::strong_ordering order) {
  switch (comparison) {
    case Op::Eq: return std::is_eq(order);
    case Op::Ne: return std::is_neq(order);
    case Op::Lt: return std::is_lt(order);
    case Op::Le: return std::is_lteq(order);
    case Op::Gt: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

bool is_literal(const Expr& expr) { return expr.op == Op::Constant && expr.text.empty(); }

std::optional<Expr> reduce_comparison(const Expr& expr) {
  const Expr& left = expr.left();
  const Expr& right = expr.right();
  if (left.op != Op::Constant || right.op != Op::Constant || left.type->is_float()) return std::nullopt;
  const auto order = left.type->is(TypeKind::Variant) ? left.text <=> right.text : compare_constants(left, right);
  return ir::constant(expr.type, holds(expr.op, order) ? 1 : 0);
}

std::optional<Expr> reduce_cast(Expr& cast) {
  Expr& operand = cast.operand();
  if (operand.type == cast.type) return std::move(operand);
  if (!is_literal(operand) || !operand.type->is_integer() || !cast.type->is_integer()) return std::nullopt;
  return ir::constant(cast.type, truncate(static_cast<std::uint64_t>(extend(operand.bits(), operand.type)), cast.type));
}

/// The library's ranges count from their start, which is mostly zero.
std::optional<Expr> reduce_offset(Expr& sum) {
  const auto is_zero = [](const Expr& term) { return is_literal(term) && term.type->is_integer() && term.bits() == 0; };
  if (is_zero(sum.right())) return std::move(sum.left());
  if (sum.op == Op::Add && is_zero(sum.left())) return std::move(sum.right());
  return std::nullopt;
}

/// `(*unsize(r))[i]` is `(*r)[i]`, whose length is known.
bool see_through_unsize(Expr& sequence) {
  if (sequence.op != Op::Deref || sequence.operand().op != Op::Unsize) return false;
  replace(sequence, ir::deref(std::move(sequence.operand().operand())));
  return true;
}

std::optional<Expr> reduced(Expr& expr) {
  if (expr.operands.empty()) return std::nullopt;
  if (ir::is_comparison(expr.op)) return reduce_comparison(expr);
  Expr& first = expr.operands[0];
  switch (expr.op) {
    case Op::Deref:
      if (first.op != Op::Ref) break;
      return std::move(first.operand());
    case Op::Ref:
      if (first.op != Op::Deref || first.operand().type != expr.type) break;
      return std::move(first.operand());
    case Op::Length:
      if (!first.type->is(TypeKind::Array) || ir::has_call(first)) break;
      return ir::constant(expr.type, first.type->length()->number);
    case Op::Tag:
      if (first.op != Op::Global) break;
      return ir::constant(expr.type, first.type->record->cases[first.global->value.bits].tag);
    case Op::Not:
      if (!expr.type->is(TypeKind::Bool) || !ir::has_plain_opposite(first)) break;
      return negated(std::move(first));
    case Op::Add:
    case Op::Sub: return reduce_offset(expr);
    case Op::Cast: return reduce_cast(expr);
    default: break;
  }
  return std::nullopt;
}

}  // namespace

bool reduce(Expr& expr) {
  const bool takes_sequence = ir::picks_elements(expr.op) || expr.op == Op::Length;
  const bool changed = takes_sequence && see_through_unsize(expr.operands[0]);
  std::optional<Expr> plainer = reduced(expr);
  if (!plainer) return changed;
  expr = std::move(*plainer);
  return true;
}

std::strong_ordering compare_constants(const Expr& left, const Expr& right) {
  if (left.type->is_signed()) return extend(left.bits(), left.type) <=> extend(right.bits(), right.type);
  return left.bits() <=> right.bits();
}

}  // namespace polyc::middle
