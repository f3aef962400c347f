#include "front/declare/queries.h"

#include <algorithm>
#include <string>

#include "base/support/internal_error.h"
#include "front/declare/codes.h"
#include "front/declare/derive.h"
#include "front/declare/generics.h"
#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"
#include "front/declare/type_lowering.h"

namespace polyc::declare {
namespace {

const FnDef* poly_function(const Def& owner) {
  const auto* function = enclosing_item(owner).as<FnDef>();
  return function != nullptr && function->is_poly() ? function : nullptr;
}

bool is_derived(const Def& def) {
  const auto* impl = def.as<ImplDef>();
  return impl != nullptr && impl->is_derived;
}

std::string title(const Def& def) {
  if (is_unnamed_const(def)) return "this constant";
  if (def.kind == DefKind::Impl) return "this `impl`";
  return fmt::format("the {} `{}`", describe(def), def.name);
}

Region first_free_region(const Def& def) {
  return {Region::Kind::Param, static_cast<std::uint32_t>(def.generics.lifetimes.size())};
}

/// The region that the first lifetime elided in the header of `impl` stands for.
Region first_header_region(const ImplDef& impl) {
  const auto& lifetimes = impl.generics.lifetimes;
  return {Region::Kind::Param, static_cast<std::uint32_t>(std::ranges::find(lifetimes, "'_") - lifetimes.begin())};
}

}  // namespace

std::uint64_t Queries::key(const Def& def, VariantIndex variant) {
  return (std::uint64_t{def.id} << 32U) | (variant != 0 && poly_function(def) != nullptr ? variant : 0);
}

void Queries::report_cycle(const Def& def, bool is_cycle) {
  if (!is_cycle) {
    diagnostics.error(codes::kDeclarationDepth, running_.front()->span,
                      "{} is defined through others past the limit of nesting {} deep", title(*running_.front()),
                      kMaxDepth);
    return;
  }
  const Diagnostics::VariantScope scope(diagnostics, std::nullopt);
  Diagnostic& error = diagnostics.error(codes::kCycle, def.span, "cycle: {} is defined in terms of itself", title(def));
  for (auto step = std::ranges::find(running_, &def); step != running_.end(); ++step) {
    if (*step != &def) error.label((*step)->span, "the cycle goes through " + title(**step));
  }
}

const Signature& Queries::signature(const FnDef& function, VariantIndex variant) {
  const auto compute = [&] {
    if (function.syntax == nullptr) return derived_signature(function, *this);
    std::vector<const ast::Type*> params;
    for (const ast::Param& param : function.syntax->params) params.push_back(param.type);
    return TypeLowering(*this, context_of(function, variant))
        .lower_signature(params, function.syntax->result, function.has_self, first_free_region(function));
  };
  return memoize(signatures_, function, variant, compute, [&] {
    const std::size_t count = function.syntax != nullptr ? function.syntax->params.size() : 0;
    return Signature{TypeList(count, types.error()), types.error(), first_free_region(function).index};
  });
}

Type Queries::type_of(const Def& def) {
  return memoize(types_, def, 0, [&] { return compute_type(def); }, [&] { return types.error(); });
}

Type Queries::compute_type(const Def& def) {
  TypeLowering lowering(*this, context_of(def));
  if (def.kind == DefKind::Adt) {
    return make_named(types, TypeKind::Adt, def, def.generics.identity, identity_regions(def));
  }
  if (const auto* of = def.as<CaseDef>()) return type_of(*of->adt);
  if (const auto* alias = def.as<AliasDef>()) return compute_alias(*alias);
  if (const auto* param = def.as<ParamDef>()) {
    return param->is_const ? lowering.lower_const_param_type(*declared(*param).syntax) : param->type;
  }
  if (const auto* impl = def.as<ImplDef>()) {
    if (impl->is_derived) return derived_self_type(*impl, *this);
    lowering.elide({Elision::Kind::Fresh, first_header_region(*impl), true});
    return lowering.lower(*def.item->as<ast::Impl>()->self_type);
  }
  ensure(def.kind == DefKind::Const, "this kind of item has no type");
  if (is_unnamed_const(def)) return static_cast<const UnnamedConst&>(def).type;
  return compute_constant(*def.as<ConstDef>());
}

Type Queries::compute_constant(const ConstDef& constant) {
  const ast::Type* written = constant.item->as<ast::Const>()->type;
  if (written == nullptr) return types.error();
  TypeLowering lowering(*this, context_of(constant));
  // Where other lifetimes are in scope, `'static` is not the only one that could be meant.
  const bool has_rivals = !constant.generics.lifetimes.empty();
  const bool is_in_impl = is_member(constant) && constant.parent->kind == DefKind::Impl;
  if (!has_rivals || is_in_impl) lowering.elide({Elision::Kind::Fixed, {Region::Kind::Static}, is_member(constant)});
  if (has_rivals && is_in_impl && count_elided_lifetimes(*written) != 0) {
    diagnostics.error(codes::kElidedInAssociatedConstant, written->span, "this constant's lifetimes must be named")
        .help("write `'static`, or a lifetime of the `impl`");
  }
  return lowering.lower(*written);
}

Type Queries::compute_alias(const AliasDef& alias) {
  const auto& syntax = *alias.item->as<ast::Alias>();
  if (is_member(alias) && alias.parent->kind == DefKind::Trait) {
    if (syntax.type != nullptr) {
      diagnostics.error(codes::kRefused, syntax.type->span, "an associated type can't have a default");
    }
    return make_named(types, TypeKind::Projection, alias, alias.generics.identity, identity_regions(alias));
  }
  if (!syntax.bounds.empty()) {
    diagnostics.error(codes::kMalformedGenerics, syntax.bounds[0].span, "only a trait's associated type has bounds");
  }
  if (syntax.type != nullptr) return TypeLowering(*this, context_of(alias)).lower(*syntax.type);
  diagnostics.error(codes::kMissingDefinition, alias.span, "the type `{0}` needs a definition: `type {0} = …;`",
                    alias.name);
  return types.error();
}

const TraitRef& Queries::trait_of(const ImplDef& impl) {
  ensure(impl.trait != nullptr, "an inherent impl has no trait");
  const auto compute = [&] {
    if (impl.is_derived) return derived_trait(impl, *this);
    const auto& syntax = *impl.item->as<ast::Impl>();
    Region first = first_header_region(impl);
    first.index += count_elided_lifetimes(*syntax.self_type);
    TypeLowering lowering(*this, context_of(impl));
    lowering.elide({Elision::Kind::Fresh, first, true});
    lowering.reject_bindings(syntax.trait->segments.back());
    return lowering.lower_trait_ref(*impl.trait, type_of(impl), syntax.trait->segments.back());
  };
  return memoize(traits_, impl, 0, compute,
                 [&] { return TraitRef{impl.trait, TypeList(impl.trait->generics.params.size(), types.error())}; });
}

const TypeList& Queries::field_types(const CaseDef& of) {
  const auto compute = [&] {
    const AdtDef* set = of.adt->set;
    if (set != nullptr && set != of.adt) return field_types(*set->cases[of.number]);
    TypeLowering lowering(*this, context_of(*of.adt));
    TypeList fields;
    for (const ast::FieldDecl& field : declared(of).field_syntax->list) fields.push_back(lowering.lower(*field.type));
    return fields;
  };
  return memoize(fields_, of, 0, compute, [&] { return TypeList(of.fields.size(), types.error()); });
}

Type Queries::default_of(const ParamDef& param) {
  const ast::GenericParam* syntax = declared(param).syntax;
  if (syntax == nullptr || (syntax->default_value.type == nullptr && syntax->default_value.value == nullptr)) {
    return nullptr;
  }
  const auto compute = [&] {
    const Type value = TypeLowering(*this, context_of(*param.parent)).lower_arg(syntax->default_value, param);
    const auto earlier = std::span(param.parent->generics.identity).first(param.type->number);
    if (value->has_error || !Substitution{types, earlier, {}}(value)->has_error) return value;
    diagnostics.error(codes::kForwardDefault, param.span, "the default of `{}` can use only the parameters before it",
                      param.name);
    return types.error();
  };
  return memoize(defaults_, param, 0, compute, [&] { return types.error(); });
}

const Predicates& Queries::predicates(const Def& def, VariantIndex variant) {
  if (def.kind == DefKind::Case || def.kind == DefKind::Closure) return predicates(*def.parent, variant);
  return memoize(
      predicates_, def, variant, [&] { return compute_predicates(def, variant); }, [] { return Predicates{}; });
}

Predicates Queries::compute_predicates(const Def& def, VariantIndex variant) {
  if (is_derived(def)) return derived_predicates(*def.as<ImplDef>(), *this);
  Predicates all = is_member(def) ? predicates(*def.parent, 0) : Predicates{};
  if (const auto* trait = def.as<TraitDef>()) {
    all.bounds.push_back({{trait, def.generics.identity, identity_regions(def)}, {}, def.span});
  }
  if (generics_syntax(def) != nullptr) TypeLowering(*this, context_of(def, variant)).lower_predicates(all);
  return all;
}

const Predicates& Queries::supertraits(const TraitDef& trait) {
  const auto compute = [&] {
    Predicates all;
    TypeLowering lowering(*this, context_of(trait));
    for (const WrittenBound& bound : bounds_on(trait, "Self")) {
      const TraitDef* super = trait_named(bound);
      if (super != nullptr && std::ranges::count(ancestors(*super), &trait) != 0) continue;
      lowering.lower_bound(*bound.syntax, bound.clause, trait.generics.identity[0], all);
    }
    check_supertrait_cycle(trait);
    return all;
  };
  return memoize(bounds_, trait, 0, compute, [] { return Predicates{}; });
}

void Queries::check_supertrait_cycle(const TraitDef& trait) {
  // Of the traits in a cycle, the first reports it.
  const TraitDef* first = &trait;
  for (const TraitDef* above : ancestors(trait)) {
    if (above->id < first->id && std::ranges::count(ancestors(*above), &trait) != 0) first = above;
  }
  for (const WrittenBound& bound : bounds_on(*first, "Self")) {
    const TraitDef* super = trait_named(bound);
    if (super == nullptr || std::ranges::count(ancestors(*super), first) == 0) continue;
    diagnostics.error(codes::kCycle, bound.syntax->span, "cycle: the trait `{}` is its own supertrait", first->name);
  }
}

OwnLifetimes Queries::own_lifetimes(const FnDef& function) {
  return classify_lifetimes(function, signature(function, 0), predicates(function, 0));
}

const Predicates& Queries::alias_bounds(const AliasDef& alias) {
  const auto compute = [&] {
    const auto& written = alias.item->as<ast::Alias>()->bounds;
    Predicates all;
    if (alias.parent->kind != DefKind::Trait) return all;
    TypeLowering lowering(*this, context_of(alias));
    for (const ast::Bound& bound : written) lowering.lower_bound(bound, nullptr, type_of(alias), all);
    const Def* sized = names.lang_item(Lang::Sized);
    if (sized != nullptr && !has_relaxed_bound(written)) {
      all.bounds.push_back({{sized->as<TraitDef>(), {type_of(alias)}}, {}, alias.span});
    }
    return all;
  };
  return memoize(bounds_, alias, 0, compute, [] { return Predicates{}; });
}

std::vector<WrittenBound> bounds_on(const Def& item, std::string_view subject) {
  std::vector<WrittenBound> found = is_member(item) ? bounds_on(*item.parent, subject) : std::vector<WrittenBound>();
  const ast::Generics* generics = generics_syntax(item);
  if (generics == nullptr) return found;
  const auto add = [&](const std::vector<ast::Bound>& bounds, const ast::WhereClause* clause) {
    for (const ast::Bound& bound : bounds) found.push_back({&bound, clause, &item});
  };
  const auto add_params = [&](const std::vector<ast::GenericParam>& params) {
    for (const ast::GenericParam& param : params) {
      if (param.name.text == subject) add(param.bounds, nullptr);
    }
  };
  if (const auto* trait = item.item->as<ast::Trait>(); trait != nullptr && subject == "Self") {
    add(trait->supertraits, nullptr);
  }
  if (const auto* function = item.item->as<ast::Function>()) add_params(function->variant_generics);
  add_params(generics->params);
  for (const ast::WhereClause& clause : generics->clauses) {
    if (is_named(clause.type, subject)) add(clause.bounds, &clause);
  }
  return found;
}

const TraitDef* Queries::trait_named(const WrittenBound& bound) {
  const ast::Bound& syntax = *bound.syntax;
  if (!syntax.lifetime.text.empty() || syntax.is_relaxed) return nullptr;
  const auto [cached, is_new] = bound_traits_.try_emplace(&syntax);
  if (is_new) {
    const Diagnostics::VariantScope scope(diagnostics, std::nullopt);
    cached->second = paths.resolve_trait(syntax.trait, syntax.trait.segments.size(), context_of(*bound.owner));
  }
  return cached->second;
}

const std::vector<const TraitDef*>& Queries::ancestors(const TraitDef& trait) {
  std::vector<const TraitDef*>& all = ancestors_[&trait];
  if (!all.empty()) return all;
  all.push_back(&trait);
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (const WrittenBound& bound : bounds_on(*all[next], "Self")) {
      const TraitDef* super = trait_named(bound);
      if (super != nullptr && std::ranges::count(all, super) == 0) all.push_back(super);
    }
  }
  return all;
}

