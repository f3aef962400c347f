// Temporaries that outlive their statement: promoted constants, and those that a `let` or a `const` extends.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/body_lowerer.h"
#include "front/lower/codes.h"
#include "front/lower/interior_mutability.h"
#include "front/syntax/walk.h"

namespace polyc::lower {
namespace {

bool is_constructor_call(const NodeInfo& call) {
  const auto* callee = call.as<Instance>();
  return callee != nullptr && callee->def->kind == DefKind::Case;
}

bool is_const_fn_call(const NodeInfo& call) {
  const auto* callee = call.as<Instance>();
  return callee != nullptr && callee->def->kind == DefKind::Fn && callee->def->as<FnDef>()->is_const;
}

bool names_static(const NodeInfo& path) {
  const auto* named = path.as<Instance>();
  return named != nullptr && named->def->kind == DefKind::Const && named->def->as<ConstDef>()->is_static;
}

}  // namespace

bool BodyLowerer::is_constant(const ast::Expr& expr, bool allows_calls) const {
  const bool borrows_mutably = std::ranges::any_of(info(expr).adjustments, [](const Adjustment& step) {
    return step.kind != Adjustment::Kind::Deref && step.type->is(TypeKind::Ref) && step.type->is_mutable;
  });
  return !borrows_mutably && is_constant_form(expr, allows_calls);
}

bool BodyLowerer::reads_through_reference(const ast::Expr& expr) const {
  const auto* unary = ast::without_parens(expr).as<ast::Unary>();
  const Term source = term(expr);
  return source.ends_in(Adjustment::Kind::Deref) ||
         (source.steps == 0 && unary != nullptr && unary->op == ast::UnaryOp::Deref);
}

// Rust promotes only what can't fault, because a promoted constant is evaluated even if its code never runs.
bool BodyLowerer::is_constant_form(const ast::Expr& expr, bool allows_calls) const {
  const NodeInfo& node = info(expr);
  const auto is_part = [&](const ast::Expr* part) {
    return part == nullptr || (is_constant(*part, allows_calls) && (allows_calls || !reads_through_reference(*part)));
  };
  const auto are_parts = [&](const auto& parts) { return std::ranges::all_of(parts, is_part); };
  const auto literal = [&](const ast::Expr* part) { return info(ast::without_parens(*part)).as<LiteralBits>(); };
  const bool is_built_in = node.as<Instance>() == nullptr;

  if (node.as<LiteralBits>() != nullptr || expr.is<ast::BoolLiteral>()) return true;
  if (expr.is<ast::PathExpr>()) {
    if (is_built_in) return node.as<ConstArgUse>() != nullptr;
    if (node.as<Instance>()->def->kind != DefKind::Const) return true;
    return !names_static(node);
  }
  if (const auto* paren = expr.as<ast::Paren>()) return is_part(paren->inner);
  if (const auto* unary = expr.as<ast::Unary>()) return is_built_in && is_part(unary->operand);
  if (const auto* binary = expr.as<ast::Binary>()) {
    const bool divides =
        (binary->op == ast::BinaryOp::Div || binary->op == ast::BinaryOp::Rem) && node.type->is_integer();
    const LiteralBits* divisor = literal(binary->right);
    const bool is_safe = !divides || (divisor != nullptr && divisor->bits != 0);
    return is_built_in && ((is_safe && !ast::is_lazy(binary->op)) || allows_calls) && is_part(binary->right) &&
           is_part(binary->left);
  }
  if (const auto* taken = expr.as<ast::Borrow>()) {
    if (taken->is_mutable || may_change(context_, body_, *taken->operand)) return false;
    return (allows_calls && names_static(info(*taken->operand))) || is_constant(*taken->operand, allows_calls);
  }
  if (const auto* index = expr.as<ast::Index>()) {
    const Type base = term(*index->base).type();
    const LiteralBits* position = literal(index->index);
    const bool is_safe = position != nullptr && base->is(TypeKind::Array) && base->length()->is(TypeKind::Value) &&
                         position->bits < base->length()->number;
    return is_built_in && (is_safe || allows_calls) && is_part(index->base) && is_part(index->index);
  }
  if (const auto* call = expr.as<ast::Call>()) {
    const bool may_call = allows_calls && is_const_fn_call(node) && call->selector == nullptr;
    return (is_constructor_call(node) || may_call) && are_parts(call->args);
  }
  if (const auto* call = expr.as<ast::MethodCall>()) {
    return allows_calls && is_const_fn_call(node) && call->selector == nullptr && is_part(call->receiver) &&
           are_parts(call->args);
  }
  if (const auto* record = expr.as<ast::StructLiteral>()) {
    return is_part(record->base) && std::ranges::all_of(record->fields, is_part, &ast::FieldInit::value);
  }
  if (const auto* block = expr.as<ast::Block>()) {
    return block->stmts.empty() && block->label.text.empty() && is_part(block->tail);
  }
  if (const auto* cast = expr.as<ast::Cast>()) return is_part(cast->operand);
  if (const auto* field = expr.as<ast::Field>()) return is_part(field->base);
  if (const auto* range = expr.as<ast::Range>()) return is_part(range->low) && is_part(range->high);
  if (const auto* tuple = expr.as<ast::Tuple>()) return are_parts(tuple->elements);
  if (const auto* array = expr.as<ast::Array>()) return are_parts(array->elements);
  if (const auto* repeat = expr.as<ast::Repeat>()) return is_part(repeat->element);
  if (const auto* match = expr.as<ast::Polymatch>()) {
    const ast::Arm& first = *body_.polymatches.at(expr.id).front().arm;
    return allows_calls && match->value == nullptr && first.guard == nullptr && is_part(first.body);
  }
  return false;
}

Expr BodyLowerer::promote(Term source) {
  return promote(source.site(), source.type(), [&](BodyLowerer& constant) {
    constant.extend_borrows_in(*source.expr, kStaticScope);
    constant.lower_into(constant.result(), source);
  });
}

Expr BodyLowerer::promote(Site site, Type type, const std::function<void(BodyLowerer&)>& compute) {
  auto function = std::make_unique<ir::Function>();
  function->source = context_.source();
  function->name = context_.environment.owner->name;
  function->span = site.span;
  BodyLowerer constant(context_, *function);
  constant.add_result(site, type);
  constant.out_.scope(site, Builder::ScopeKind::Temporaries, [&] { compute(constant); });

  for_each_use(function->body, [&](const Expr& used, Use use) {
    if (!is_outer_variable(root_of(used))) return;
    context_.error(codes::kConstantBorrowsVariable, use.span, "a value that a constant borrows cannot use a variable")
        .label(site.span, "the constant keeps a reference to this value")
        .help("compute the value in a `const` of its own, and borrow that");
  });
  Expr item = at(site.span, ir::make(Op::Item, type));
  item.function = context_.lowered.promoted.emplace_back(std::move(function)).get();
  return item;
}

void BodyLowerer::extend_borrows_in(const ast::Expr& expr, std::size_t scope) {
  const auto extend = [&](const ast::Expr* part) {
    if (part != nullptr) extend_borrows_in(*part, scope);
  };
  if (const auto* taken = expr.as<ast::Borrow>()) {
    extend_borrowed(expr, scope);
    extend(taken->operand);
  } else if (const auto* block = expr.as<ast::Block>()) {
    extend(block->tail);
  } else if (const auto* choice = expr.as<ast::If>()) {
    extend(choice->then);
    extend(choice->otherwise);
  } else if (const auto* match = expr.as<ast::Match>()) {
    for (const ast::Arm& arm : match->arms) extend(arm.body);
  } else if (expr.is<ast::Polymatch>()) {
    for (const PolyArm& reached : body_.polymatches.at(expr.id)) extend(reached.arm->body);
  } else if (const auto* call = expr.as<ast::Call>()) {
    if (is_constructor_call(info(expr))) std::ranges::for_each(call->args, extend);
  } else if (const auto* range = expr.as<ast::Range>()) {
    // `a..=b` is a call, and the other ranges are struct literals.
    if (!range->is_inclusive || range->low == nullptr)
      std::ranges::for_each(std::array{range->low, range->high}, extend);
  } else if (expr.is<ast::Paren>() || expr.is<ast::Cast>() || expr.is<ast::Tuple>() || expr.is<ast::Array>() ||
             expr.is<ast::StructLiteral>()) {
    ast::for_each_child(expr, [&](const ast::Expr& part) { extend(&part); });
  }
}

void BodyLowerer::extend_borrowed(const ast::Expr& borrow, std::size_t scope) {
  if (scope == kStaticScope) check_lasting_borrow(borrow, *borrow.as<ast::Borrow>());
  extend_temporary(*borrow.as<ast::Borrow>()->operand, scope);
}

// Every use of a constant would share what it borrows, and that is in read-only memory.
void BodyLowerer::check_lasting_borrow(const ast::Expr& expr, const ast::Borrow& taken) {
  const ast::Expr* root = &ast::without_parens(*taken.operand);
  while (root->is<ast::Field>() || root->is<ast::Index>()) {
    root = root->is<ast::Field>() ? root->as<ast::Field>()->base : root->as<ast::Index>()->base;
    if (reads_through_reference(*root)) return;
    root = &ast::without_parens(*root);
  }
  if (is_place(term(*root))) return;
  // A static that holds an atomic is refused for its type.
  const auto* owner = body_.owner->as<ConstDef>();
  const bool is_static = owner != nullptr && owner->is_static;
  if (taken.is_mutable) {
    context_.error(codes::kConstantBorrowsMutably, expr.span,
                   "a constant cannot keep a mutable reference to a temporary");
  } else if (!is_static && may_change(context_, body_, *taken.operand)) {
    context_
        .error(codes::kConstantMayChange, expr.span, "a constant cannot keep a reference to what may hold an atomic")
        .note("an atomic changes behind a shared reference, and a constant never does")
        .help("pass the kernel a buffer of atomics, such as `&[AtomicU32]`");
  }
}

void BodyLowerer::extend_temporary(const ast::Expr& expr, std::size_t scope) {
  extended_[expr.id] = scope;
  const auto* unary = expr.as<ast::Unary>();
  if (unary != nullptr && unary->op == ast::UnaryOp::Deref) extend_temporary(*unary->operand, scope);
  if (expr.is<ast::Borrow>()) extend_borrowed(expr, scope);
  if (const auto* paren = expr.as<ast::Paren>()) extend_temporary(*paren->inner, scope);
  if (const auto* field = expr.as<ast::Field>()) extend_temporary(*field->base, scope);
  if (const auto* index = expr.as<ast::Index>()) extend_temporary(*index->base, scope);
}

}  // namespace polyc::lower
