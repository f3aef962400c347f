#include "front/check/traits.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/model/members.h"
#include "front/check/codes.h"
#include "front/check/implied.h"
#include "front/check/solver.h"
#include "front/check/trait_cache.h"
#include "front/declare/definitions.h"
#include "front/declare/items.h"

namespace polyc {
namespace {

/// Supertraits with other arguments at each level can imply exponentially many bounds.
constexpr std::size_t kMaxImpliedBounds = 1'024;

TypeList erased(TypeList list) {
  for (Type& type : list) type = type->erased;
  return list;
}

/// A solver with variables of its own, for one question.
struct Query {
  Query(Traits& traits, Environment environment)
      : inference(traits.items().types()), solver(traits, inference, environment) {}

  Inference inference;
  Solver solver;
  Goals goals;
};

std::vector<Bound> elaborate_all(Items& items, Environment environment) {
  const Def& owner = *environment.owner;
  const TypeList& identity = owner.generics.identity;
  const Def* declared = environment.declared_as;
  std::vector<Bound> implied;
  for (const Bound& bound : items.predicates(declared != nullptr ? *owner.parent : owner, environment.variant).bounds) {
    elaborate(items, bound, identity, implied);
  }
  if (declared == nullptr) return implied;
  TypeList args = erased(items.trait_of(*owner.parent->as<ImplDef>()).args);
  args.insert(args.end(), identity.begin() + owner.generics.parent_count, identity.end());
  const std::size_t inherited = items.predicates(*declared->parent).bounds.size();
  for (const Bound& bound : std::span(items.predicates(*declared, environment.variant).bounds).subspan(inherited)) {
    elaborate(items, bound, args, implied);
  }
  return implied;
}

}  // namespace

void elaborate(Items& items, const Bound& bound, const TypeList& args, std::vector<Bound>& implied) {
  if (implied.size() > kMaxImpliedBounds) return;
  Types& types = items.types();
  Bound added{{bound.trait.trait, types.substitute(erased(bound.trait.args), args)}, {}, bound.span};
  for (const auto& [projection, type] : bound.projections) {
    added.projections.push_back({types.substitute(projection->erased, args), types.substitute(type->erased, args)});
  }
  const auto known = std::ranges::find(implied, added.trait, &Bound::trait);
  if (known != implied.end()) {
    known->projections.insert(known->projections.end(), added.projections.begin(), added.projections.end());
    return;
  }
  const TraitRef trait = added.trait;
  implied.push_back(std::move(added));
  if (implied.size() > kMaxImpliedBounds) {
    items.diagnostics().error(check::codes::kProofOverflow, bound.span,
                              "with its supertraits, an item passes the limit of 1,024 bounds here");
  }
  if (std::ranges::any_of(trait.args, [](Type arg) { return arg->depth > Solver::kMaxDepth; })) return;
  for (const Bound& super : items.supertraits(*trait.trait)) elaborate(items, super, trait.args, implied);
}

bool are_projections_sound(Type type, Environment environment, Traits& traits) {
  if (!type->has_projection) return true;
  return (!type->is(TypeKind::Projection) ||
          traits.holds({type->def->parent->as<TraitDef>(), type->args}, environment)) &&
         std::ranges::all_of(type->args, [&](Type arg) { return are_projections_sound(arg, environment, traits); });
}

Traits::Traits(Items& items) : items_(items), cache_(std::make_unique<Cache>()) {}
Traits::~Traits() = default;

EnvironmentFacts& Traits::facts(Environment environment) {
  if (environment.owner != nullptr && environment.owner->kind == DefKind::Closure) {
    environment = {environment.owner->parent, environment.owner->as<ClosureDef>()->variant};
  }
  if (environment.owner != nullptr && environment.owner->generics.params.empty()) environment = {};
  const auto [entry, is_new] =
      cache_->environments.try_emplace({environment.owner, environment.variant, environment.declared_as});
  EnvironmentFacts& facts = entry->second;
  if (!is_new || environment.owner == nullptr) return facts;

  facts.assumptions = elaborate_all(items_, environment);
  // One bound may decide a projection in another, as in `I: Iterator<Item = T>, I::Item: Copy`.
  std::vector<Bound> normal = facts.assumptions;
  // An `impl` that doesn't apply must not decide one, or the bound could become the proof that it does.
  const auto normalize_arg = [&](Type arg) {
    const Type decided = normalize(arg, environment);
    return decided == arg || are_projections_sound(arg, environment, *this) ? decided : arg;
  };
  for (Bound& bound : normal) {
    std::ranges::transform(bound.trait.args, bound.trait.args.begin(), normalize_arg);
    for (ProjectionBound& equal : bound.projections) {
      equal.projection = items_.types().map_args(equal.projection, normalize_arg);
    }
  }
  facts = {.assumptions = std::move(normal)};
  return facts;
}

std::vector<const ImplDef*> Traits::impls_for(const TraitDef& trait, Type self) {
  auto known = cache_->impls.find(&trait);
  if (known == cache_->impls.end()) {
    ImplIndex index;
    for (const ImplDef* impl : items_.impls_of(trait)) {
      const Type type = items_.type_of(*impl);
      (type->is(TypeKind::Adt) ? index.by_adt[type->def] : index.others).push_back(impl);
    }
    known = cache_->impls.insert_or_assign(&trait, std::move(index)).first;
  }
  std::vector<const ImplDef*> impls = known->second.others;
  if (const auto own = known->second.by_adt.find(self->def); own != known->second.by_adt.end()) {
    impls.insert(impls.end(), own->second.begin(), own->second.end());
  }
  return impls;
}

const std::vector<Bound>& Traits::assumptions(Environment environment) { return facts(environment).assumptions; }

bool Traits::holds(const TraitRef& goal, Environment environment) {
  TraitRef normal{goal.trait, goal.args};
  for (Type& arg : normal.args) arg = normalize(arg, environment);
  return Query(*this, environment).solver.evaluate(normal) == Answer::Yes;
}

bool Traits::is_copy(Type type, Environment environment) {
  if (type->is_scalar() || type->is_unit() || type->is(TypeKind::Variant)) return true;
  if (type->is(TypeKind::Ref)) return !type->is_mutable;
  return holds({&items_.lang_trait(Lang::Copy), {type}}, environment);
}

Type Traits::normalize(Type type, Environment environment) {
  type = type->erased;
  if (!type->has_projection) return type;
  auto& normalized = facts(environment).normalized;
  if (const auto known = normalized.find(type); known != normalized.end()) return known->second;

  Query query(*this, environment);
  Type result = query.solver.normalize(type, query.goals);
  query.solver.solve(query.goals);
  result = query.inference.resolve(result);
  if (result->has_infer) result = type;
  normalized.emplace(type, result);
  return result;
}

TypeList Traits::field_types(Type type, const CaseDef& of, Environment environment) {
  TypeList fields = items_.field_types(of);
  for (Type& field : fields) field = normalize(items_.types().substitute(field->erased, type->args), environment);
  return fields;
}

std::optional<Instance> Traits::find_impl(const TraitRef& goal, Environment environment) {
  Query query(*this, environment);
  TraitRef normal{goal.trait, goal.args};
  for (Type& arg : normal.args) arg = normalize(arg, environment);
  std::optional<Instance> impl = query.solver.select_impl(normal, query.goals);
  if (!impl) return std::nullopt;
  impl->args = query.inference.resolve(impl->args);
  if (std::ranges::none_of(impl->args, &TypeNode::has_infer)) return impl;

  // A parameter that the header doesn't mention is decided by a bound, as in `F: Fn() -> T`.
  query.solver.solve(query.goals);
  impl->args = query.inference.resolve(impl->args);
  return std::ranges::any_of(impl->args, &TypeNode::has_infer) ? std::nullopt : impl;
}

std::optional<Instance> Traits::find_hidden_impl(const TraitRef& goal, Environment environment) {
  Query query(*this, environment);
  std::optional<Instance> impl = query.solver.select_hidden_impl(goal, query.goals);
  if (!impl || query.solver.solve(query.goals) != Answer::Yes) return std::nullopt;
  impl->args = query.inference.resolve(impl->args);
  return std::ranges::any_of(impl->args, &TypeNode::has_infer) ? std::nullopt : impl;
}

Instance Traits::resolve(const Instance& member) {
  const TraitDef* trait = declare::is_member(*member.def) ? member.def->parent->as<TraitDef>() : nullptr;
  if (trait == nullptr) return member;
  const auto own_args = member.args.begin() + static_cast<std::ptrdiff_t>(trait->generics.params.size());
  std::optional<Instance> impl = find_impl({trait, {member.args.begin(), own_args}});
  const Def* found = impl ? find_like(impl->def->as<ImplDef>()->members, *member.def) : nullptr;
  if (found == nullptr) return member;
  impl->args.insert(impl->args.end(), own_args, member.args.end());
  return {found, std::move(impl->args), member.variant};
}

bool Traits::overlap(const ImplDef& first, const ImplDef& second) {
  Query query(*this, {});
  TypeList sized;
  const auto header = [&](const ImplDef& impl) {
    const TypeList args = query.inference.fresh_args(impl, impl.span);
    for (const ParamDef* param : impl.generics.params) {
      if (!param->may_be_unsized) sized.push_back(args[param->type->number]);
    }
    TypeList types = items_.header_types(impl);
    for (Type& type : types) type = query.solver.instantiate(type, args, query.goals);
    query.solver.add_predicates(impl, args, query.goals);
    return types;
  };
  const TypeList left = header(first);
  const TypeList right = header(second);
  if (std::ranges::any_of(left, &TypeNode::has_error) || std::ranges::any_of(right, &TypeNode::has_error)) return false;
  if (!query.inference.unify(left, right)) return false;
  if (std::ranges::count(query.inference.resolve(sized), TypeKind::Slice, &TypeNode::kind) != 0) return false;
  if (!first.is_library || !second.is_library) query.solver.allow_for_future_impls();
  return query.solver.solve(query.goals) != Answer::No;
}

}  // namespace polyc
