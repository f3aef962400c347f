// Branches on a condition that the user wrote.
#include "front/lower/body_lowerer.h"
#include "front/syntax/walk.h"

namespace polyc::lower {
namespace {

const ast::Binary* as_lazy(const ast::Expr& expr) {
  const auto* binary = ast::without_parens(expr).as<ast::Binary>();
  return binary != nullptr && ast::is_lazy(binary->op) ? binary : nullptr;
}

const ast::Expr* negated_by(const ast::Expr& expr) {
  const auto* unary = ast::without_parens(expr).as<ast::Unary>();
  return unary != nullptr && unary->op == ast::UnaryOp::Not ? unary->operand : nullptr;
}

/// Whether an operand that `&&` or `||` may skip assigns something.
bool may_skip_assignment(const ast::Expr& expr) {
  if (const ast::Expr* negated = negated_by(expr)) return may_skip_assignment(*negated);
  const ast::Binary* lazy = as_lazy(expr);
  return lazy != nullptr && (has_assignment(*lazy->right) || may_skip_assignment(*lazy->left));
}

}  // namespace

bool has_assignment(const ast::Expr& expr) {
  bool found = expr.is<ast::Assign>();
  ast::for_each_child(expr, [&](const ast::Expr& part) { found = found || has_assignment(part); });
  return found;
}

// The condition's temporaries end before either branch begins.
Expr BodyLowerer::condition(const ast::Expr& expr) {
  if (is_inert(expr)) return operand(term(expr));
  Expr held = out_.temporary(site_of(expr).as(Role::Condition), types_.boolean());
  lower_full({held}, expr);
  return held;
}

void BodyLowerer::branch_on(Site site, const ast::Expr& expr, const Emit& then, const Emit& otherwise) {
  if (negated_by(expr) == nullptr) context_.lowered.conditions.insert(site.span);
  if (!may_skip_assignment(expr)) return out_.branch(site, condition(expr), then, otherwise);
  site = site.as(Role::Test);
  out_.block(site, [&](ir::LabelId end) {
    out_.block(site, [&](ir::LabelId failed) {
      break_if(expr, false, failed);
      if (then) then();
      out_.jump(site, StmtKind::Break, end);
    });
    if (otherwise) otherwise();
  });
}

void BodyLowerer::break_if(const ast::Expr& expr, bool outcome, ir::LabelId label) {
  const Site site = site_of(expr).as(Role::Test);
  const ast::Expr* negated = negated_by(expr);
  if (negated != nullptr && term(*negated).type()->is(TypeKind::Bool)) return break_if(*negated, !outcome, label);
  const ast::Binary* lazy = as_lazy(expr);
  if (lazy == nullptr) {
    const Emit leave = [&] { out_.jump(site, StmtKind::Break, label); };
    return out_.branch(site, condition(expr), outcome ? leave : Emit(), outcome ? Emit() : leave);
  }
  const bool decisive = lazy->op == ast::BinaryOp::Or;
  const auto both = [&](ir::LabelId decided) {
    break_if(*lazy->left, decisive, decided);
    break_if(*lazy->right, outcome, label);
  };
  return decisive == outcome ? both(label) : out_.block(site, both);
}

}  // namespace polyc::lower
