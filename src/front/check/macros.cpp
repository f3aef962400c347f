#include "front/check/body_checker.h"

namespace polyc::check {

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Assert& form, Expected) {
  if (form.kind == ast::Assert::Kind::True) {
    check_coerced(*form.left, types_.boolean());
  } else {
    require_const(expr.span, "a comparing assertion");
    check_binary(expr, ast::BinaryOp::Eq, expr.span, *form.left, *form.right);
    for (const ast::Expr* side : {form.left, form.right}) {
      require_printable(info(side->id).adjusted_type(), true, side->span);
    }
  }
  const bool diverges = diverges_ && !form.is_debug;
  check_format(form.message);
  diverges_ = diverges;
  return types_.unit();
}

Type BodyChecker::check_form(const ast::Expr&, const ast::Panic& form, Expected) {
  check_format(form.message);
  return types_.never();
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Print& form, Expected) {
  require_const(expr.span, "printing");
  check_format(form.message);
  return types_.unit();
}

void BodyChecker::check_format(const ast::Format& format) {
  for (const ast::Expr* arg : format.args) {
    const bool is_text = arg->is<ast::StringLiteral>();
    check(*arg, is_text ? Expected::hint(types_.simple(TypeKind::Text)) : Expected{});
  }
  for (const ast::FormatPiece& piece : format.pieces) {
    if (!piece.arg) continue;
    const ast::Expr& arg = *format.args[*piece.arg];
    require_printable(info(arg.id).type, piece.is_debug, arg.span);
    if (!arg.is<ast::StringLiteral>() && !is_tainted()) require_const(arg.span, "formatting");
  }
}

void BodyChecker::require_printable(Type type, bool is_debug, Span span) {
  if (shallow(type)->is(TypeKind::Text) || shallow(type)->is_scalar() || inference_.is_numeric(type)) return;
  const auto report = [this, type, is_debug, span] {
    error(codes::kUnsatisfiedBound, span, "`{}` doesn't implement `{}`", show(type), is_debug ? "Debug" : "Display")
        .help(is_debug ? "add `#[derive(Debug)]` to the type" : "print it with `{:?}`");
  };
  require(is_debug ? Lang::Debug : Lang::Display, {type}, {.span = span, .report = report});
}

}  // namespace polyc::check
