// Operators, casts and intrinsics. An operation is a C++ operator where that means what Rust's does, and otherwise a
// function of the prelude.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "back/emit/device/expr_printer.h"
#include "base/ir/queries.h"
#include "base/model/scalars.h"
#include "base/model/value.h"
#include "base/support/internal_error.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::Op;

Precedence binding_of(Op op) {
  if (ir::is_shift(op)) return Precedence::Shift;
  if (ir::is_comparison(op)) return Precedence::Comparison;
  switch (op) {
    case Op::Add:
    case Op::Sub: return Precedence::Sum;
    case Op::Mul:
    case Op::Div:
    case Op::Rem: return Precedence::Product;
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor: return Precedence::Bits;
    case Op::And: return Precedence::And;
    case Op::Or: return Precedence::Or;
    default: internal_error("an operation has no C++ form");
  }
}

/// C++ computes with these in `int`.
bool is_promoted(Type type) { return type->is_scalar() && !type->is_float() && type->bits() < 32; }
bool wraps_by_itself(Type type) { return type->is_unsigned() && !is_promoted(type); }

/// The exponent of a constant `f32` or `f64` that is a power of two, or the negation of one.
std::optional<int> power_of_two(const Expr& expr) {
  if (expr.op != Op::Constant || !expr.type->is_float() || expr.type->is_half()) return std::nullopt;
  int exponent = 0;
  const double fraction = std::frexp(float_from_bits(expr.bits(), expr.type), &exponent);
  return std::abs(fraction) == 0.5 ? std::optional(exponent) : std::nullopt;
}

/// nvcc doesn't see that `fdiv` by a power of two is a product.
bool has_exact_reciprocal(const Expr& divisor) {
  constexpr int kSafeExponent = 120;
  const std::optional<int> exponent = power_of_two(divisor);
  return exponent && std::abs(*exponent) < kSafeExponent;
}

/// Whether no compiler can make a product of `quotient`, whatever else it finds to be constant. A plain `/` is then
/// safe, which nvcc folds, and which is quicker than `fdiv` for a reciprocal.
bool stays_quotient(const Expr& quotient) {
  if (quotient.type->is_half() || power_of_two(quotient.right())) return false;
  return quotient.left().op == Op::Constant || quotient.right().op == Op::Constant;
}

/// The prelude's quicker function for a quotient that stays one, if it has one for this divisor.
std::string_view quotient_by_constant(const Expr& quotient) {
  if (quotient.left().op == Op::Constant) return "";
  const double divisor = float_from_bits(quotient.right().bits(), quotient.type);
  if (quotient.type->is(TypeKind::F32)) return divisor < 0x1p20 && std::fmod(divisor, 2) == 1 ? "over_odd" : "";
  return std::abs(divisor) > 0x1p-100 && std::abs(divisor) < 0x1p100 ? "over_constant" : "";
}

/// The function that does a binary operation, or nothing where the operator will do.
std::string_view function_for(const Expr& expr) {
  const Type type = expr.type;
  if (type->is_float()) {
    if (expr.is_approximate()) return "fast_div";
    if (expr.op == Op::Div) return stays_quotient(expr) ? quotient_by_constant(expr) : "fdiv";
    if (expr.op == Op::Mul) return "fmul";
    return expr.op == Op::Rem ? "fmod" : "";
  }
  if (ir::is_shift(expr.op)) {
    const Expr& amount = expr.right();
    const bool is_in_range = amount.op == Op::Constant && amount.bits() < type->bits();
    if (expr.op == Op::Shr) return is_in_range ? "" : "shr";
    return is_in_range && wraps_by_itself(type) ? "" : "shl";
  }
  if (wraps_by_itself(type)) return "";
  switch (expr.op) {
    case Op::Add: return "wrap_add";
    case Op::Sub: return "wrap_sub";
    case Op::Mul: return "wrap_mul";
    default: return "";
  }
}

/// The loosest operand that needs no parentheses, for a reader as well as for C++.
Precedence loosest_operand(const Expr& expr, std::size_t side) {
  const Precedence precedence = binding_of(expr.op);
  const bool continues_chain = expr.operands[side].op == expr.op;
  switch (precedence) {
    case Precedence::Product: return side == 0 ? precedence : Precedence::Prefix;
    case Precedence::Sum: return side == 0 ? precedence : Precedence::Product;
    case Precedence::Comparison: return Precedence::Sum;
    case Precedence::Bits: return continues_chain && side == 0 ? precedence : Precedence::Prefix;
    case Precedence::And:
    case Precedence::Or: return continues_chain ? precedence : Precedence::Comparison;
    default: return Precedence::Prefix;
  }
}

