// The three ways to lower an expression for its value: into a destination, as a right side, and as an operand.
#include <algorithm>
#include <memory>
#include <utility>

#include "base/ir/build.h"
#include "base/support/internal_error.h"
#include "front/lower/body_lowerer.h"

namespace polyc::lower {
namespace {

using Step = Adjustment::Kind;

template <typename... Forms>
bool is_one_of(const ast::Expr& expr) {
  return (expr.is<Forms>() || ...);
}

bool has_no_value(Type type) { return type->is_unit() || type->is(TypeKind::Never); }

/// `&*r` or `&mut *r`, with the type of `r`.
bool is_plain_reborrow(Term source) {
  return (source.ends_in(Step::Borrow) || source.ends_in(Step::TwoPhaseBorrow)) &&
         source.inner().ends_in(Step::Deref) && source.inner().inner().type() == source.type();
}

}  // namespace

void BodyLowerer::lower_into(const Destination& destination, Term source) {
  source = simplified(source);
  if (source.ends_in(Step::Never)) {
    lower_into({}, source.inner());
    out_.emit(source.site(), StmtKind::Unreachable);
  } else if (!needs_destination(source)) {
    store(destination, source.site(), value(source));
  } else if (!has_no_value(source.type())) {
    lower_control(destination, *source.expr);
    // In Rust the value arrives only now, so it can't refer to a variable of the blocks that it has left.
    const std::optional<Expr>& place = destination.place;
    if (place && !place->type->is_simple() && !(place->op == Op::Local && place->local_id() == 0)) {
      out_.emit(source.site(), StmtKind::Inspect, {*place});
    }
  } else {
    lower_control({}, *source.expr);
    if (source.type()->is(TypeKind::Never)) out_.emit(source.site(), StmtKind::Unreachable);
    store(destination, source.site(), out_.unit());
  }
}

void BodyLowerer::lower_full(const Destination& destination, const ast::Expr& expr) {
  out_.scope(site_of(expr), Builder::ScopeKind::Temporaries, [&] { lower_into(destination, term(expr)); });
}

void BodyLowerer::store(const Destination& destination, Site site, Expr value) {
  if (destination.place) {
    site.span = destination.assignment.value_or(site.span);
    out_.assign(site, *destination.place, std::move(value));
  } else if (value.op != Op::Constant && (value.op != Op::Zeroed || value.type->is(TypeKind::FnItem))) {
    out_.spill(site, std::move(value));
  }
}

// Drops parentheses, and the reborrow of a reference that nothing else can use.
Term BodyLowerer::simplified(Term source) const {
  if (is_plain_reborrow(source) && !is_place(source.inner().inner())) source = source.inner().inner();
  const auto* paren = source.expr->as<ast::Paren>();
  return source.steps == 0 && paren != nullptr ? simplified(term(*paren->inner)) : source;
}

bool BodyLowerer::needs_destination(Term source) const {
  if (source.steps != 0) return source.ends_in(Step::Never);
  const ast::Expr& expr = *source.expr;
  if (const auto* binary = expr.as<ast::Binary>()) return ast::is_lazy(binary->op);
  if (source.info->as<VariantChoice>() != nullptr || body_.poly_calls.contains(expr.id)) return true;
  if (expr.is<ast::MethodCall>()) return source.info->as<Instance>() == nullptr;
  return is_one_of<ast::Block, ast::If, ast::Match, ast::Polymatch, ast::Loop, ast::While, ast::For, ast::Break,
                   ast::Continue, ast::Return, ast::Assign, ast::CompoundAssign, ast::Assert, ast::Panic, ast::Print>(
      expr);
}

Expr BodyLowerer::value(Term source) {
  source = simplified(source);
  if (needs_destination(source)) {
    if (has_no_value(source.type()) || source.ends_in(Step::Never)) {
      lower_into({}, source);
      return ir::make(Op::Zeroed, source.type());
    }
    Expr held = out_.temporary(source.site(), source.type());
    lower_into({held}, source);
    return out_.consume(std::move(held));
  }
  if (is_place(source)) return out_.consume(place(source, PlaceContext::Read));
  Expr made = source.steps == 0 ? plain_value(*source.expr) : adjusted_value(source);
  if (const Annotation* written = source.steps == 0 ? body_.annotation_of(*source.expr) : nullptr) {
    made.annotation = written;
  }
  return at(source.expr->span, std::move(made));
}

Expr BodyLowerer::adjusted_value(Term source) {
  const Term inner = source.inner();
  if (source.ends_in(Step::Unsize)) return ir::make(Op::Unsize, source.type(), {operand(inner)});
  if (source.ends_in(Step::Widen)) return ir::make(Op::Convert, source.type(), {operand(inner)});
  return borrow(inner, source.type()->is_mutable, source.ends_in(Step::TwoPhaseBorrow));
}

Expr BodyLowerer::plain_value(const ast::Expr& expr) {
  const Type type = info(expr).type;
  if (const auto* literal = info(expr).as<LiteralBits>()) return ir::constant(type, literal->bits);
  if (const auto* literal = expr.as<ast::BoolLiteral>()) return out_.boolean(literal->value);
  if (const auto* literal = expr.as<ast::StringLiteral>()) return out_.text(literal->text);
  if (expr.is<ast::PathExpr>()) return path_value(expr);
  if (const auto* unary = expr.as<ast::Unary>()) return unary_value(expr, *unary);
  if (const auto* binary = expr.as<ast::Binary>()) return binary_value(expr, *binary);
  if (const auto* taken = expr.as<ast::Borrow>()) return borrow(term(*taken->operand), taken->is_mutable);
  if (const auto* cast = expr.as<ast::Cast>()) return cast_value(expr, *cast);
  if (is_one_of<ast::Call, ast::MethodCall>(expr)) return call_value(expr);
  if (const auto* attempt = expr.as<ast::Try>()) return try_value(expr, *attempt);
  if (const auto* tuple = expr.as<ast::Tuple>()) {
    return tuple->elements.empty() ? out_.unit() : ir::aggregate(type, operands(tuple->elements));
  }
  if (const auto* array = expr.as<ast::Array>()) return ir::aggregate(type, operands(array->elements));
  if (const auto* repeat = expr.as<ast::Repeat>()) return ir::make(Op::Repeat, type, {operand(term(*repeat->element))});
  if (const auto* literal = expr.as<ast::StructLiteral>()) return struct_value(expr, *literal);
  if (const auto* range = expr.as<ast::Range>()) return range_value(expr, *range);
  if (expr.is<ast::Closure>()) return closure_value(expr);
  internal_error("an expression that has no value reached lowering");
}

Expr BodyLowerer::path_value(const ast::Expr& expr) {
  const Type type = info(expr).type;
  Expr made = at(expr.span, ir::make(Op::Item, type));
  if (const auto* generic = info(expr).as<ConstArgUse>()) {
    made.op = Op::ConstArg;
    made.instance = std::make_shared<const Instance>(Instance{.args = {generic->arg}});
    return made;
  }
  const Instance& named = *info(expr).as<Instance>();
  if (named.def->kind == DefKind::Const) {
    made.instance = std::make_shared<const Instance>(named);
    return made;
  }
  if (type->is(TypeKind::FnItem)) return ir::make(Op::Zeroed, type);
  return ir::aggregate(type, {}, named.def->as<CaseDef>()->number);
}

Expr BodyLowerer::struct_value(const ast::Expr& expr, const ast::StructLiteral& literal) {
  const auto& of = *info(expr).as<Instance>()->def->as<CaseDef>();
  std::vector<const ast::Expr*> values;
  std::vector<std::size_t> positions;
  for (const ast::FieldInit& field : literal.fields) {
    values.push_back(field.value);
    positions.push_back(std::ranges::find(of.fields, field.name.text, &FieldDef::name) - of.fields.begin());
  }
  // The aggregate reads its operands in the order of declaration.
  std::vector<Expr> written = operands(values, literal.base != nullptr || !std::ranges::is_sorted(positions));
  std::vector<Expr> fields(of.fields.size());
  for (std::size_t i = 0; i < written.size(); ++i) fields[positions[i]] = std::move(written[i]);
  if (literal.base != nullptr) {
    const Expr base = place(term(*literal.base), PlaceContext::Read);
    for (std::uint32_t i = 0; i < fields.size(); ++i) {
      if (fields[i].type == nullptr) fields[i] = out_.consume(at(expr.span, out_.field(base, i)));
    }
  }
  return ir::aggregate(info(expr).type, std::move(fields), of.number);
}

Expr BodyLowerer::range_value(const ast::Expr& expr, const ast::Range& range) {
  std::vector<const ast::Expr*> ends{range.low, range.high};
  std::erase(ends, nullptr);
  std::vector<Expr> fields = operands(ends);
  const bool can_be_exhausted = range.is_inclusive && range.low != nullptr;
  if (can_be_exhausted) fields.push_back(out_.boolean(false));
  return ir::aggregate(info(expr).type, std::move(fields));
}

Expr BodyLowerer::operand(Term source) { return out_.operand(source.site(), value(source)); }

Expr BodyLowerer::fixed_operand(Term source) { return fix(source.site(), operand(source)); }

Expr BodyLowerer::fix(Site site, Expr operand) {
  return is_fixed(operand) ? std::move(operand) : out_.consume(out_.spill(site, std::move(operand)));
}

// A part of a local is never fixed: to read it late would keep the borrows in the other parts alive.
bool BodyLowerer::is_fixed(const Expr& operand) {
  const bool is_move = operand.op == Op::Move;
  const Expr& read = is_move ? operand.operand() : operand;
  if (!read.is_place()) return true;
  if (read.op != Op::Local || is_outer_variable(read)) return false;
  const ir::Local& local = out_.local(read);
  return local.name.empty() || (!is_move && !local.is_mutable && !late_locals_.contains(read.local_id()));
}

std::vector<Expr> BodyLowerer::operands(Exprs exprs, bool are_followed) {
  std::size_t inert_from = exprs.size();
  while (inert_from > 0 && is_inert(*exprs[inert_from - 1])) --inert_from;
  std::vector<Expr> lowered;
  lowered.reserve(exprs.size());
  for (const ast::Expr* expr : exprs) {
    const bool may_change = are_followed || lowered.size() + 1 < inert_from;
    lowered.push_back(may_change ? fixed_operand(term(*expr)) : operand(term(*expr)));
  }
  return lowered;
}

bool BodyLowerer::is_inert(const ast::Expr& expr) const {
  Term source = term(expr);
  if (is_plain_reborrow(source) && is_shared_ref(source.type())) source = source.inner();
  while (source.ends_in(Step::Deref)) source = source.inner();
  if (source.steps != 0) return false;
  if (source.info->as<LiteralBits>() != nullptr) return true;
  if (const auto* paren = expr.as<ast::Paren>()) return is_inert(*paren->inner);
  if (const auto* field = expr.as<ast::Field>()) return is_inert(*field->base);
  if (const auto* unary = expr.as<ast::Unary>()) return unary->op == ast::UnaryOp::Deref && is_inert(*unary->operand);
  return is_one_of<ast::BoolLiteral, ast::StringLiteral, ast::PathExpr>(expr);
}

}  // namespace polyc::lower