std::optional<TraitRef> Queries::trait_ref(const WrittenBound& bound, Type self, VariantIndex variant) {
  const TraitDef* trait = trait_named(bound);
  if (trait == nullptr) return std::nullopt;
  if (std::ranges::count(running_bounds_, bound.syntax) != 0) {
    diagnostics
        .error(codes::kCycle, bound.syntax->span, "cycle: the arguments of this bound depend on the bound itself")
        .help("name the associated type in full, as in `<T as Trait<…>>::Output`");
    return std::nullopt;
  }
  running_bounds_.push_back(bound.syntax);
  TypeLowering lowering(*this, context_of(*bound.owner, variant));
  TraitRef lowered = lowering.lower_bound_trait(*trait, *bound.syntax, bound.clause, self);
  running_bounds_.pop_back();
  return lowered;
}

std::optional<VariantContext> Queries::variant_context(const Def& owner, VariantIndex variant) {
  const FnDef* function = poly_function(owner);
  if (function == nullptr || owner.kind == DefKind::Param) return std::nullopt;
  const auto [entry, is_new] = variant_contexts_.try_emplace(key(*function, variant));
  VariantContext& context = entry->second;
  if (!is_new) return context;
  context.name = function->variants[variant];
  const Diagnostics::VariantScope scope(diagnostics, std::nullopt);
  TypeLowering lowering(*this, context_of(*function, variant));
  const auto& params = function->syntax->variant_generics;
  std::string bindings;
  for (std::size_t index = 0; index < params.size(); ++index) {
    const Type value = lowering.lower_variant_generic(*function, index);
    if (value->has_error) continue;
    bindings += fmt::format("{}`{}` = `{}`", bindings.empty() ? "" : ", ", params[index].name.text, to_string(value));
  }
  context.bindings = std::move(bindings);
  return context;
}

