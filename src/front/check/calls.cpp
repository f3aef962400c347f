#include <algorithm>

#include "base/support/suggest.h"
#include "front/check/body_checker.h"

namespace polyc::check {

Type BodyChecker::check_form(const ast::Expr& expr, const ast::Call& form, Expected expected) {
  const CallSite call{expr, form.callee->span, nullptr, form.selector, form.args, expected};
  const auto* path = form.callee->as<ast::PathExpr>();
  if (path == nullptr) {
    check(*form.callee);
    return check_value_call(call, *form.callee);
  }
  NodeInfo& callee = info(form.callee->id);
  callee.meaning = resolve_value(path->path, expected.type);
  callee.type = type_of_value(callee.meaning, call.name);
  const auto* item = callee.as<Instance>();
  if (item != nullptr && callee.type->is(TypeKind::FnItem)) return check_direct_call(call, *item);
  return check_value_call(call, *form.callee);
}

Type BodyChecker::check_form(const ast::Expr& expr, const ast::MethodCall& form, Expected expected) {
  const ast::Name& name = form.method.name;
  const CallSite call{expr, name.span, form.receiver, form.selector, form.args, expected};
  Type receiver = settled(check(*form.receiver));
  if (is_at_cursor(name)) offer_members(receiver, true);
  while (receiver->is(TypeKind::Ref)) receiver = settled(receiver->pointee());
  if (name.text == "narrow" && enumset_of(receiver) != nullptr &&
      start_lookup(name, {receiver}, true).ranks[0].empty()) {
    return check_narrow(call, form.method);
  }

  std::optional<Member> method = find_method(*form.receiver, name);
  if (!method) return check_stray_args(call);
  const Annotation written =
      items_.lower_member_args(*method->def, std::move(method->parent_args), form.method, context(), true);
  require_written_args(written.args, method->def->generics.parent_count, form.method);
  if (form.method.args) annotate(name.span, written);
  return check_direct_call(call, normalized({method->def, written.args}, name.span));
}

Type BodyChecker::check_narrow(const CallSite& call, const ast::PathSegment& method) {
  const AdtDef& set = *enumset_of(autoderef(*call.receiver));
  Type member = fresh(call.name);
  if (method.args) {
    if (method.args->args.size() != 1 || method.args->args[0].type == nullptr) {
      error(codes::kMismatchedTypes, method.args->span, "`narrow` takes one type, a member of `{}`", set.name);
      return failed();
    }
    member = lower_type(*method.args->args[0].type);
  }
  defer([this, member, &set, span = call.name] {
    const Type target = shallow(member);
    if (target->has_error || target->has_infer || enumset_of(target) == &set) return;
    error(codes::kMismatchedTypes, span, "`{}` is not a member of `{}`", show(target), set.name);
  });
  reject_selector(call, "`narrow`");
  return check_args(call, {{}, lang_type(Lang::Option, {member})}, nullptr);
}

void BodyChecker::reject_selector(const CallSite& call, std::string_view callee) {
  if (call.selector == nullptr) return;
  error(codes::kNeedlessSelector, call.selector->span, "{} is not a `poly fn`, so it takes no selector", callee);
}

void BodyChecker::check_callable_here(const FnDef& function, Span span) {
  if (function.is_unsafe && !is_unsafe_) {
    error(codes::kNeedsUnsafe, span, "`{}` is unsafe, so calling it needs an `unsafe` block", function.name);
  }
  if (!function.is_const) require_const(span, fmt::format("`{}`", function.name));
}

CallSignature BodyChecker::signature_of(const Instance& callee, const CallSite& call) {
  CallSignature signature;
  if (const auto* constructor = callee.def->as<CaseDef>()) {
    signature = {items_.field_types(*constructor), items_.type_of(*constructor->adt)};
  } else {
    const Signature& declared = items_.signature(*callee.def->as<FnDef>(), callee.variant);
    signature = {{declared.params.begin() + (call.receiver != nullptr ? 1 : 0), declared.params.end()},
                 declared.result};
  }
  for (Type& param : signature.params) param = instantiate(param, callee.args, call.name);
  signature.result = instantiate(signature.result, callee.args, call.name);
  return signature;
}

Type BodyChecker::check_direct_call(const CallSite& call, const Instance& callee) {
  info(call.expr.id).meaning = callee;
  if (const auto* function = callee.def->as<FnDef>()) {
    check_callable_here(*function, call.name);
    if (function->is_poly()) return check_poly_call(call, callee);
    if (function->is_library) defer([this, call, function] { lint_atomic_ordering(call, *function); });
  }
  reject_selector(call, fmt::format("`{}`", callee.def->name));
  require_bounds(callee, call.name, &call);
  return check_args(call, signature_of(callee, call), callee.def);
}

Type BodyChecker::check_value_call(const CallSite& call, const ast::Expr& callee) {
  const Type type = autoderef(callee);
  if (type->is(TypeKind::Error)) return check_stray_args(call);
  reject_selector(call, "this value");
  require_const(call.name, "a call through a value");

  if (type->is(TypeKind::Closure) || type->is(TypeKind::FnItem)) {
    if (const auto* function = type->def->as<FnDef>(); function != nullptr && !frame_.is_const) {
      check_callable_here(*function, call.name);
    }
    Goals goals;
    const CallSignature signature = solver_.call_signature(type, goals);
    obligations_.add(goals, {call.name});
    info(call.expr.id).meaning = type->is(TypeKind::Closure) ? CallableUse{} : CallableUse{CallMode::Fn};
    return check_args(call, signature, nullptr);
  }

  for (const Lang trait : {Lang::Fn, Lang::FnMut, Lang::FnOnce}) {
    if (!solver_.is_assumed(type, items_.lang_trait(trait))) continue;
    const TypeList args{type, fresh(call.name)};
    require(trait, args, {call.name});
    const Type params = known(args[1], call.name);
    if (!params->is(TypeKind::Tuple)) return check_stray_args(call);
    info(call.expr.id).meaning = CallableUse{solver_.call_mode(items_.lang_trait(trait))};
    return check_args(call, {params->args, project(Lang::FnOnce, "Output", args, call.name)}, nullptr);
  }
  error(codes::kNotCallable, callee.span, "expected a function, found `{}`", show(type));
  return check_stray_args(call);
}

Type BodyChecker::check_stray_args(const CallSite& call) {
  for (const ast::Expr* arg : call.args) check_coerced(*arg, failed());
  return failed();
}

void BodyChecker::check_reducer(const ast::Expr& reducer, Type type) {
  if (!type->is_mutable || type->is_slice_ref()) return;
  const Type value = type->pointee();
  const Type op = shallow(check(reducer));
  if (op->has_error || value->has_error) return;
  const auto refuse = [&](const std::string& reason) {
    error(codes::kMismatchedTypes, reducer.span, "`#[reduce]` needs a `fn({0}, {0}) -> {0}`, but {1}", show(value),
          reason);
  };
  const auto* function = op->is(TypeKind::FnItem) ? op->def->as<FnDef>() : nullptr;
  if (function == nullptr) return refuse("this is no function");
  if (function->is_unsafe) return refuse(fmt::format("`{}` is unsafe", function->name));
  Goals goals;
  const CallSignature signature = solver_.call_signature(op, goals);
  obligations_.add(goals, {reducer.span});
  const Type found = types_.tuple({types_.tuple(signature.params), signature.result});
  if (inference_.unify(found, types_.tuple({types_.tuple({value, value}), value}))) return;
  std::string params;
  for (const Type each : signature.params) params += (params.empty() ? "" : ", ") + show(each);
  refuse(fmt::format("`{}` is a `fn({}) -> {}`", function->name, params, show(signature.result)));
}

Type BodyChecker::check_args(const CallSite& call, const CallSignature& signature, const Def* callee) {
  if (call.args.size() != signature.params.size()) {
    Diagnostic& wrong = error(codes::kArgumentCount, call.name, "{} takes {}, but {} given",
                              callee != nullptr ? fmt::format("`{}`", callee->name) : "this function",
                              counted(signature.params.size(), "argument"),
                              fmt::format("{} {}", call.args.size(), call.args.size() == 1 ? "was" : "were"));
    if (callee != nullptr && !callee->is_library) wrong.label(callee->span, "declared here");
    check_stray_args(call);
    return inference_.resolve(signature.result)->has_infer ? failed() : signature.result;
  }

  // What is expected of the result tells what to expect of the arguments, but binds nothing.
  TypeList hints = signature.params;
  if (call.expected.type != nullptr && signature.result->has_infer) {
    const Inference::Trial trial(inference_);
    if (inference_.unify(signature.result, call.expected.type)) hints = inference_.resolve(hints);
  }
  // Closures come last, since the other arguments may decide the types of their parameters.
  for (const bool closures : {false, true}) {
    for (std::size_t i = 0; i < call.args.size(); ++i) {
      if (call.args[i]->is<ast::Closure>() == closures) check_arg(*call.args[i], signature.params[i], hints[i]);
    }
  }
  return signature.result;
}

void BodyChecker::check_arg(const ast::Expr& arg, Type param, Type hint) {
  if (param->has_infer) obligations_.advance();
  const bool is_guess = hint != param && !inference_.is_unknown(hint) && inference_.resolve(param)->has_infer;
  check(arg, is_guess ? Expected::hint(hint) : Expected::firm(param));
  if (is_guess && inference_.can_unify(param, hint) && try_coerce(arg, hint, Adjustment::Kind::TwoPhaseBorrow)) {
    demand(param, hint, arg.span);
  } else if (!try_coerce(arg, param, Adjustment::Kind::TwoPhaseBorrow)) {
    coerce(arg, param);
  }
}

}  // namespace polyc::check
