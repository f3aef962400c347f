// Places, references, aggregates and calls.
#include "back/emit/device/expr_printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/ir/queries.h"
#include "base/model/foreign.h"
#include "base/support/internal_error.h"

namespace polyc::emit {
namespace {

using ir::Expr;
using ir::Op;

CppExpr literal(std::string text) {
  const Precedence precedence = text.starts_with('-') ? Precedence::Prefix : Precedence::Postfix;
  return {std::move(text), precedence};
}

bool is_pointer(Type type) { return type->is(TypeKind::Ref) && !type->is_slice_ref(); }

}  // namespace

CppExpr ExprPrinter::value(const Expr& expr, TypeCarried carried) const {
  if (expr.is_place()) return load(expr, carried);
  if (ir::is_comparison(expr.op)) return comparison(expr);
  switch (expr.op) {
    case Op::Constant: return literal(symbols_.constant(expr, carried));
    case Op::Zeroed: return zeroed(expr.type, carried);
    case Op::Ref: return reference(expr);
    case Op::Unsize: return unsize(expr);
    case Op::Length: return {slice_of(expr.operand()).within(Precedence::Postfix) + ".length"};
    case Op::Tag:
      if (!is_stored(expr.operand().type)) return zeroed(expr.type, carried);
      return {fmt::format("{}({})", types_.value_type(expr.type), selector(expr).text)};
    case Op::Aggregate: return aggregate(expr, carried);
    case Op::Repeat: return repeat(expr, carried);
    case Op::Cast: return cast(expr);
    case Op::Select: return choice(expr);
    case Op::Neg:
    case Op::Not: return unary(expr);
    case Op::Intrinsic: return intrinsic(expr);
    case Op::Call: return call(expr);
    default: return binary(expr);
  }
}

CppExpr ExprPrinter::place(const Expr& expr) const {
  switch (expr.op) {
    case Op::Local: return {around_.local_names[expr.local_id()]};
    case Op::Global: return {symbols_.global_name(*expr.global)};
    case Op::Deref: {
      const CppExpr pointer = value(expr.operand(), TypeCarried::Exact);
      return expr.type->is(TypeKind::Slice) ? pointer
                                            : CppExpr{'*' + pointer.within(Precedence::Prefix), Precedence::Prefix};
    }
    case Op::Field: {
      const Expr& record = expr.base();
      return member(record, types_.field_path(*record.type->record, expr.case_number(), expr.field()));
    }
    case Op::Index:
    case Op::Element: return element(expr);
    case Op::Subslice: return subslice(expr);
    default: internal_error("a value stands where a place must");
  }
}

CppExpr ExprPrinter::load(const Expr& expr, TypeCarried carried) const {
  const bool is_byte = expr.type->is(TypeKind::Bool) && (expr.op != Op::Local || around_.is_borrowed[expr.local_id()]);
  return is_byte && carried == TypeCarried::Exact ? CppExpr{fmt::format("bool({})", place(expr).text)} : place(expr);
}

CppExpr ExprPrinter::member(const Expr& record, std::string_view path) const {
  if (record.op != Op::Deref) return {fmt::format("{}.{}", place(record).within(Precedence::Postfix), path)};
  return {fmt::format("{}->{}", value(record.operand(), TypeCarried::Exact).within(Precedence::Postfix), path)};
}

CppExpr ExprPrinter::slice_of(const Expr& sequence) const {
  if (sequence.type->is(TypeKind::Slice)) return place(sequence);
  if (is_stored(sequence.type)) return member(sequence, "slice()");
  return {fmt::format("Slice<{}>{{nullptr, {}u}}", types_.storage_type(sequence.type->element()),
                      sequence.type->length()->number)};
}

CppExpr ExprPrinter::element(const Expr& expr) const {
  if (ir::is_lookup(expr)) {
    std::vector<std::string> entries;
    for (const Expr& entry : expr.base().operands) entries.push_back(value(entry, TypeCarried::Exact).text);
    return {fmt::format("pick<{}>({})", fmt::join(entries, ", "), value(expr.index()).text)};
  }
  const Expr& sequence = expr.base();
  const bool is_from_end = expr.is_from_end();
  if (is_from_end && sequence.type->is(TypeKind::Slice)) {
    return {fmt::format("from_end({}, {})", place(sequence).text, expr.position())};
  }
  const std::string index =
      expr.op == Op::Index
          ? value(expr.index()).text
          : std::to_string(is_from_end ? sequence.type->length()->number - expr.position() : expr.position());
  const CppExpr elements = is_stored(sequence.type) ? place(sequence) : slice_of(sequence);
  return {fmt::format("{}[{}]", elements.within(Precedence::Postfix), index)};
}

CppExpr ExprPrinter::subslice(const Expr& expr) const {
  const CppExpr whole = slice_of(expr.base());
  const std::string bounds = fmt::format("{}, {}", value(expr.start()).text, value(expr.end()).text);
  if (!is_stored(expr.type->element())) return {fmt::format("empty_range({}, {})", whole.text, bounds)};
  const std::string part = fmt::format("{}.range({})", whole.within(Precedence::Postfix), bounds);
  return {expr.type->is(TypeKind::Slice) ? part : fmt::format("as_array<{}>({})", expr.type->length()->number, part)};
}

/// It may be more mutable than its type, to which C++ converts it.
CppExpr ExprPrinter::reference(const Expr& expr) const {
  const Expr& target = expr.operand();
  if (target.op == Op::Deref) return value(target.operand(), TypeCarried::Exact);
  if (target.type->is(TypeKind::Slice)) return place(target);
  return {'&' + place(target).within(Precedence::Prefix), Precedence::Prefix};
}

CppExpr ExprPrinter::unsize(const Expr& expr) const {
  const Expr& pointer = expr.operand();
  if (pointer.op == Op::Ref) return slice_of(pointer.operand());
  return slice_of({.op = Op::Deref, .type = pointer.type->pointee(), .operands = {pointer}});
}

CppExpr ExprPrinter::zeroed(Type type, TypeCarried carried) const {
  if (type->is_scalar()) return {scalar_literal(0, type, carried)};
  if (!is_pointer(type)) return {(carried == TypeCarried::Initializer ? "" : types_.value_type(type)) + "{}"};
  return {carried == TypeCarried::Exact ? fmt::format("static_cast<{}>(nullptr)", types_.value_type(type)) : "nullptr"};
}

CppExpr ExprPrinter::aggregate(const Expr& expr, TypeCarried carried) const {
  std::vector<std::string> parts;
  for (const Expr& operand : expr.operands) {
    if (is_stored(operand.type)) parts.push_back(value(operand).text);
  }
  return {types_.construct(expr.type, expr.case_number(), parts, carried)};
}

CppExpr ExprPrinter::repeat(const Expr& expr, TypeCarried carried) const {
  const Expr& element = expr.operand();
  if (element.op == Op::Constant && element.type->is_scalar() && element.bits() == 0) return zeroed(expr.type, carried);
  return {fmt::format("filled<{}, {}>({})", types_.storage_type(element.type), expr.type->length()->number,
                      value(element).text)};
}

CppExpr ExprPrinter::choice(const Expr& expr) const {
  const Expr& then = expr.if_true();
  const Expr& otherwise = expr.if_false();
  // One side that is at least as wide as `int` gives its type to a literal on the other.
  const bool is_wide = expr.type->is_integer() && expr.type->bits() >= 32;
  const bool is_then_loose = is_wide && otherwise.op != Op::Constant;
  const auto side = [&](const Expr& operand, bool is_loose) {
    return value(operand, is_loose ? TypeCarried::Convertible : TypeCarried::Exact);
  };
  return {
      fmt::format("{} ? {} : {}", value(expr.condition()).within(Precedence::Or),
                  side(then, is_then_loose).within(Precedence::Or), side(otherwise, is_wide && !is_then_loose).text),
      Precedence::Choice};
}

CppExpr ExprPrinter::call(const Expr& expr) const {
  const Callee& callee = symbols_.callee(*expr.function);
  std::vector<std::string> arguments;
  if (callee.takes_context) {
    const Span span = expr.span.end != 0 ? expr.span : around_.span;
    const bool has_no_lines = is_library(*expr.function) || as_foreign(expr.function->source.def) != nullptr;
    arguments.push_back(has_no_lines ? symbols_.context_at(around_.context, span) : around_.context);
  }
  for (std::size_t i = 0; i < expr.operands.size(); ++i) {
    if (callee.is_passed[i]) arguments.push_back(value(expr.operands[i]).text);
  }
  if (!expr.is_bound()) return {fmt::format("{}({})", callee.instance(), fmt::join(arguments, ", "))};
  arguments.emplace_back("passed_on...");
  return {fmt::format("[&](auto... passed_on) {{ return {}({}); }}", callee.instance(), fmt::join(arguments, ", "))};
}

CppExpr ExprPrinter::selector(const Expr& selector) const {
  if (selector.op != Op::Tag || !is_stored(selector.operand().type)) return value(selector, TypeCarried::Exact);
  const Expr& holder = selector.operand();
  return types_.names_of(*holder.type->record).is_plain_enum ? place(holder) : member(holder, "tag");
}

CppExpr ExprPrinter::case_value(const Expr& compared, const Expr& constant) const {
  if (compared.op != Op::Tag || !is_stored(compared.operand().type)) return value(constant);
  return {types_.tag_constant(*compared.operand().type->record, constant.bits())};
}

}  // namespace polyc::emit