Type Queries::evaluate(const ast::Expr& value, Type expected, const NameContext& context) {
  // The owner is the item, so that a signature and a body that meet one expression share its constant.
  const Def& owner = context.owner != nullptr ? enclosing_item(*context.owner) : *context.scope->module;
  const VariantIndex variant = poly_function(owner) != nullptr ? context.variant : 0;
  // This evaluates the variant's arguments, which `value` may be one of.
  variant_context(owner, variant);
  const UnnamedConst*& constant = unnamed_[{value.id, owner.id, variant, expected->id}];
  if (constant == nullptr) {
    auto& made = definitions.make<UnnamedConst>({"", value.span}, &owner);
    made.scope = context.scope;
    made.value = &value;
    made.variant = variant;
    made.type = expected;
    constant = &made;
  }
  const auto compute = [&] {
    const std::optional<Value> result = evaluator.evaluate({constant, {}, variant}, value.span);
    return result ? types.value(result->bits, expected) : types.error();
  };
  return memoize(values_, *constant, variant, compute, [&] { return types.error(); });
}

const ast::Expr& Queries::as_expr(const ast::Type& type) {
  const auto [entry, is_new] = path_exprs_.try_emplace(type.id);
  if (is_new) entry->second = {{type.id, type.span, ast::PathExpr{type.as<ast::PathType>()->path}}};
  return entry->second;
}