CppExpr joined(const Expr& expr, const CppExpr& left, const CppExpr& right) {
  const Precedence precedence = binding_of(expr.op);
  // `!a == b` is easily misread.
  const bool is_misleading = expr.left().op == Op::Not && precedence <= Precedence::Bits && left.text[0] == '!';
  return {fmt::format("{} {} {}", left.within(is_misleading ? Precedence::Postfix : loosest_operand(expr, 0)),
                      ir::info_of(expr.op).symbol, right.within(loosest_operand(expr, 1))),
          precedence};
}

/// `i32(f(u64(a[i])))` also reads as declaring a function, so a cast with another inside it is written out.
CppExpr converted(Type type, const CppExpr& code) {
  const auto has_cast_to = [&](std::string_view name) {
    return code.text.find(fmt::format("{}(", name)) != std::string::npos;
  };
  if (std::ranges::any_of(kScalars, has_cast_to, &TypeKindInfo::name) || has_cast_to("Index")) {
    return {fmt::format("static_cast<{}>({})", to_string(type), code.text)};
  }
  return {fmt::format("{}({})", to_string(type), code.text)};
}

/// The prelude's function for a float's `-` or `abs` that keeps a NaN's bits; nothing for any other operation.
std::string_view sign_function_for(const Expr& expr) {
  if (!expr.type->is_float() || expr.type->is_half()) return "";
  if (expr.is(ir::Intrinsic::abs)) return "clear_sign";
  return expr.op == Op::Neg ? "flip_sign" : "";
}

/// Whether the prelude spends an instruction to keep the result of `expr` from being fused with a sum.
bool is_fenced(const Expr& expr) {
  return expr.op == Op::Intrinsic && ir::info_of(expr.intrinsic()).is_routine && !expr.is_approximate() &&
         !expr.type->is_half();
}

constexpr std::string_view kUnfenced = "unfenced::";

/// `code` is that of `expr`, whose value no sum can take.
CppExpr unfenced(const Expr& expr, CppExpr code) {
  if (is_fenced(expr)) code.text.insert(0, kUnfenced);
  return code;
}

}  // namespace

