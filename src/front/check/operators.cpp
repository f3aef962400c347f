
#include "front/check/body_checker.h"

#include "base/support/internal_error.h"

namespace polyc::check {
namespace {

using ast::BinaryOp;

struct OperatorTrait {
  Lang trait;
  std::string_view method;
  Lang assign_trait = Lang::Copy;
};

OperatorTrait trait_for(BinaryOp op) {
  switch (op) {
    case BinaryOp::Add: return {Lang::Add, "add", Lang::AddAssign};
    case BinaryOp::Sub: return {Lang::Sub, "sub", Lang::SubAssign};
    case BinaryOp::Mul: return {Lang::Mul, "mul", Lang::MulAssign};
    case BinaryOp::Div: return {Lang::Div, "div", Lang::DivAssign};
    case BinaryOp::Rem: return {Lang::Rem, "rem", Lang::RemAssign};
    case BinaryOp::BitAnd: return {Lang::BitAnd, "bitand", Lang::BitAndAssign};
    case BinaryOp::BitOr: return {Lang::BitOr, "bitor", Lang::BitOrAssign};
    case BinaryOp::BitXor: return {Lang::BitXor, "bitxor", Lang::BitXorAssign};
    case BinaryOp::Shl: return {Lang::Shl, "shl", Lang::ShlAssign};
    case BinaryOp::Shr: return {Lang::Shr, "shr", Lang::ShrAssign};
    case BinaryOp::Eq: return {Lang::PartialEq, "eq"};
    case BinaryOp::Ne: return {Lang::PartialEq, "ne"};
    case BinaryOp::Lt: return {Lang::PartialOrd, "lt"};
    case BinaryOp::Le: return {Lang::PartialOrd, "le"};
    case BinaryOp::Gt: return {Lang::PartialOrd, "gt"};
    case BinaryOp::Ge: return {Lang::PartialOrd, "ge"};
    case BinaryOp::And:
    case BinaryOp::Or: break;
  }
  internal_error("a lazy operator has no trait");
}

}  // namespace

Type BodyChecker::overload(const ast::Expr& expr, Lang trait, std::string_view method, TypeList args, Cause cause) {
  const TraitDef& def = items_.lang_trait(trait);
  info(expr.id).meaning = Instance{def.find_member(method), args};
  require(trait, args, std::move(cause));
  return def.find_member("Output") != nullptr ? project(trait, "Output", std::move(args), expr.span) : nullptr;
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Unary& form, Expected expected) {
  const Expected inner = form.op == ast::UnaryOp::Deref ? Expected{} : Expected::hint(expected.type);
  const Type type = known(check(*form.operand, inner), form.operand->span);
  if (type->is(TypeKind::Error)) return failed();
  if (form.op == ast::UnaryOp::Deref) {
    if (type->is(TypeKind::Ref)) return type->pointee();
    error(codes::kNotDereferenceable, expr.span, "`{}` is not a reference, so it can't be dereferenced", show(type));
    return failed();
  }

  const auto report = [this, &expr, &form, type] {
    error(codes::kNoUnaryOperator, expr.span, "can't apply `{}` to `{}`", ast::spelling(form.op), show(type));
  };
  const bool is_negation = form.op == ast::UnaryOp::Neg;
  if (is_negation && inference_.is_numeric(type)) {
    if (!literals_.empty() && literals_.back().first == &ast::without_parens(*form.operand)) {
      literals_.back().second = &expr;
    }
    defer([this, type, report] {
      if (shallow(type)->is_unsigned()) report();
    });
    return type;
  }
  if (!is_negation && (inference_.is_integral(type) || type->is(TypeKind::Bool))) return type;
  require_const(expr.span, "an overloaded operator");
  return overload(expr, is_negation ? Lang::Neg : Lang::Not, is_negation ? "neg" : "not", {type},
                  {.span = expr.span, .report = report});
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Binary& form, Expected) {
  if (!ast::is_lazy(form.op)) return check_binary(expr, form.op, form.op_span, *form.left, *form.right);
  check_coerced(*form.left, types_.boolean());
  const bool diverges = diverges_;
  check_coerced(*form.right, types_.boolean());
  diverges_ = diverges;
  return types_.boolean();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::CompoundAssign& form, Expected) {
  check_binary(expr, form.op, form.op_span, *form.target, *form.value);
  require_place(*form.target);
  return types_.unit();
}

bool BodyChecker::is_builtin(BinaryOp op, Type left, Type right) const {
  if (inference_.is_integral(left) && inference_.is_integral(right)) return true;
  if (inference_.is_floating(left) && inference_.is_floating(right)) return !ast::is_bitwise(op) && !ast::is_shift(op);
  return shallow(left)->is(TypeKind::Bool) && shallow(right)->is(TypeKind::Bool) &&
         (ast::is_bitwise(op) || ast::is_comparison(op));
}

Type BodyChecker::check_binary(const ast::Expr& expr, BinaryOp op, Span op_span, const ast::Expr& left,
                               const ast::Expr& right) {
  const bool is_assignment = expr.is<ast::CompoundAssign>();
  const bool is_comparison = ast::is_comparison(op);
  const OperatorTrait names = trait_for(op);
  const Lang trait = is_assignment ? names.assign_trait : names.trait;
  const Type lhs = settled(check_value(left));
  Type rhs = nullptr;

  const auto call_trait = [&] {
    const auto report = [this, &expr, &right, op, op_span, trait, lhs] {
      const auto checked = body_.nodes.find(right.id);
      report_operator(expr, op, op_span, trait, lhs, checked != body_.nodes.end() ? checked->second.type : nullptr);
    };
    defer([this, &expr, op, op_span, lhs, rhs, is_const = frame_.is_const] {
      if (is_builtin(op, lhs, rhs)) {
        info(expr.id).meaning = {};
      } else if (is_const && !is_tainted()) {
        require_const(op_span, "an overloaded operator");
      }
    });
    const std::string method = std::string(names.method) + (is_assignment ? "_assign" : "");
    return overload(expr, trait, method, {lhs, rhs}, {.span = op_span, .report = report});
  };

  Type output = nullptr;
  if (lhs->is(TypeKind::Bool) || inference_.is_numeric(lhs)) {
    // The usual case needs no trait.
    rhs = settled(check(right, is_comparison ? Expected::hint(lhs) : Expected{}));
    if (rhs->is(TypeKind::Never)) coerce(right, rhs = lhs);
    if (!is_builtin(op, lhs, rhs)) output = call_trait();
  } else {
    // If only one `impl` suits the left side, it says what to expect on the right.
    rhs = fresh(right.span);
    output = call_trait();
    if (expr.is<ast::Assert>()) {
      demand(rhs, check_value(right, Expected::hint(settled(rhs))), right.span);
    } else {
      check_coerced(right, settled(rhs));
    }
  }

  // As in Rust, numbers on both sides have one type even behind a reference, before any `impl` is chosen.
  const auto peeled = [&](Type type) {
    type = settled(type);
    return type->is(TypeKind::Ref) && !type->is_mutable ? shallow(type->pointee()) : type;
  };
  if (const Type number = peeled(lhs); is_builtin(op, number, peeled(rhs))) {
    const bool agrees = ast::is_shift(op) || inference_.unify(number, peeled(rhs));
    if (!agrees && output == nullptr && is_builtin(op, lhs, rhs)) {
      coerce(right, lhs);
      if (!is_comparison) return failed();
    }
    if (output == nullptr || (agrees && inference_.unify(output, number))) output = number;
  }
  return is_comparison ? types_.boolean() : output;
}

void BodyChecker::report_operator(const ast::Expr& expr, BinaryOp op, Span op_span, Lang trait, Type left, Type right) {
  const bool is_assignment = expr.is<ast::CompoundAssign>();
  const std::string spelled = std::string(ast::spelling(op)) + (is_assignment ? "=" : "");
  const TraitDef& def = items_.lang_trait(trait);
  const bool has_some_impl = [&] {
    const Inference::Trial trial(inference_);
    return solver_.evaluate({&def, {left, fresh(op_span)}}) != Answer::No;
  }();
  if (has_some_impl && right != nullptr) {
    error(codes::kUnsatisfiedBound, op_span, "can't apply `{}` to `{}` and `{}`", spelled, show(left), show(right))
        .note(fmt::format("`{}` doesn't implement `{}<{}>`", show(left), def.name, show(right)));
    return;
  }
  Diagnostic& wrong = error(is_assignment ? codes::kNoAssignOperator : codes::kNoBinaryOperator, op_span,
                            "can't apply `{}` to `{}`", spelled, show(left));
  wrong.caret(fmt::format("`{}` doesn't implement `{}`", show(left), def.name));
  left = shallow(left);
  if (left->is(TypeKind::Param)) {
    wrong.help(fmt::format("add the bound `{}: {}`", show(left), def.name));
  } else if (left->is(TypeKind::Ref) && inference_.is_numeric(left->pointee())) {
    wrong.help("dereference the left side with `*`");
  } else if (ast::is_comparison(op) && left->is(TypeKind::Adt) && !left->def->is_library) {
    wrong.help(fmt::format("add `#[derive({})]` to `{}`", def.name, left->def->name));
  }
}

std::optional<Type> BodyChecker::check_builtin_index(Type sequence, const ast::Expr& index) {
  const Type type = settled(info(index.id).type);
  if (inference_.is_integral(type) && inference_.unify(type, types_.usize())) return sequence->element();
  if (ast::without_parens(index).is<ast::Range>() && type->is(TypeKind::Adt) &&
      (type->args.empty() || inference_.unify(type->args[0], types_.usize()))) {
    require_const(index.span, "indexing by a range");
    return types_.slice(sequence->element());
  }
  return std::nullopt;
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Index& form, Expected) {
  check(*form.base);
  const Type index = check_value(*form.index);
  const Type base = autoderef(*form.base);
  if (base->is(TypeKind::Error) || index->has_error) return failed();
  if (base->is_sequence()) {
    if (const std::optional<Type> element = check_builtin_index(base, *form.index)) return *element;
  }

  const Type wanted = fresh(form.index->span);
  if (solver_.evaluate({&items_.lang_trait(Lang::Index), {base, wanted}}) == Answer::No) {
    Diagnostic& wrong = error(codes::kNotIndexable, expr.span, "can't index into `{}`", show(base));
    if (base->is(TypeKind::Tuple)) wrong.help("a tuple's fields are `.0`, `.1` and so on");
    return failed();
  }
  const auto report = [this, base, index, span = form.index->span] {
    Diagnostic& wrong = error(codes::kUnsatisfiedBound, span, "`{}` can't be indexed by `{}`", show(base), show(index));
    if (base->is_sequence()) wrong.caret("an index is a `usize`, or a range of them");
  };
  const Type output = overload(expr, Lang::Index, "index", {base, wanted}, {.span = expr.span, .report = report});
  if (!inference_.unify(settled(wanted), index)) coerce(*form.index, wanted);
  require_const(expr.span, "overloaded indexing");
  // An index whose type came late is built in all the same, which the borrow checker can tell.
  defer([this, &expr, base, index] {
    if (base->is_sequence() && shallow(index) == types_.usize()) info(expr.id).meaning = {};
  });
  return output;
}

}  // namespace polyc::check
