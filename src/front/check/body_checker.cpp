#include "front/check/body_checker.h"

#include <algorithm>

#include "base/model/type_limits.h"
#include "front/check/exhaustiveness.h"
#include "front/declare/privacy.h"
#include "front/syntax/items.h"

namespace polyc::check {
namespace {

bool mentions(Type type, Type param) {
  return type == param || std::ranges::any_of(type->args, [&](Type arg) { return mentions(arg, param); });
}

/// Applies `visit` to every type in the tables of `body`.
void for_each_type(Body& body, const std::function<void(Type&)>& visit) {
  for (auto& [id, node] : body.nodes) {
    if (node.type != nullptr) visit(node.type);
    for (Adjustment& adjustment : node.adjustments) visit(adjustment.type);
    if (auto* instance = std::get_if<Instance>(&node.meaning)) std::ranges::for_each(instance->args, visit);
    if (auto* loop = std::get_if<ForLoop>(&node.meaning)) visit(loop->iterator);
  }
  for (auto& [id, binding] : body.bindings) visit(binding.type);
  for (auto& [id, call] : body.poly_calls) {
    for (PolyCall::Target& target : call.targets) {
      if (target.supplied != nullptr) visit(target.supplied);
      visit(target.result);
    }
  }
  std::ranges::for_each(body.params, visit);
  visit(body.result);
}

}  // namespace

BodyChecker::BodyChecker(Traits& traits, VariantFacts& facts, const Def& owner, VariantIndex variant)
    : traits_(traits),
      items_(traits.items()),
      types_(items_.types()),
      diagnostics_(items_.diagnostics()),
      facts_(facts),
      owner_(owner),
      variant_(variant),
      errors_before_(diagnostics_.error_count()),
      inference_(types_),
      solver_(traits, inference_, {&owner, variant}),
      obligations_(solver_, inference_, items_),
      locals_(items_, owner.scope),
      body_{.owner = &owner, .variant = variant} {}

Body BodyChecker::run() {
  const ast::Expr* root = nullptr;
  if (const auto* function = owner_.as<FnDef>()) {
    root = function->syntax->body;
    check_function(*function);
  } else {
    root = owner_.as<ConstDef>()->value;
    frame_.is_const = true;
    body_.result = normalize(items_.type_of(owner_)->erased, root->span);
    check_coerced(*root, body_.result);
  }
  finish();
  if (!is_tainted()) check_exhaustiveness(traits_, body_, *root, facts_);
  body_.has_errors = is_tainted();
  return std::move(body_);
}

void BodyChecker::check_function(const FnDef& function) {
  const Signature& signature = items_.signature(function, variant_);
  std::vector<const ast::Pattern*> patterns;
  for (const ast::Param& param : function.syntax->params) {
    body_.params.push_back(normalize(signature.params[patterns.size()]->erased, param.type->span));
    patterns.push_back(param.pattern);
    if (param.reducer != nullptr) check_reducer(*param.reducer, body_.params.back());
  }
  const ast::Type* result = function.syntax->result;
  body_.result = normalize(signature.result->erased, result != nullptr ? result->span : function.span);
  frame_ = {.result = body_.result, .is_const = function.is_const};
  is_unsafe_ = function.is_unsafe;
  bind_all(patterns, body_.params);
  check_coerced(*function.syntax->body, body_.result);
}

void BodyChecker::finish() {
  obligations_.advance();
  std::vector<bool> is_defaulted;
  is_defaulted.reserve(unannotated_.size());
  for (const ast::Pattern* pattern : unannotated_) is_defaulted.push_back(shallow(info(pattern->id).type)->has_infer);

  obligations_.default_floats_to_f32();
  obligations_.advance();
  inference_.apply_defaults();
  obligations_.advance();
  for (const Type target : never_targets_) {
    if (!inference_.is_unknown(target)) continue;
    lint_never_fallback(target);
    inference_.unify(target, types_.unit());
  }
  obligations_.advance();
  write_back();

  for (const auto& [literal, negation] : literals_) encode_literal(*literal, negation);
  for (const auto& check : deferred_) check();
  std::unordered_set<Type> seen_types;
  // Last, and once: one such value makes others of the expressions around it.
  for (const ast::Expr* expr : checked_) {
    if (!is_tainted()) require_sized_value(*expr);
    if (!is_tainted() && !owner_.is_library && seen_types.insert(info(expr->id).type).second) {
      declare::check_type_privacy(info(expr->id).type, *owner_.scope, expr->span, diagnostics_);
    }
  }

  for (std::size_t i = 0; i < unannotated_.size(); ++i) {
    const Type type = info(unannotated_[i]->id).type;
    if (!type->is_number()) continue;
    VariantFacts::NumberVariable& number = facts_.numbers[unannotated_[i]->id];
    number.name = unannotated_[i]->as<ast::NamePattern>()->name;
    if (!is_defaulted[i]) {
      number.inferred.push_back(type);
    } else if (number.defaulted == nullptr) {
      number.defaulted = type;
      number.defaulted_in = owner_.as<FnDef>()->variants[variant_];
    }
  }
}

void BodyChecker::write_back() {
  std::vector<Type> unknown;
  const auto settle = [&](Type& type) {
    type = inference_.resolve(type);
    if (type->has_infer) {
      inference_.collect_unbound(type, unknown);
      type = types_.error();
    } else if (type->has_error) {
      body_.has_errors = true;
    } else if (has_too_many_parts(type)) {
      // It has grown since its expression was checked, as its variables were bound.
      if (!is_tainted()) report_too_many_parts(diagnostics_, owner_.span);
      type = failed();
    }
  };
  for_each_type(body_, settle);
  for (ClosureDef* closure : closures_) {
    std::ranges::for_each(closure->params, settle);
    settle(closure->result);
  }
  settle_annotations();
  if (!is_tainted()) obligations_.report_undecided();
  if (unknown.empty() || is_tainted()) return;
  const Type first = *std::ranges::min_element(unknown, {}, &TypeNode::number);
  error(codes::kCannotInfer, inference_.origin(first), "type annotations needed").caret("its type can't be inferred");
}

void BodyChecker::check_sized(const Instance& instance, Span span) {
  for (std::size_t i = 0; i < instance.args.size(); ++i) {
    const Type arg = inference_.resolve(instance.args[i]);
    const ParamDef& param = *instance.def->generics.params[i];
    require_sized_elements(arg, span);
    if (param.may_be_unsized || !may_be_unsized(arg)) continue;
    error(codes::kUnsatisfiedBound, span, "the size of `{}` is not known at compile time", show(arg))
        .note(fmt::format("the parameter `{}` of `{}` must be `Sized`", param.name, instance.def->name));
  }
}

bool BodyChecker::may_be_unsized(Type type) {
  type = shallow(type);
  if (!type->is(TypeKind::Param) && !type->is(TypeKind::Projection)) return type->is(TypeKind::Slice);
  return solver_.evaluate({&items_.lang_trait(Lang::Sized), {type}}) == Answer::No;
}

void BodyChecker::require_sized(Type type, Span span) {
  if (!may_be_unsized(type)) return;
  error(codes::kUnsatisfiedBound, span, "the size of `{}` is not known at compile time", show(type))
      .help(shallow(type)->is(TypeKind::Slice) ? "a slice is used through a reference, such as `&values[1..]`"
                                               : "use it through a reference, or add a bound that it is `Sized`");
}

void BodyChecker::require_sized_elements(Type type, Span span) {
  if (type->args.empty() || is_tainted() || !with_sized_elements_.insert(type).second) return;
  for (const Type arg : type->args) {
    if (type->is(TypeKind::Tuple) || type->is_sequence()) require_sized(arg, span);
    require_sized_elements(arg, span);
  }
}

void BodyChecker::require_sized_value(const ast::Expr& expr) {
  const Type type = info(expr.id).type;
  TypeList parts;
  if (expr.is<ast::Closure>()) {
    parts = type->def->as<ClosureDef>()->params;
    parts.push_back(type->def->as<ClosureDef>()->result);
  } else if (expr.is<ast::Tuple>() || expr.is<ast::Array>() || expr.is<ast::Repeat>() || expr.is<ast::Range>()) {
    parts = type->args;
  } else if (may_be_unsized(type) && !is_place(expr)) {
    parts = {type};
  }
  const auto found = std::ranges::find_if(parts, [this](Type part) { return may_be_unsized(part); });
  if (found != parts.end()) require_sized(*found, expr.span);
}

NameContext BodyChecker::context() {
  return {&locals_.scope(), &owner_, variant_, [this](Span span) { return fresh(span); }};
}

Type BodyChecker::settled(Type type) {
  if (shallow(type)->is(TypeKind::Infer)) obligations_.advance();
  return shallow(type);
}

Type BodyChecker::known(Type type, Span span) {
  type = settled(type);
  if (!inference_.is_unknown(type)) return type;
  if (!is_tainted()) error(codes::kCannotInfer, span, "type annotations needed").caret("its type must be known here");
  inference_.unify(type, types_.error());
  return failed();
}

Type BodyChecker::failed() {
  body_.has_errors = true;
  return types_.error();
}

Type BodyChecker::lower_type(const ast::Type& type) {
  const Type written = items_.lower_type(type, context());
  annotate(type.span, {written});
  if (written->has_error) failed();
  require_well_formed(written->erased, type.span);
  const Type normal = normalize(written->erased, type.span);
  defer([this, normal, span = type.span] { require_sized_elements(inference_.resolve(normal), span); });
  return normal;
}

void BodyChecker::require_well_formed(Type type, Span span) {
  constexpr std::uint32_t kDeepestChecked = 16;  // An alias can double a type's size at each level.
  if (type->depth > kDeepestChecked) return;
  for (const Type arg : type->args) require_well_formed(arg, span);
  if (type->is(TypeKind::Adt)) require_bounds(normalized({type->def, type->args}, span), span);
  if (type->is(TypeKind::Projection)) require_bounds(normalized({type->def->parent, type->args}, span), span);
}

void BodyChecker::require_written_args(const TypeList& args, std::size_t first, const ast::PathSegment& segment) {
  if (!segment.args) return;
  for (const Type arg : std::span(args).subspan(first)) require_well_formed(arg->erased, segment.args->span);
}

Type BodyChecker::normalize(Type type, Span span) {
  if (!type->has_projection) return type;
  Goals goals;
  solver_.set_origin(span);
  type = solver_.normalize(type, goals);
  obligations_.add(goals, {span});
  return type;
}

Type BodyChecker::instantiate(Type declared, const TypeList& args, Span span) {
  const Type type = types_.substitute(declared->erased, args);
  return declared->has_projection ? normalize(type, span) : type;
}

Type BodyChecker::project(Lang trait, std::string_view alias, TypeList args, Span span) {
  const Def& member = *items_.lang_trait(trait).find_member(alias);
  Goals goals;
  solver_.set_origin(span);
  const Type type = solver_.normalize(types_.named(TypeKind::Projection, member, std::move(args)), goals);
  // The caller has required the trait, and that goal reports it if it doesn't hold.
  obligations_.add(goals, {.span = span, .report = [this] { failed(); }});
  return type;
}

Type BodyChecker::lang_type(Lang adt, TypeList args) {
  return types_.named(TypeKind::Adt, items_.lang_adt(adt), std::move(args));
}

bool BodyChecker::is_lang(Type type, Lang adt) const {
  return type->is(TypeKind::Adt) && type->def == &items_.lang_adt(adt);
}

void BodyChecker::require(Lang trait, TypeList args, Cause cause) {
  obligations_.add({{{&items_.lang_trait(trait), std::move(args)}}}, std::move(cause));
}

void BodyChecker::require_bounds(const Instance& instance, Span span, const CallSite* call) {
  if (instance.args.empty()) return;
  const auto* constructor = instance.def->as<CaseDef>();
  const Def& def = constructor != nullptr ? *constructor->adt : *instance.def;

  // A bound on a parameter is blamed on the first argument that decides it.
  const auto blame = [&](Type subject) {
    const auto* function = def.as<FnDef>();
    if (call == nullptr || function == nullptr) return span;
    const TypeList& params = items_.signature(*function, instance.variant).params;
    if (params.size() < call->args.size()) return span;
    const std::size_t skipped = params.size() - call->args.size();
    for (std::size_t i = 0; i < params.size(); ++i) {
      if (mentions(params[i]->erased, subject)) return i < skipped ? span : call->args[i - skipped]->span;
    }
    return span;
  };
  for (const Bound& bound : items_.predicates(def, instance.variant).bounds) {
    Goals goals;
    solver_.set_origin(span);
    solver_.add_bound(bound, instance.args, goals);
    obligations_.add(goals, {blame(bound.trait.self()->erased), &def, bound.span});
  }
  defer([this, instance, span] { check_sized(instance, span); });
}

void BodyChecker::require_const(Span span, std::string_view what) {
  if (!frame_.is_const || owner_.is_library) return;
  error(codes::kNotConst, span, "{} can't run in a {}", what, owner_.kind == DefKind::Fn ? "`const fn`" : "constant")
      .note("only a `const fn` can be called at compile time, and a trait's method is never one");
}

}  // namespace polyc::check
