// Operators, casts, `?` and assignments.
#include <array>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/model/value.h"
#include "front/lower/body_lowerer.h"

namespace polyc::lower {
namespace {

Op operation_for(ast::BinaryOp op) {
  constexpr std::array kOperations = {
#define POLYC_BINARY_OP(name, ...) Op::name,
#include "front/syntax/binary_ops.def"
  };
  return kOperations.at(static_cast<std::size_t>(op));
}

/// Null unless the expression is the name of an enum's case that has no fields.
const CaseDef* unit_case(const NodeInfo& expr) {
  const auto* named = expr.as<Instance>();
  const CaseDef* of = named != nullptr ? named->def->as<CaseDef>() : nullptr;
  return of != nullptr && of->style == CaseDef::Style::Unit && is_enum(expr.type) ? of : nullptr;
}

bool is_safe_divisor(const Expr& divisor) {
  if (divisor.op != Op::Constant) return false;
  const bool is_minus_one = divisor.type->is_signed() && extend(divisor.bits(), divisor.type) == -1;
  return divisor.bits() != 0 && !is_minus_one;
}

std::optional<ir::CheckKind> overflow_check_for(Op op) {
  switch (op) {
    case Op::Add: return ir::CheckKind::Add;
    case Op::Sub: return ir::CheckKind::Sub;
    case Op::Mul: return ir::CheckKind::Mul;
    case Op::Shl:
    case Op::Shr: return ir::CheckKind::Shift;
    default: return std::nullopt;
  }
}

}  // namespace

Expr BodyLowerer::unary_value(const ast::Expr& expr, const ast::Unary& unary) {
  const Type type = info(expr).type;
  Expr argument = operand(term(*unary.operand));
  if (const auto* callee = info(expr).as<Instance>()) return Builder::call(*callee, type, {std::move(argument)});
  const bool negates = unary.op == ast::UnaryOp::Neg;
  if (negates && type->is_integer()) context_.lowered.operations.insert(expr.span);
  if (negates && type->is_integer() && context_.overflow_checks) {
    out_.check(site_of(expr), ir::CheckKind::Neg, {argument});
  }
  return ir::make(negates ? Op::Neg : Op::Not, type, {std::move(argument)});
}

Expr BodyLowerer::binary_value(const ast::Expr& expr, const ast::Binary& binary) {
  const auto* callee = info(expr).as<Instance>();
  const std::array sides{binary.left, binary.right};
  if (callee != nullptr && compares_cases(*callee, binary)) {
    std::vector<Expr> compared;
    std::vector<Expr> tags;
    for (const ast::Expr* side : sides) {
      const CaseDef* named = unit_case(info(*side));
      compared.push_back(named != nullptr ? path_value(*side) : place(term(*side), PlaceContext::Read));
      if (named != nullptr) compared.back().annotation = body_.annotation_of(*side);
      tags.push_back(named != nullptr ? context_.tag_of(*named) : out_.tag(site_of(*side), compared.back()));
    }
    ascribe_comparison(expr, *callee, std::move(compared));
    return ir::make(operation_for(binary.op), types_.boolean(), std::move(tags));
  }
  if (callee != nullptr && ast::is_comparison(binary.op)) {
    std::vector<Expr> references;
    for (const ast::Expr* side : sides) {
      // These borrows end with the comparison, so a constant needs no promotion.
      Expr taken = out_.reference(place(term(*side), PlaceContext::Read), false);
      references.push_back(out_.spill(site_of(*side).as(Role::Borrow), std::move(taken)));
    }
    return Builder::call(*callee, info(expr).type, std::move(references));
  }
  std::vector<Expr> values = operands(sides);
  if (callee != nullptr) return Builder::call(*callee, info(expr).type, std::move(values));
  return arithmetic(site_of(expr), binary.op, std::move(values[0]), std::move(values[1]));
}

// A derived `==` looks only at the tags if one side is a case with no fields.
bool BodyLowerer::compares_cases(const Instance& callee, const ast::Binary& binary) const {
  if (binary.op != ast::BinaryOp::Eq && binary.op != ast::BinaryOp::Ne) return false;
  const bool names_case = unit_case(info(*binary.left)) != nullptr || unit_case(info(*binary.right)) != nullptr;
  if (!names_case) return false;
  const TraitRef goal{&context_.items.lang_trait(Lang::PartialEq), callee.args};
  const auto found = context_.traits.find_impl(goal, context_.environment);
  return found && found->def->as<ImplDef>()->is_derived;
}

Expr BodyLowerer::arithmetic(Site site, ast::BinaryOp op, Expr left, Expr right) {
  const Op operation = operation_for(op);
  if (left.type->is_integer()) {
    context_.lowered.operations.insert(site.span);
    if ((operation == Op::Div || operation == Op::Rem) && !is_safe_divisor(right)) {
      out_.check(site, operation == Op::Div ? ir::CheckKind::Division : ir::CheckKind::Remainder, {left, right});
    }
    const auto overflow = overflow_check_for(operation);
    if (overflow && context_.overflow_checks) out_.check(site, *overflow, {left, right});
  }
  const Type type = ast::is_comparison(op) ? types_.boolean() : left.type;
  return at(site.span, ir::make(operation, type, {std::move(left), std::move(right)}));
}

Expr BodyLowerer::cast_value(const ast::Expr& expr, const ast::Cast& cast) {
  const Type type = info(expr).type;
  // This needs no layout, so that a discriminant can be computed from an earlier one.
  const ast::Expr& inner = ast::without_parens(*cast.operand);
  const Instance* named = inner.is<ast::PathExpr>() ? info(inner).as<Instance>() : nullptr;
  if (const auto* of = named != nullptr ? named->def->as<CaseDef>() : nullptr; of != nullptr && type->is_integer()) {
    return ir::constant(type, truncate(context_.items.discriminant_value(*of), type));
  }
  const Term source = term(*cast.operand);
  if (!type->is_scalar()) return ascribed_value(source, *cast.type);
  Expr scalar = operand(source);
  if (is_enum(source.type())) {
    if (!scalar.is_place()) scalar = out_.spill(source.site().as(Role::Adjusted), std::move(scalar));
    scalar = out_.tag(site_of(expr), std::move(scalar));
  }
  return ir::make(Op::Cast, type, {std::move(scalar)});
}

Expr BodyLowerer::try_value(const ast::Expr& expr, const ast::Try& attempt) {
  const Site site = site_of(expr).as(Role::Test);
  const Term source = term(*attempt.operand);
  const Expr tried = out_.spill(source.site(), value(source));
  const AdtDef& adt = *adt_of(tried.type);
  const bool is_option = &adt == &context_.items.lang_adt(Lang::Option);
  const CaseDef& failure = *adt.find_case(is_option ? "None" : "Err");
  const Type returned = function_.result_type();

  Expr has_failed = out_.compute(site, Op::Eq, out_.tag(site, tried), context_.tag_of(failure));
  out_.branch(site, std::move(has_failed), [&] {
    std::vector<Expr> fields;
    if (!is_option) {
      Expr error = out_.consume(out_.field(tried, 0, failure.number));
      const Type wanted = returned->args[1];
      if (error.type != wanted) {
        Instance from = context_.method(Lang::From, "from", {wanted, error.type});
        error = out_.operand(site, Builder::call(std::move(from), wanted, {std::move(error)}));
      }
      fields.push_back(std::move(error));
    }
    store(result(), site.as(Role::Result), ir::aggregate(returned, std::move(fields), failure.number));
    out_.emit(site, StmtKind::Return);
  });
  return out_.consume(out_.field(tried, 0, adt.find_case(is_option ? "Some" : "Ok")->number));
}

void BodyLowerer::lower_lazy(const Destination& destination, const ast::Expr& expr, const ast::Binary& binary) {
  const bool decisive = binary.op == ast::BinaryOp::Or;
  const Emit decided = [&] { store(destination, site_of(expr), out_.boolean(decisive)); };
  const Emit undecided = [&] { lower_full(destination, *binary.right); };
  out_.branch(site_of(expr), condition(*binary.left), decisive ? decided : undecided, decisive ? undecided : decided);
}

void BodyLowerer::lower_assign(const ast::Expr& expr, const ast::Assign& assign) {
  // The value comes first. A place that takes no statements is evaluated only by the assignment itself.
  if (is_inert(*assign.target)) {
    return lower_into({place(term(*assign.target), PlaceContext::Assign), expr.span}, term(*assign.value));
  }
  Expr assigned = fixed_operand(term(*assign.value));
  out_.assign(site_of(expr), place(term(*assign.target), PlaceContext::Assign), std::move(assigned));
}

void BodyLowerer::lower_compound_assign(const ast::Expr& expr, const ast::CompoundAssign& assign) {
  const Site site = site_of(expr);
  const Term target = term(*assign.target);
  const Term source = term(*assign.value);
  if (const auto* callee = info(expr).as<Instance>()) {
    Expr self = out_.operand(target.site().as(Role::Borrow), borrow(target, true, true));
    Expr argument = operand(source);
    out_.spill(site, Builder::call(*callee, types_.unit(), {std::move(self), std::move(argument)}));
    return;
  }
  Expr right = is_inert(*assign.target) ? operand(source) : fixed_operand(source);
  const Expr changed = place(target, PlaceContext::Assign);
  out_.assign(site, changed, arithmetic(site, assign.op, at(expr.span, changed), std::move(right)));
}

}  // namespace polyc::lower
