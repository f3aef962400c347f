// The part of `TypeLowering` for traits and bounds.
#include <algorithm>
#include <array>

#include "front/declare/codes.h"
#include "front/declare/generics.h"
#include "front/declare/lifetimes.h"
#include "front/declare/type_lowering.h"

namespace polyc::declare {
namespace {

/// A variant generic may bring an elided lifetime into a bound, which then holds for every lifetime.
Bound with_elided_quantified(Types& types, Bound bound) {
  const Region every = {Region::Kind::Bound, binder_size(bound)};
  const auto quantify = [&](Type& type) {
    type =
        map_regions(types, type, [&](Region region) { return region.kind == Region::Kind::Unknown ? every : region; });
  };
  std::ranges::for_each(bound.trait.args, quantify);
  for (ProjectionBound& each : bound.projections) {
    quantify(each.projection);
    quantify(each.type);
  }
  return bound;
}

}  // namespace

bool TypeLowering::check_sugar(const TraitDef& trait, const ast::PathSegment& segment) {
  const bool is_callable = std::ranges::any_of(std::array{Lang::Fn, Lang::FnMut, Lang::FnOnce},
                                               [&](Lang item) { return queries_.names.lang_item(item) == &trait; });
  const bool is_parenthesized = segment.args && segment.args->is_parenthesized;
  if (is_callable && !is_parenthesized && segment.args && !context_.scope->module->is_library) {
    diagnostics_.error(codes::kParenthesizedArgs, segment.args->span,
                       "`{0}` takes its arguments in parentheses: `{0}(A, B) -> R`", trait.name);
  }
  return is_callable && is_parenthesized;
}

Signature TypeLowering::lower_sugar(const ast::GenericArgs& args) {
  const auto* tuple = args.args.empty() ? nullptr : args.args[0].type->as<ast::TupleType>();
  if (tuple == nullptr) return {{types_.error()}, types_.error()};
  return lower_signature(tuple->elements, args.bindings.empty() ? nullptr : args.bindings[0].type, false,
                         {Region::Kind::Bound, static_cast<std::uint32_t>(binder_.size())});
}

TraitRef TypeLowering::lower_trait_ref(const TraitDef& trait, Type self, const ast::PathSegment& segment,
                                       Omitted omitted) {
  if (check_sugar(trait, segment)) return {&trait, {self, types_.tuple(lower_sugar(*segment.args).params)}};
  LoweredArgs lowered = lower_args(trait, {self}, segment, omitted);
  return {&trait, std::move(lowered.args), std::move(lowered.regions)};
}

std::optional<TraitRef> TypeLowering::lower_qualifier(const ast::Path& path) {
  const Type self = lower(*path.self_type);
  const TraitDef* trait = queries_.paths.resolve_trait(path, path.trait_segments, context_);
  if (trait == nullptr) return std::nullopt;
  const ast::PathSegment& segment = path.segments[path.trait_segments - 1];
  reject_bindings(segment);
  if (segment.args && segment.args->is_parenthesized) {
    diagnostics_.error(codes::kMisplacedBinding, segment.args->span,
                       "`{}(…)` gives its result, which only a bound can do", trait->name);
  }
  return lower_trait_ref(*trait, self, segment);
}

void TypeLowering::bind_lifetimes(const ast::Bound& bound, const ast::WhereClause* clause) {
  binder_.clear();
  if (clause != nullptr) {
    for (const ast::Name& lifetime : clause->for_lifetimes) binder_.emplace_back(lifetime.text);
  }
  for (const ast::Name& lifetime : bound.for_lifetimes) binder_.emplace_back(lifetime.text);
}

void TypeLowering::check_binder(const std::vector<ast::Name>& lifetimes) {
  std::vector<std::string> earlier;
  for (const ast::Name& name : lifetimes) {
    check_lifetime_name(name, context_.owner->generics.lifetimes, earlier, diagnostics_);
    earlier.push_back(name.text);
  }
}

void TypeLowering::check_binding_lifetimes(Bound& bound) {
  for (std::uint32_t index = 0; index < binder_size(bound); ++index) {
    const Region region = {Region::Kind::Bound, index};
    const auto names_it = [&](const ProjectionBound& each) { return mentions(each.type, region); };
    if (mentions(bound.trait, region, Occurring::Constraining) || std::ranges::none_of(bound.projections, names_it) ||
        std::ranges::any_of(bound.trait.args, &TypeNode::has_error)) {
      continue;
    }
    diagnostics_
        .error(codes::kLifetimeOnlyInBinding, bound.span,
               "an associated type names {}, which the trait's inputs don't tell",
               index < binder_.size() ? fmt::format("`{}`", binder_[index]) : "an elided lifetime")
        .help("declare the lifetime among the item's generics, and write it in the type");
    for (ProjectionBound& each : bound.projections) each.type = types_.error();
    return;
  }
}

TraitRef TypeLowering::lower_bound_trait(const TraitDef& trait, const ast::Bound& bound, const ast::WhereClause* clause,
                                         Type self) {
  bind_lifetimes(bound, clause);
  return lower_trait_ref(trait, self, bound.trait.segments.back());
}

void TypeLowering::lower_bound(const ast::Bound& bound, const ast::WhereClause* clause, Type subject,
                               Predicates& into) {
  bind_lifetimes(bound, clause);
  if (clause != nullptr && !clause->for_lifetimes.empty() && !bound.for_lifetimes.empty()) {
    diagnostics_.error(codes::kNestedQuantifiers, bound.span, "a bound has `for<…>` inside another")
        .help("declare all the lifetimes in one");
  }
  check_binder(bound.for_lifetimes);
  if (bound.is_relaxed) check_relaxed(bound);
  if (!bound.lifetime.text.empty()) {
    into.outlives.push_back(
        {.type = subject, .shorter = lower_lifetime(bound.lifetime, bound.span), .span = bound.span});
  }
  const TraitDef* trait = queries_.trait_named({&bound, clause, context_.owner});
  if (trait == nullptr) return;
  const ast::PathSegment& segment = bound.trait.segments.back();
  const std::size_t errors_before = diagnostics_.error_count();
  Bound lowered{.span = bound.span};
  if (check_sugar(*trait, segment)) {
    const Signature signature = lower_sugar(*segment.args);
    lowered.trait = {trait, {subject, types_.tuple(signature.params)}};
    lower_binding({"Output", bound.span}, signature.result, lowered);
  } else {
    lowered.trait = lower_trait_ref(*trait, subject, segment);
    if (segment.args && !segment.args->is_parenthesized) {
      for (const ast::AssocBinding& each : segment.args->bindings) lower_binding(each.name, lower(*each.type), lowered);
    }
  }
  // A lifetime that is in error is unknown too.
  if (diagnostics_.error_count() == errors_before) {
    lowered = with_elided_quantified(types_, std::move(lowered));
    check_binding_lifetimes(lowered);
  }
  into.bounds.push_back(std::move(lowered));
}

void TypeLowering::lower_binding(const ast::Name& name, Type value, Bound& bound) {
  TypeList found;
  find_projections(bound.trait, name.text, found);
  const Type projection = choose_projection(found, name, bound.trait.trait->name);
  if (!projection->is(TypeKind::Projection)) return;
  if (std::ranges::count(bound.projections, projection, &ProjectionBound::projection) != 0) {
    diagnostics_.error(codes::kMalformedGenerics, name.span, "`{}` is already given", name.text);
    return;
  }
  bound.projections.push_back({projection, value});
}

void TypeLowering::check_relaxed(const ast::Bound& bound) {
  const TraitDef* trait = queries_.paths.resolve_trait(bound.trait, bound.trait.segments.size(), context_);
  if (trait == nullptr) return;
  if (trait == queries_.names.lang_item(Lang::Sized)) return queries_.paths.reject_args(bound.trait.segments.back());
  diagnostics_.error(codes::kMalformedGenerics, bound.span, "only `Sized` can be relaxed with `?`");
}

void TypeLowering::lower_param_bounds(const ast::GenericParam& param, Type subject, Predicates& into) {
  for (const ast::Bound& bound : param.bounds) lower_bound(bound, nullptr, subject, into);
}

void TypeLowering::lower_lifetime_bounds(const ast::Name& lifetime, const std::vector<ast::Bound>& bounds,
                                         Predicates& into) {
  const Region longer = named_lifetime(lifetime);
  for (const ast::Bound& bound : bounds) {
    if (bound.lifetime.text.empty()) {
      diagnostics_.error(codes::kMalformedGenerics, bound.span, "only a lifetime can bound a lifetime");
    } else {
      into.outlives.push_back({nullptr, longer, named_lifetime(bound.lifetime), bound.span});
    }
  }
}

void TypeLowering::lower_clause(const ast::WhereClause& clause, Predicates& into) {
  bind_lifetimes({}, &clause);
  check_binder(clause.for_lifetimes);
  if (clause.type == nullptr) {
    lower_lifetime_bounds(clause.lifetime, clause.bounds, into);
    // `where 'a:` asks nothing, but makes the lifetime early-bound.
    if (clause.bounds.empty()) lower_lifetime_bounds(clause.lifetime, {{.lifetime = clause.lifetime}}, into);
    return;
  }
  const Type subject = lower(*clause.type);
  for (const ast::Bound& bound : clause.bounds) lower_bound(bound, &clause, subject, into);
}

void TypeLowering::lower_predicates(Predicates& into) {
  const Def& def = *context_.owner;
  const ast::Generics& generics = *generics_syntax(def);
  for (const ast::GenericParam& param : generics.params) {
    if (param.kind == ast::GenericParam::Kind::Lifetime) lower_lifetime_bounds(param.name, param.bounds, into);
  }
  for (const ParamDef* param : std::span(def.generics.params).subspan(def.generics.parent_count)) {
    if (const ast::GenericParam* syntax = declared(*param).syntax) lower_param_bounds(*syntax, param->type, into);
    if (const ast::Type* opaque = declared(*param).impl_type) {
      for (const ast::Bound& bound : opaque->as<ast::ImplType>()->bounds)
        lower_bound(bound, nullptr, param->type, into);
    }
  }
  if (const auto* function = def.as<FnDef>(); function != nullptr && function->is_poly()) {
    const auto& params = function->syntax->variant_generics;
    for (std::size_t index = 0; index < params.size(); ++index) {
      lower_param_bounds(params[index], lower_variant_generic(*function, index), into);
    }
  }
  for (const ast::WhereClause& clause : generics.clauses) {
    if (def.kind != DefKind::Trait || !is_named(clause.type, "Self")) lower_clause(clause, into);
  }
}

}  // namespace polyc::declare
