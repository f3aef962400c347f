// Calls of a `poly fn`.
#include <algorithm>
#include <utility>

#include "base/support/suggest.h"
#include "front/check/body_checker.h"

namespace polyc::check {
namespace {

/// The name in `V` or `V(…)`.
const ast::Name* leading_name(const ast::Expr& expr) {
  const auto* call = expr.as<ast::Call>();
  const auto* path = (call != nullptr && call->selector == nullptr ? *call->callee : expr).as<ast::PathExpr>();
  return path != nullptr ? path->path.bare_name() : nullptr;
}

void collect_results(const ast::Expr& expr, std::vector<const ast::Expr*>& results) {
  const auto collect_arms = [&](const std::vector<ast::Arm>& arms) {
    for (const ast::Arm& arm : arms) collect_results(*arm.body, results);
  };
  if (const auto* paren = expr.as<ast::Paren>()) {
    collect_results(*paren->inner, results);
  } else if (const auto* block = expr.as<ast::Block>()) {
    if (block->tail != nullptr) collect_results(*block->tail, results);
  } else if (const auto* branch = expr.as<ast::If>()) {
    collect_results(*branch->then, results);
    if (branch->otherwise != nullptr) collect_results(*branch->otherwise, results);
  } else if (const auto* match = expr.as<ast::Match>()) {
    collect_arms(match->arms);
  } else if (const auto* polymatch = expr.as<ast::Polymatch>()) {
    collect_arms(polymatch->arms);
  } else {
    results.push_back(&expr);
  }
}

}  // namespace

Type BodyChecker::check_poly_call(const CallSite& call, const Instance& callee) {
  const FnDef& function = *callee.def->as<FnDef>();
  const auto* caller = owner_.as<FnDef>();
  const bool is_in_poly_fn = caller != nullptr && caller->is_poly();
  if (call.selector == nullptr) {
    const std::string example = is_in_poly_fn ? "_" : function.variants[0];
    error(codes::kMissingSelector, call.name, "`{}` is a `poly fn`, so a call of it needs a selector", function.name)
        .note("its variants are " + quoted_list(function.variants))
        .fix("say which to run", {call.name.file, call.name.end, call.name.end}, fmt::format("::[{}]", example));
    return check_stray_args(call);
  }

  if (is_unreached_ && is_in_poly_fn && call.selector->is<ast::Underscore>() &&
      !function.find_variant(caller->variants[variant_])) {
    return check_unreached_call(call, callee);
  }

  const std::size_t given = call.args.size() + (call.receiver != nullptr ? 1 : 0);
  const std::size_t taken = items_.signature(function).params.size();
  Selection selection{call, callee, given + 1 == taken && (call.receiver != nullptr || !function.has_self)};
  const std::size_t errors_before = diagnostics_.error_count();
  PolyCall poly{.selector = check_selector(selection)};
  if (selection.chosen.empty() || diagnostics_.error_count() != errors_before) return check_stray_args(call);

  const CallSignature signature = common_signature(selection, poly);
  body_.poly_calls[call.expr.id] = std::move(poly);
  return check_args(call, signature, &function);
}

// The callee lacks this variant, which has left before the call. Its first variant's types serve where they fit.
Type BodyChecker::check_unreached_call(const CallSite& call, const Instance& callee) {
  const CallSignature signature = signature_of(callee, call);
  if (signature.params.size() != call.args.size()) return check_args(call, signature, callee.def);
  require_bounds(callee, call.name, &call);
  for (std::size_t i = 0; i < call.args.size(); ++i) {
    check(*call.args[i], Expected::hint(signature.params[i]));
    try_coerce(*call.args[i], signature.params[i]);
  }
  body_.poly_calls[call.expr.id] = {.selector = PolyCall::Selector::Own};
  const bool fits = call.expected.type == nullptr || inference_.can_unify(call.expected.type, signature.result);
  return fits ? signature.result : types_.never();
}

PolyCall::Selector BodyChecker::check_selector(Selection& selection) {
  const ast::Expr& selector = *selection.call.selector;
  if (selector.is<ast::Underscore>()) {
    check_own_selector(selector, selection);
    return PolyCall::Selector::Own;
  }

  std::vector<const ast::Expr*> results;
  collect_results(selector, results);
  std::optional<VariantIndex> first_named;
  for (const ast::Expr* result : results) {
    selector_results_[result->id] = &selection;
    const ast::Name* name = leading_name(*result);
    if (name != nullptr && !first_named) first_named = selection.function().find_variant(name->text);
  }
  if (first_named) {
    check_coerced(selector, types_.simple(TypeKind::Variant));
    // Where the selector always leaves, the call is never made, but its arguments still need types.
    if (selection.chosen.empty()) selection.chosen.insert(*first_named);
  } else {
    check_enum_selector(selector, selection);
  }
  for (const ast::Expr* result : results) selector_results_.erase(result->id);
  return first_named ? PolyCall::Selector::Names : PolyCall::Selector::Enum;
}

std::optional<Type> BodyChecker::check_selector_result(const ast::Expr& expr, Selection& selection) {
  const ast::Name* name = leading_name(expr);
  if (name == nullptr) return std::nullopt;
  const FnDef& function = selection.function();
  const std::optional<VariantIndex> variant = function.find_variant(name->text);
  if (!variant) {
    if (locals_.find(name->text) || items_.find_value(name->text, context()) != nullptr) return std::nullopt;
    if (is_at_cursor(*name)) offer_variables();
    report_unknown_variant(function, *name);
    return failed();
  }

  selection.chosen.insert(*variant);
  info(expr.id).meaning = VariantChoice{*variant};
  const auto* call = expr.as<ast::Call>();
  if (call == nullptr) {
    if (selection.supplies) check_supplied(selection, *variant, types_.unit(), expr.span);
  } else if (!selection.supplies) {
    error(codes::kSuppliedArgument, expr.span, "`{}(…)` supplies the first argument, so the call must leave it out",
          name->text);
  } else if (call->args.size() != 1) {
    error(codes::kSuppliedArgument, expr.span, "a selector supplies one value, not {}", call->args.size());
  } else {
    const ast::Expr& value = *call->args[0];
    const Type wanted = supplied_type(selection, *variant);
    const Type supplied = check(value, Expected::firm(wanted));
    if (!try_coerce(value, wanted)) check_supplied(selection, *variant, supplied, value.span);
  }
  return types_.simple(TypeKind::Variant);
}

Type BodyChecker::supplied_type(const Selection& selection, VariantIndex variant) {
  return signature_of({selection.callee.def, selection.callee.args, variant}, selection.call).params[0];
}

void BodyChecker::check_supplied(const Selection& selection, VariantIndex variant, Type supplied, Span span) {
  const Type wanted = shallow(supplied_type(selection, variant));
  supplied = shallow(supplied);
  // Lowering finds the steps of the coercion from the two types.
  const bool widens = enumset_of(supplied) != nullptr && enumset_of(supplied) == adt_of(wanted);
  const bool are_references = supplied->is(TypeKind::Ref) && wanted->is(TypeKind::Ref);
  if (are_references ? coerce_reference(supplied, wanted, Adjustment::Kind::Borrow).has_value()
                     : widens || inference_.unify(wanted, supplied)) {
    return;
  }
  error(codes::kSuppliedArgument, span, "variant `{}` of `{}` takes `{}` first, but the selector supplies `{}`",
        selection.function().variants[variant], selection.function().name, show(wanted), show(supplied))
      .note("the call gives one argument fewer than the function takes, so the selector supplies the first");
}

void BodyChecker::check_enum_selector(const ast::Expr& selector, Selection& selection) {
  const FnDef& function = selection.function();
  const Type type = known(check(selector), selector.span);
  const Type value = type->is(TypeKind::Ref) ? known(type->pointee(), selector.span) : type;
  if (value->is(TypeKind::Error)) return;
  const auto* adt = adt_of(value);
  if (adt == nullptr || !adt->is_enum || adt->cases.empty()) {
    error(codes::kInvalidSelector, selector.span, "a selector is a variant's name, an enum or `_`, not `{}`",
          show(type))
        .note(fmt::format("the variants of `{}` are {}", function.name, quoted_list(function.variants)));
    return;
  }

  std::vector<std::string> unmatched;
  for (const CaseDef* each : adt->cases) {
    const std::optional<VariantIndex> variant = function.find_variant(each->name);
    if (!variant) {
      unmatched.push_back(each->name);
      continue;
    }
    selection.chosen.insert(*variant);
    if (!selection.supplies) continue;
    const TypeList& fields = items_.field_types(*each);
    if (fields.size() > 1) {
      error(codes::kSuppliedArgument, selector.span, "the case `{}` has {} fields, so it can't supply one argument",
            each->name, fields.size());
      continue;
    }
    const Type field = fields.empty() ? types_.unit() : instantiate(fields[0], value->args, selector.span);
    check_supplied(selection, *variant, type == value ? field : types_.ref(field, type->is_mutable), selector.span);
  }
  if (unmatched.empty()) return;
  error(codes::kUnknownVariant, selector.span, "`{}` has no variant for the {} {} of `{}`", function.name,
        unmatched.size() == 1 ? "case" : "cases", quoted_list(unmatched), adt->name)
      .label(function.span, "its variants are " + quoted_list(function.variants));
}

void BodyChecker::check_own_selector(const ast::Expr& selector, Selection& selection) {
  info(selector.id).type = types_.simple(TypeKind::Variant);
  const FnDef* caller = poly_owner(selector.span, "the selector `_`");
  if (caller == nullptr) return;
  const FnDef& function = selection.function();
  const std::string& name = caller->variants[variant_];
  if (const std::optional<VariantIndex> variant = function.find_variant(name)) {
    selection.chosen.insert(*variant);
  } else {
    report_unknown_variant(function, {name, selector.span});
  }
  if (!selection.supplies) return;
  error(codes::kSuppliedArgument, selection.call.name, "`{}` is given one argument too few, and `_` supplies none",
        function.name);
}

CallSignature BodyChecker::common_signature(const Selection& selection, PolyCall& poly) {
  const CallSite& call = selection.call;
  const FnDef& function = selection.function();
  const VariantIndex first = *selection.chosen.begin();
  bool is_reported = false;
  const auto report = [&](Span span, std::string_view what, Type ours, Type theirs, VariantIndex other) {
    if (std::exchange(is_reported, true)) return failed();
    error(codes::kTypeVariesByVariant, span, "{} is `{}` in variant `{}` of `{}`, but `{}` in `{}`", what, show(ours),
          function.variants[first], function.name, show(theirs), function.variants[other])
        .note("where a selector can yield several variants, only the argument that it supplies may differ in type");
    return failed();
  };

  CallSignature common;
  for (const VariantIndex variant : selection.chosen) {
    const Instance target{&function, selection.callee.args, variant};
    require_bounds(target, call.name, &call);
    CallSignature signature = signature_of(target, call);
    poly.targets.push_back({variant, selection.supplies ? signature.params[0] : nullptr, signature.result});
    if (selection.supplies) signature.params.erase(signature.params.begin());
    if (variant == first) {
      common = std::move(signature);
      continue;
    }
    for (std::size_t i = 0; i < common.params.size() && i < call.args.size(); ++i) {
      if (inference_.unify(common.params[i], signature.params[i])) continue;
      common.params[i] = report(call.args[i]->span, "this parameter", common.params[i], signature.params[i], variant);
    }
    if (inference_.unify(common.result, signature.result)) continue;
    const AdtDef* set = enumset_of(shallow(common.result));
    common.result = set != nullptr && set == enumset_of(shallow(signature.result))
                        ? types_.named(TypeKind::Adt, *set, {})
                        : report(call.expr.span, "the result", poly.targets[0].result, signature.result, variant);
  }
  return common;
}

void BodyChecker::report_unknown_variant(const FnDef& function, const ast::Name& name) {
  if (is_at_cursor(name)) offer_variants(function);
  Diagnostic& wrong = error(codes::kUnknownVariant, name.span, "`{}` has no variant `{}`", function.name, name.text);
  if (const auto near = closest_name(name.text, function.variants)) {
    wrong.fix(fmt::format("did you mean `{}`?", *near), name.span, *near);
  } else {
    wrong.note("its variants are " + quoted_list(function.variants));
  }
}

}  // namespace polyc::check
