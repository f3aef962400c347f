// Calls: of functions, constructors and closures, and of a `poly fn` through its selector.
#include <algorithm>
#include <utility>

#include "base/ir/build.h"
#include "front/lower/body_lowerer.h"

namespace polyc::lower {
namespace {

/// Coerces what a selector supplies to the type of the parameter, as checking has allowed.
Expr coerced(Builder& out, Site site, Expr supplied, Type wanted) {
  if (supplied.type == wanted) return supplied;
  Expr held = out.spill(site, std::move(supplied));
  if (!wanted->is(TypeKind::Ref)) return ir::make(Op::Convert, wanted, {out.consume(std::move(held))});
  Expr target = ir::deref(std::move(held));
  while (target.type != wanted->pointee() && target.type->is(TypeKind::Ref)) target = ir::deref(std::move(target));
  Expr reference = out.reference(std::move(target), wanted->is_mutable);
  if (reference.type == wanted) return reference;
  return ir::make(Op::Unsize, wanted, {out.operand(site, std::move(reference))});
}

}  // namespace

Expr BodyLowerer::call_value(const ast::Expr& expr) {
  std::vector<const ast::Expr*> args;
  if (const auto* call = expr.as<ast::Call>()) {
    if (const auto* use = info(expr).as<CallableUse>()) return invoke_value(expr, *call, *use);
    args = call->args;
  } else {
    const auto& method = *expr.as<ast::MethodCall>();
    args = method.args;
    args.insert(args.begin(), method.receiver);
  }
  const Instance& callee = *info(expr).as<Instance>();
  if (const auto* of = callee.def->as<CaseDef>()) return ir::aggregate(info(expr).type, operands(args), of->number);
  return Builder::call(callee, info(expr).type, operands(args));
}

Expr BodyLowerer::invoke_value(const ast::Expr& expr, const ast::Call& call, CallableUse use) {
  const Term callee = term(*call.callee);
  CallMode mode = use.mode.value_or(CallMode::Fn);
  if (!use.mode && callee.type()->is(TypeKind::Closure)) {
    const auto& closure = *callee.type()->def->as<ClosureDef>();
    lower_closure(context_, closure);
    mode = closure.mode;
  }
  const Site site = callee.site().as(Role::Borrow);
  std::vector<Expr> args;
  if (mode == CallMode::FnOnce) {
    args.push_back(fixed_operand(callee));
  } else {
    const bool is_mutable = mode == CallMode::FnMut;
    Expr taken = out_.reference(place(callee, is_mutable ? PlaceContext::Mutate : PlaceContext::Read), is_mutable);
    args.push_back(fix(site, out_.operand(site, std::move(taken))));
  }
  for (Expr& arg : operands(call.args)) args.push_back(std::move(arg));
  Expr invocation = ir::make(Op::Invoke, info(expr).type, std::move(args));
  invocation.set_call_mode(mode);
  return invocation;
}

void BodyLowerer::lower_narrow(const Destination& destination, const ast::Expr& expr, const ast::MethodCall& call) {
  const Site site = site_of(expr);
  const Type option = info(expr).type;
  const Type member = option->args[0];
  const Term receiver = term(*call.receiver);
  const Expr whole = out_.spill(receiver.site(), value(receiver));

  std::vector<SwitchArm> arms(2);
  for (const CaseDef* of : adt_of(member)->cases) arms[0].values.push_back(context_.tag_of(*of));
  arms[0].body = [&] {
    Expr part = out_.consume(whole);
    if (part.type != member) part = out_.operand(site.as(Role::Payload), ir::make(Op::Convert, member, {part}));
    store(destination, site, ir::aggregate(option, {part}, adt_of(option)->find_case("Some")->number));
  };
  arms[1].body = [&] {
    store(destination, site, ir::aggregate(option, {}, adt_of(option)->find_case("None")->number));
  };
  if (arms[0].values.empty()) return arms[1].body();
  out_.choose(site, out_.tag(site, whole), std::move(arms));
}

void BodyLowerer::lower_poly_call(const Destination& destination, const ast::Expr& expr, const PolyCall& call) {
  const Site site = site_of(expr);
  if (call.targets.empty()) return out_.emit(site, StmtKind::Unreachable);
  const auto* method = expr.as<ast::MethodCall>();
  const ast::Expr& selector = *(method != nullptr ? method->selector : expr.as<ast::Call>()->selector);
  const Instance& callee = *info(expr).as<Instance>();
  const Type type = info(expr).type;

  std::vector<Expr> receiver;
  if (method != nullptr) receiver.push_back(fixed_operand(term(*method->receiver)));
  const Selection selection{callee.def->as<FnDef>(), add_payloads(site, call)};
  Destination chosen;
  if (call.targets.size() > 1) chosen.place = out_.temporary(site.as(Role::Selector), types_.simple(TypeKind::Variant));
  if (call.selector == PolyCall::Selector::Enum) select_by_enum(chosen, selector, selection);
  if (call.selector == PolyCall::Selector::Names) {
    const Selection* outer = std::exchange(selection_, &selection);
    lower_into(chosen, term(selector));
    selection_ = outer;
  }
  const std::vector<Expr> rest = operands(method != nullptr ? method->args : expr.as<ast::Call>()->args);

  const auto call_of = [&](const PolyCall::Target& target) {
    std::vector<Expr> args = receiver;
    if (target.supplied != nullptr) args.push_back(out_.consume(selection.payloads.at(target.variant)));
    args.insert(args.end(), rest.begin(), rest.end());
    Expr made = Builder::call({callee.def, callee.args, target.variant}, target.result, std::move(args));
    made.annotation = body_.annotation_of(expr);
    return at(expr.span, std::move(made));
  };
  if (!chosen.place) {
    Expr made = call_of(call.targets[0]);
    if (made.type != type) made = ir::make(Op::Convert, type, {out_.operand(site.as(Role::Adjusted), std::move(made))});
    return store(destination, site, std::move(made));
  }

  const Expr returned = destination.place ? *destination.place : out_.temporary(site.as(Role::Result), type);
  ir::Stmt dispatch{.kind = StmtKind::Dispatch, .operands = {*chosen.place}};
  for (const PolyCall::Target& target : call.targets) {
    ir::Stmt assign{.kind = StmtKind::Assign,
                    .origin = {expr.id, 0},
                    .span = destination.assignment.value_or(expr.span),
                    .operands = {returned, call_of(target)}};
    dispatch.arms.push_back({{variant_constant(*selection.callee, target.variant)}, {std::move(assign)}});
  }
  out_.emit(site, std::move(dispatch));
}

BodyLowerer::Payloads BodyLowerer::add_payloads(Site site, const PolyCall& call) {
  Payloads payloads;
  std::unordered_map<Type, Expr> by_type;
  for (const PolyCall::Target& target : call.targets) {
    if (target.supplied == nullptr) continue;
    const auto [held, is_new] = by_type.try_emplace(target.supplied);
    // The borrow checker doesn't know that only the chosen variant's is read.
    if (is_new) held->second = out_.spill(site.as(Role::Payload), ir::make(Op::Zeroed, target.supplied));
    payloads.emplace(target.variant, held->second);
  }
  return payloads;
}

void BodyLowerer::select_by_enum(const Destination& chosen, const ast::Expr& selector, const Selection& selection) {
  const Site site = site_of(selector).as(Role::Selector);
  const Type type = term(selector).type();
  const bool lends_mutably = type->is(TypeKind::Ref) && type->is_mutable && !selection.payloads.empty();
  const Expr matched =
      through_references(place(term(selector), lends_mutably ? PlaceContext::Mutate : PlaceContext::Read));
  std::vector<SwitchArm> arms;
  for (const CaseDef* of : adt_of(matched.type)->cases) {
    const Emit select = [&, of] {
      const VariantIndex variant = selection.callee->find_variant(of->name).value();
      if (const auto payload = selection.payloads.find(variant); payload != selection.payloads.end()) {
        Expr field = supplied_field(site, matched, *of, type);
        out_.assign(site, payload->second,
                    coerced(out_, site.as(Role::Adjusted), std::move(field), payload->second.type));
      }
      store(chosen, site, variant_constant(*selection.callee, variant));
    };
    arms.push_back({{context_.tag_of(*of)}, select});
  }
  out_.choose(site, out_.tag(site, matched), std::move(arms));
}

Expr BodyLowerer::supplied_field(Site site, const Expr& matched, const CaseDef& of, Type selector) {
  if (!selector->is(TypeKind::Ref)) {
    return of.fields.empty() ? out_.unit() : out_.consume(out_.field(matched, 0, of.number));
  }
  Expr field = of.fields.empty() ? promote(site, types_.unit(), [](BodyLowerer& /*constant*/) {})
                                 : out_.field(matched, 0, of.number);
  return out_.reference(std::move(field), selector->is_mutable);
}

void BodyLowerer::select_by_name(const Destination& chosen, const ast::Expr& expr, VariantIndex variant) {
  if (const auto* call = expr.as<ast::Call>()) lower_into({selection_->payloads.at(variant)}, term(*call->args[0]));
  store(chosen, site_of(expr), variant_constant(*selection_->callee, variant));
}

Expr BodyLowerer::variant_constant(const FnDef& callee, VariantIndex variant) const {
  return ir::text_constant(types_.simple(TypeKind::Variant), callee.variants[variant]);
}

}  // namespace polyc::lower
