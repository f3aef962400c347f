// Expressions as places: variables, fields, indexing, and the temporaries that stand in for values.
#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/body_lowerer.h"
#include "front/lower/codes.h"
#include "front/lower/interior_mutability.h"

namespace polyc::lower {
namespace {

bool mutates(PlaceContext access) { return access == PlaceContext::Assign || access == PlaceContext::Mutate; }

/// What happens to a reference when `access` happens to its pointee.
PlaceContext access_through(Type reference, PlaceContext access) {
  return reference->is_mutable && mutates(access) ? access : PlaceContext::Read;
}

const ConstDef* named_constant(const NodeInfo& path) {
  const auto* named = path.as<Instance>();
  return named != nullptr ? named->def->as<ConstDef>() : nullptr;
}

bool is_empty_array(const ast::Expr& expr) {
  const auto* array = expr.as<ast::Array>();
  return array != nullptr && array->elements.empty();
}

/// Whether an assignment to `changed` would void a bounds check that was made for `base`.
bool reseats_checked_slice(const Expr& changed, const Expr& base) {
  return std::ranges::any_of(path_of(base), [&](const Expr* step) {
    return step->op == Op::Deref && step->type->is(TypeKind::Slice) && starts_with(step->operand(), changed);
  });
}

}  // namespace

bool BodyLowerer::is_place(Term source) const {
  if (source.steps != 0) return source.ends_in(Adjustment::Kind::Deref);
  const ast::Expr& expr = *source.expr;
  if (const auto* paren = expr.as<ast::Paren>()) return is_place(term(*paren->inner));
  if (const auto* unary = expr.as<ast::Unary>()) return unary->op == ast::UnaryOp::Deref;
  if (!expr.is<ast::PathExpr>()) return expr.is<ast::Field>() || expr.is<ast::Index>();
  const ConstDef* constant = named_constant(*source.info);
  return source.info->as<LocalUse>() != nullptr || (constant != nullptr && constant->is_static);
}

Expr BodyLowerer::place(Term source, PlaceContext access) {
  source = simplified(source);
  if (!is_place(source)) return materialize(source, access);
  if (source.steps == 0) return at(source.expr->span, plain_place(*source.expr, access));
  const Term reference = source.inner();
  return ir::deref(place(reference, access_through(reference.type(), access)));
}

Expr BodyLowerer::plain_place(const ast::Expr& expr, PlaceContext access) {
  if (const auto* use = info(expr).as<LocalUse>()) return variable(use->binding, info(expr).type);
  if (const auto* index = expr.as<ast::Index>()) return index_place(expr, *index, access);
  if (const auto* field = expr.as<ast::Field>()) {
    return ir::field(info(expr).type, place(term(*field->base), access), info(expr).as<FieldUse>()->index);
  }
  if (const auto* unary = expr.as<ast::Unary>()) {
    const Term reference = term(*unary->operand);
    return ir::deref(place(reference, access_through(reference.type(), access)));
  }
  return path_value(expr);
}

Expr BodyLowerer::variable(NodeId binding, Type type) const {
  const auto own = variables_.find(binding);
  return own != variables_.end() ? own->second : outer_variable(binding, type);
}

Expr BodyLowerer::materialize(Term source, PlaceContext access) {
  const ast::Expr& expr = *source.expr;
  // A table is read where it is: a copy would put it in each thread's local memory.
  const bool is_const = source.steps == 0 && expr.is<ast::PathExpr>() && named_constant(*source.info) != nullptr;
  const bool is_table = is_const && !source.type()->is_scalar() && !source.type()->is(TypeKind::Ref);
  if (is_table && !mutates(access) && !context_.may_hold_atomics(source.type())) {
    out_.emit(source.site(), StmtKind::Inspect, {path_value(expr)});
    return path_value(expr);
  }

  const auto extended = extended_.find(expr.id);
  const bool is_static = extended != extended_.end() && extended->second == kStaticScope;
  // A constant may promote what can fault, but only where it would be evaluated anyway.
  const bool allows_calls = context_.environment.owner->kind == DefKind::Const && out_.is_outermost();
  if (access == PlaceContext::Share &&
      (is_static || (is_constant(expr, allows_calls) && !may_change(context_, body_, expr))))
    return promote(source);
  if (access == PlaceContext::Mutate && is_empty_array(expr)) return promote(source);

  Expr held = out_.temporary(source.site(), source.type());
  const bool is_extended = extended != extended_.end() && !is_static;
  out_.begin_storage(source.site(), held, is_extended ? extended->second : out_.temporary_scope());
  lower_into({held}, source);
  return held;
}

Expr BodyLowerer::borrow(Term source, bool is_mutable, bool is_two_phase) {
  Expr taken = out_.reference(place(source, is_mutable ? PlaceContext::Mutate : PlaceContext::Share), is_mutable);
  if (is_mutable && is_two_phase) taken.mark_two_phase();
  return taken;
}

Expr BodyLowerer::index_place(const ast::Expr& expr, const ast::Index& index, PlaceContext access) {
  if (info(expr).as<Instance>() != nullptr) return overloaded_index(expr, index, access);
  const Site site = site_of(expr);
  Expr base = place(term(*index.base), access);
  if (const auto* range = ast::without_parens(*index.index).as<ast::Range>()) {
    // To Rust this is a call of `index`, whose receiver is borrowed before the bounds are evaluated.
    const auto is_harmless = [&](const ast::Expr* bound) { return bound == nullptr || is_pure(*bound); };
    if (!is_harmless(range->low) || !is_harmless(range->high)) {
      const Site borrow_site = site_of(*index.base).as(Role::Borrow);
      Expr held = out_.reference(std::move(base), mutates(access));
      base = ir::deref(held.is_place() && is_fixed(held) ? std::move(held) : out_.spill(borrow_site, std::move(held)));
    }
    return subslice_place(site, std::move(base), *range);
  }
  Expr position = index_operand(base, *index.index);
  context_.lowered.operations.insert(site.span);
  out_.check(site, ir::CheckKind::Index, {position, out_.length(site, base)});
  const Type element = base.type->element();
  return ir::make(Op::Index, element, {std::move(base), std::move(position)});
}

Expr BodyLowerer::index_operand(const Expr& base, const ast::Expr& index) {
  Expr position;
  const auto statements = out_.record([&] { position = fixed_operand(term(index)); });
  if (base.op == Op::Local) return position;
  for_each_use(statements, [&](const Expr& changed, Use use) {
    if (!use.mutates() || !reseats_checked_slice(changed, base)) return;
    context_.error(codes::kMatchedPlaceChanged, use.span, "cannot change a slice in its own indexing expression")
        .caret("changed here")
        .label(base.span, "this slice is being indexed");
  });
  return position;
}

Expr BodyLowerer::subslice_place(Site site, Expr base, const ast::Range& range) {
  Expr start = range.low != nullptr ? fixed_operand(term(*range.low)) : out_.size(0);
  Expr end = range.high != nullptr ? fixed_operand(term(*range.high)) : Expr{};
  const Expr length = out_.length(site, base);
  if (range.high == nullptr) end = length;
  if (range.is_inclusive) {
    out_.check(site, ir::CheckKind::Index, {end, length});
    end = out_.compute(site.as(Role::Index), Op::Add, end, out_.size(1));
  }
  if (range.low != nullptr || range.high != nullptr) out_.check(site, ir::CheckKind::Range, {start, end, length});
  const Type slice = types_.slice(base.type->element());
  return ir::make(Op::Subslice, slice, {std::move(base), std::move(start), std::move(end)});
}

Expr BodyLowerer::overloaded_index(const ast::Expr& expr, const ast::Index& index, PlaceContext access) {
  const Site site = site_of(expr).as(Role::Index);
  Instance callee = *info(expr).as<Instance>();
  const bool is_mutable = mutates(access);
  if (is_mutable) {
    if (!context_.traits.holds({&context_.items.lang_trait(Lang::IndexMut), callee.args}, context_.environment)) {
      const std::string indexed = to_string(callee.args[0]);
      Diagnostic& error =
          access == PlaceContext::Assign
              ? context_.error(codes::kCannotAssign, expr.span, "cannot assign to data in an index of `{}`", indexed)
              : context_.error(codes::kCannotBorrowMutably, expr.span,
                               "cannot borrow data in an index of `{}` as mutable", indexed);
      error.help(fmt::format("to change indexed content, implement `IndexMut` for `{}`", indexed));
    }
    callee = context_.method(Lang::IndexMut, "index_mut", std::move(callee.args));
  }
  const Term base = term(*index.base);
  Expr self = out_.consume(out_.spill(base.site().as(Role::Borrow), borrow(base, is_mutable)));
  Expr position = operand(term(*index.index));
  const Type result = types_.ref(info(expr).type, is_mutable);
  return ir::deref(out_.spill(site, Builder::call(std::move(callee), result, {std::move(self), std::move(position)})));
}

}  // namespace polyc::lower