std::string ExprPrinter::arguments(std::span<const Expr> operands) const {
  std::vector<std::string> texts;
  for (const Expr& operand : operands) {
    texts.push_back(value(operand, texts.empty() ? TypeCarried::Exact : TypeCarried::Convertible).text);
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

CppExpr ExprPrinter::operand_of(const Expr& expr, std::size_t side, TypeCarried carried) const {
  if (!opacity_.hides(expr, side)) return value(expr.operands[side], carried);
  return {fmt::format("opaque({})", value(expr.operands[side], TypeCarried::Exact).text)};
}

CppExpr ExprPrinter::product(std::string_view function, std::span<const Expr> operands) const {
  std::vector<std::string> texts;
  for (const Expr& operand : operands) {
    texts.push_back(
        unfenced(operand, value(operand, texts.empty() ? TypeCarried::Exact : TypeCarried::Convertible)).text);
  }
  const bool has_routine = std::ranges::any_of(operands, is_fenced);
  return {fmt::format("{}{}({})", has_routine ? kUnfenced : "", function, fmt::join(texts, ", "))};
}

CppExpr ExprPrinter::binary(const Expr& expr) const {
  if (expr.op == Op::Div && has_exact_reciprocal(expr.right())) {
    return {fmt::format("fmul({}, 1 / {})", value(expr.left()).text, value(expr.right()).text)};
  }
  if (function_for(expr) == "fmul") return product("fmul", expr.operands);
  if (const std::string_view function = function_for(expr); !function.empty()) {
    return {
        fmt::format("{}({}, {})", function, operand_of(expr, 0, TypeCarried::Exact).text, value(expr.right()).text)};
  }
  const Expr& left = expr.left();
  const Expr& right = expr.right();
  if (expr.op == Op::And || expr.op == Op::Or) return joined(expr, value(left), value(right));
  const bool gives_type = ir::is_shift(expr.op) || right.op == Op::Constant || right.op == Op::Zeroed;
  const CppExpr first = operand_of(expr, 0, gives_type ? TypeCarried::Exact : TypeCarried::Convertible);
  const CppExpr second = operand_of(expr, 1);
  if (expr.op == Op::Div && expr.type->is_float()) return joined(expr, unfenced(left, first), unfenced(right, second));
  const CppExpr result = joined(expr, first, second);
  return is_promoted(expr.type) ? converted(expr.type, result) : result;
}

CppExpr ExprPrinter::comparison(const Expr& expr, bool ends_loop) const {
  const Expr& left = expr.left();
  const Expr& right = expr.right();
  if (left.op == Op::Tag && right.op == Op::Constant) return joined(expr, selector(left), case_value(left, right));
  if (left.op == Op::Tag && right.op == Op::Tag && left.operand().type == right.operand().type) {
    return joined(expr, selector(left), selector(right));
  }
  const TypeCarried carried = left.type->is(TypeKind::Bool) ? TypeCarried::Exact : TypeCarried::Convertible;
  const TypeCarried left_typing = right.op == Op::Constant ? TypeCarried::Exact : carried;
  if (ends_loop) return joined(expr, value(left, left_typing), value(right, carried));
  return joined(expr, operand_of(expr, 0, left_typing), operand_of(expr, 1, carried));
}

CppExpr ExprPrinter::loop_condition(const Expr& expr) const {
  return ir::is_comparison(expr.op) ? comparison(expr, true) : value(expr);
}

std::optional<CppExpr> ExprPrinter::exact_sign_change(const Expr& expr, bool is_stored) const {
  const std::string_view function = sign_function_for(expr);
  if (function.empty() || !(is_stored || symbols_.tells_nans_apart())) return std::nullopt;
  return CppExpr{fmt::format("{}({})", function, arguments(expr.operands))};
}

CppExpr ExprPrinter::unary(const Expr& expr) const {
  if (const auto exact = exact_sign_change(expr, false)) return *exact;
  const Type type = expr.type;
  if (expr.op == Op::Neg && type->is_integer()) return {fmt::format("wrap_neg({})", arguments(expr.operands))};
  if (type->is(TypeKind::Bool)) return {'!' + value(expr.operand()).within(Precedence::Prefix), Precedence::Prefix};
  const CppExpr operand = value(expr.operand(), TypeCarried::Exact);
  if (expr.op == Op::Neg) {
    return {'-' + operand.within(operand.text[0] == '-' ? Precedence::Postfix : Precedence::Prefix),
            Precedence::Prefix};
  }
  const CppExpr result = {'~' + operand.within(Precedence::Prefix), Precedence::Prefix};
  return is_promoted(type) ? converted(type, result) : result;
}

CppExpr ExprPrinter::cast(const Expr& expr) const {
  const Type from = expr.operand().type;
  const Type to = expr.type;
  CppExpr operand = operand_of(expr, 0, TypeCarried::Exact);
  if (from->is_half()) operand = {fmt::format("widen({})", operand.text)};
  if (to->is_half()) return {fmt::format("narrow<{}>({})", to_string(to), operand.text)};
  if (from->is_float() && to->is_integer()) return {fmt::format("saturate<{}>({})", to_string(to), operand.text)};
  return from->is_half() && to->is(TypeKind::F32) ? operand : converted(to, operand);
}

CppExpr ExprPrinter::intrinsic(const Expr& expr) const {
  if (const auto exact = exact_sign_change(expr, false)) return *exact;
  const ir::Intrinsic which = expr.intrinsic();
  const std::string_view name = ir::name_of(which);
  if (which == ir::Intrinsic::has_faulted) return {"has_faulted(cx)"};
  // Or else nvcc computes all that follows from a clamped index in 64 bits again.
  if (which == ir::Intrinsic::in_slice && expr.operands[0].op == Op::Select) {
    return {fmt::format("opaque({})", arguments(expr.operands))};
  }
  if (which == ir::Intrinsic::mul_add) return product(name, expr.operands);
  if (needs_plain_choice(expr)) {
    return {fmt::format("{}({})", which == ir::Intrinsic::min ? "lesser" : "greater", arguments(expr.operands))};
  }
  if (which == ir::Intrinsic::bit_cast) {
    return {fmt::format("bit_cast<{}>({})", to_string(expr.type), arguments(expr.operands))};
  }
  if (const std::size_t constants = ir::info_of(which).template_operands; constants != 0) {
    const std::span operands(expr.operands);
    return {
        fmt::format("{}<{}>({})", name, arguments(operands.first(constants)), arguments(operands.subspan(constants)))};
  }
  if (!ir::is_atomic(which) || expr.operands.empty()) {
    return {fmt::format("{}{}({})", expr.is_approximate() ? "fast_" : "", name, arguments(expr.operands))};
  }
  const Expr& pointer = expr.operands[0];
  const Type atomic = pointer.type->pointee();
  const Expr target = pointer.op == Op::Ref ? pointer.operand() : Expr{Op::Deref, atomic, {pointer}};
  std::string text = fmt::format("{}(&{}", name, member(target, types_.field_path(*atomic->record, 0, 0)).text);
  for (const Expr& operand : std::span(expr.operands).subspan(1)) text += ", " + value(operand).text;
  return {text + ')'};
}

std::string ExprPrinter::assignment(const Expr& target, const Expr& source) const {
  const bool has_compound_form = ir::is_binary_arithmetic(source.op) && function_for(source).empty() &&
                                 !is_promoted(source.type) && !source.type->is_half() && !opacity_.hides(source, 0);
  if (has_compound_form && ir::are_alike(target, source.left()) && !ir::has_call(target)) {
    return fmt::format("{} {}= {}", place(target).text, ir::info_of(source.op).symbol, value(source.right()).text);
  }
  const auto exact = exact_sign_change(source, !ir::owner_of(target));
  return fmt::format("{} = {}", place(target).text, (exact ? *exact : value(source)).text);
}

}  // namespace polyc::emit