void Queries::note_written(const NameContext& context, WrittenType written) {
  if (context.infer || context.owner == nullptr || written.type->args.empty()) return;
  written_[key(*context.owner, context.variant)].push_back(written);
}

void Queries::force(const Def& def, VariantIndex variant) {
  if (def.kind == DefKind::Module) return;
  for (const ParamDef* param : std::span(def.generics.params).subspan(def.generics.parent_count)) {
    type_of(*param);
    if (def.kind != DefKind::Fn && def.kind != DefKind::Impl) default_of(*param);
  }
  predicates(def, variant);
  if (const auto* function = def.as<FnDef>()) {
    signature(*function, variant);
  } else if (const auto* trait = def.as<TraitDef>()) {
    supertraits(*trait);
  } else {
    type_of(def);
  }
  if (const auto* alias = def.as<AliasDef>()) alias_bounds(*alias);
  if (const auto* impl = def.as<ImplDef>(); impl != nullptr && impl->trait != nullptr) trait_of(*impl);
  if (const auto* adt = def.as<AdtDef>()) {
    for (const CaseDef* each : adt->cases) field_types(*each);
    if (adt->is_enum) tag_type(*adt);
  }
}

std::vector<WrittenType> Queries::written_types(const Def& def, VariantIndex variant) {
  force(def, variant);
  const auto found = written_.find(key(def, variant));
  return found != written_.end() ? found->second : std::vector<WrittenType>();
}

}  // namespace polyc::declare
