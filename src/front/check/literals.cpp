#include <algorithm>
#include <limits>

#include "base/model/value.h"
#include "front/check/body_checker.h"
#include "front/declare/definitions.h"

namespace polyc::check {
namespace {

bool is_fieldless_enum(Type type) {
  const auto* adt = adt_of(type);
  return adt != nullptr && adt->is_enum && !adt->cases.empty() &&
         std::ranges::all_of(adt->cases, [](const CaseDef* each) {
           return each->fields.empty() &&
                  (each->style == CaseDef::Style::Unit || declare::declared(*each).discriminant == nullptr);
         });
}

}  // namespace

Type BodyChecker::check_form(const ast::Expr&, const ast::BoolLiteral&, Expected) { return types_.boolean(); }

Type BodyChecker::check_form(const ast::Expr& expr, const ast::IntLiteral& form, Expected expected) {
  return literal_type(expr, form.suffix, Inference::Kind::Integer, expected);
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::FloatLiteral& form, Expected expected) {
  return literal_type(expr, form.suffix, Inference::Kind::Float, expected);
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::StringLiteral&, Expected expected) {
  const Type text = types_.simple(TypeKind::Text);
  if (owner_.is_library || expected.type == text) return text;
  if (expected.type == nullptr || !expected.type->has_error) {
    error(codes::kStringOutsideMessage, expr.span, "Poly has no `str` values")
        .note("a string can only be the message of a macro, such as `assert!`, or of `expect`");
  }
  return failed();
}

Type BodyChecker::literal_type(const ast::Expr& expr, std::string_view suffix, Inference::Kind kind,
                               Expected expected) {
  literals_.emplace_back(&expr, nullptr);
  if (!suffix.empty()) return types_.scalar_named(suffix);
  const bool fits = expected.type != nullptr &&
                    (kind == Inference::Kind::Integer ? expected.type->is_integer() : expected.type->is_float());
  return fits ? expected.type : inference_.fresh(expr.span, kind);
}

void BodyChecker::encode_literal(const ast::Expr& literal, const ast::Expr* negation) {
  const Type type = info(literal.id).type;
  if (!type->is_number()) return;
  const std::uint64_t sign = std::uint64_t{1} << (type->bits() - 1);
  std::optional<std::uint64_t> bits;
  if (const auto* integer = literal.as<ast::IntLiteral>()) {
    if (integer->value <= (negation != nullptr && type->is_signed() ? sign : max_bits(type))) bits = integer->value;
  } else {
    bits = parse_float(literal.as<ast::FloatLiteral>()->digits, type);
  }
  if (!bits) {
    Diagnostic& wrong = error(codes::kLiteralOutOfRange, (negation != nullptr ? *negation : literal).span,
                              "literal out of range for `{}`", show(type));
    if (type->is_integer()) {
      wrong.note(fmt::format("`{}` holds `{}..={}`", show(type), extend(min_bits(type), type), max_bits(type)));
    }
    // Where the lint is allowed, an integer wraps and a float is infinite.
    bits = type->is_integer() ? truncate(literal.as<ast::IntLiteral>()->value, type)
                              : float_to_bits(std::numeric_limits<double>::infinity(), type);
  }
  info(literal.id).meaning = LiteralBits{*bits};
  if (negation != nullptr) {
    info(negation->id).meaning = LiteralBits{type->is_float() ? *bits ^ sign : truncate(0 - *bits, type)};
  }
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Cast& form, Expected) {
  const Type target = lower_type(*form.type);
  // The target types a bare literal, but nothing else: `(7 / 2) as f32` divides integers.
  const ast::Expr* core = form.operand;
  while (true) {
    core = &ast::without_parens(*core);
    const auto* unary = core->as<ast::Unary>();
    const auto* block = core->as<ast::Block>();
    if (unary != nullptr && unary->op != ast::UnaryOp::Deref) {
      core = unary->operand;
    } else if (block != nullptr && block->tail != nullptr) {
      core = block->tail;
    } else {
      break;
    }
  }
  const bool is_guided = core->is<ast::IntLiteral>() || core->is<ast::FloatLiteral>() || target->is(TypeKind::Ref);
  const Type source = check(*form.operand, is_guided ? Expected::hint(target) : Expected{});

  const bool is_numeric = (target->is_scalar() || target->is(TypeKind::Infer)) && !shallow(source)->is(TypeKind::Never);
  if (is_numeric || !try_coerce(*form.operand, target)) defer([this, &expr, &form] { check_cast(expr, form); });
  return target;
}

void BodyChecker::check_cast(const ast::Expr& expr, const ast::Cast& cast) {
  const Type from = info(cast.operand->id).type;
  const Type to = info(expr.id).type;
  if (from == to || from->has_error || to->has_error || (from->is_number() && to->is_number())) return;
  if (to->is_integer() && (from->is(TypeKind::Bool) || is_fieldless_enum(from))) return;

  Diagnostic& wrong = error(codes::kInvalidCast, expr.span, "can't cast `{}` as `{}`", show(from), show(to));
  if (to->is(TypeKind::Bool) && from->is_number()) {
    wrong.help("compare it with zero");
  } else if (from->is(TypeKind::Ref) && from->pointee()->is_scalar()) {
    wrong.fix("dereference it", {expr.span.file, expr.span.begin, expr.span.begin}, "*");
  } else if (to->is_float() && (from->is(TypeKind::Bool) || is_fieldless_enum(from))) {
    wrong.help("cast it to an integer first");
  } else {
    wrong.note("`as` converts numbers, and turns `bool` and enums with no fields into integers");
  }
}

}  // namespace polyc::check
