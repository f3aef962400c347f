#include "front/check/well_formed/obligations.h"

#include <algorithm>
#include <utility>

#include "front/check/well_formed/codes.h"

namespace polyc::well_formed {

Bound substitute(const Bound& bound, const TypeList& args, Types& types) {
  const auto apply = [&](Type type) { return types.substitute(type, args)->erased; };
  Bound result{.trait = {bound.trait.trait, {}}, .span = bound.span};
  for (const Type arg : bound.trait.args) result.trait.args.push_back(apply(arg));
  for (const ProjectionBound& each : bound.projections) {
    result.projections.push_back({apply(each.projection), apply(each.type)});
  }
  return result;
}

ItemObligations::ItemObligations(Traits& traits, Environment environment)
    : traits_(traits),
      items_(traits.items()),
      environment_(environment),
      variant_(items_.diagnostics(), environment.owner != nullptr
                                         ? items_.variant_context(*environment.owner, environment.variant)
                                         : std::nullopt) {}

Diagnostic* ItemObligations::require(const Bound& bound, Span at) {
  TraitRef goal = bound.trait;
  for (Type& arg : goal.args) arg = traits_.normalize(arg, environment_);
  if (std::ranges::any_of(goal.args, &TypeNode::has_error)) return nullptr;
  if (!traits_.holds(goal, environment_)) {
    Diagnostic& error =
        items_.diagnostics().error(codes::kUnsatisfiedBound, at, "the trait bound `{}: {}` is not satisfied",
                                   to_string(goal.self()), to_string(goal));
    if (goal.self()->is(TypeKind::Param)) {
      error.help(fmt::format("add the bound `{}: {}`", to_string(goal.self()), to_string(goal)));
    }
    return &error;
  }
  for (const ProjectionBound& each : bound.projections) {
    const Type actual = traits_.normalize(each.projection, environment_);
    const Type expected = traits_.normalize(each.type, environment_);
    if (actual == expected || actual->has_error || expected->has_error) continue;
    return &items_.diagnostics().error(codes::kProjectionMismatch, at, "`{}` must be `{}`, but it is `{}`",
                                       to_string(each.projection->erased), to_string(expected), to_string(actual));
  }
  return nullptr;
}

void ItemObligations::require_unassumed(const Bound& bound, Span at) {
  const Environment own = std::exchange(environment_, {});
  require(bound, at);
  environment_ = own;
}

Diagnostic* ItemObligations::require_sized(Type type, Span at, std::string_view what) {
  const bool may_be_unsized = type->is(TypeKind::Slice) || type->is(TypeKind::Param) || type->is(TypeKind::Projection);
  if (!may_be_unsized || type->has_error) return nullptr;
  const Type normal = traits_.normalize(type, environment_);
  if (normal->has_error || traits_.holds({&items_.lang_trait(Lang::Sized), {normal}}, environment_)) return nullptr;
  return &items_.diagnostics()
              .error(codes::kUnsatisfiedBound, at, "the size of `{}` is not known at compile time", to_string(normal))
              .note(fmt::format("{} must be `Sized`", what))
              .help(normal->is(TypeKind::Slice) ? fmt::format("borrow it: `&{}`", to_string(normal))
                                                : fmt::format("add the bound `{}: Sized`", to_string(normal)));
}

void ItemObligations::require_predicates(const Def& def, const TypeList& args, Span at) {
  for (const ParamDef* param : def.generics.params) {
    if (param->is_const || param->may_be_unsized) continue;
    require_sized(args[param->type->number], at, fmt::format("the argument for `{}` of `{}`", param->name, def.name));
  }
  for (const Bound& bound : items_.predicates(def).bounds) {
    if (bound.trait.trait == &def && bound.span == def.span) continue;
    Diagnostic* error = require(substitute(bound, args, items_.types()), at);
    if (error != nullptr && !def.is_library) error->label(bound.span, "required by this bound");
  }
}

void ItemObligations::check_type(Type type, Span at) {
  type = type->erased;
  if (type->has_error || type->args.empty() || !checked_.insert(type).second) return;
  for (const Type arg : type->args) check_type(arg, at);
  if (type->is(TypeKind::Adt)) {
    require_predicates(*type->def, type->args, at);
  } else if (type->is(TypeKind::Projection)) {
    require({.trait = {type->def->parent->as<TraitDef>(), type->args}}, at);
  } else if (type->is_sequence()) {
    require_sized(type->element(), at, "an element");
  } else if (type->is(TypeKind::Tuple)) {
    for (const Type arg : type->args) require_sized(arg, at, "an element of a tuple");
  }
}

}  // namespace polyc::well_formed
