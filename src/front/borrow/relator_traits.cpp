// Carries regions through bounds: to the bound in view, the `impl` or the built-in rule that proves each.
#include <algorithm>
#include <utility>

#include "base/model/members.h"
#include "front/borrow/elaborate.h"
#include "front/borrow/relator.h"
#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"

namespace polyc::borrow {
namespace {

/// Checking has proved every goal or reported it, so these only end the proofs that it gave up.
constexpr std::size_t kMaxGoalDepth = 256;
constexpr std::ptrdiff_t kMaxGoalRepeats = 2;

/// Keeps a goal among the open ones while it lasts.
class OpenGoal {
 public:
  OpenGoal(TypeList& open, Type goal) : open_(open) { open.push_back(goal); }
  ~OpenGoal() { open_.pop_back(); }
  OpenGoal(const OpenGoal&) = delete;
  OpenGoal& operator=(const OpenGoal&) = delete;

  bool is_endless() const {
    return open_.size() > kMaxGoalDepth || std::ranges::count(open_, open_.back()) > kMaxGoalRepeats;
  }

 private:
  TypeList& open_;
};

}  // namespace

Relator::TraitGoal Relator::goal_of(const TraitDef& trait, std::span<const Typed> args, Regions regions) {
  TypeList types;
  for (const Typed& arg : args) {
    types.push_back(arg.type);
    regions.insert(regions.end(), arg.regions.begin(), arg.regions.end());
  }
  return fit(items_.types().named(TypeKind::Projection, trait, std::move(types)), std::move(regions));
}

Relator::TraitGoal Relator::goal_of(const TraitRef& declared, Substitution& substitution) {
  std::vector<Typed> args;
  args.reserve(declared.args.size());
  for (const Type arg : declared.args) args.push_back(instantiate(arg, substitution));
  std::vector<Region> lifetimes = declared.regions;
  lifetimes.resize(declared.trait->generics.lifetimes.size());
  Regions regions;
  for (const Region lifetime : lifetimes) regions.push_back(region(lifetime, substitution));
  return goal_of(*declared.trait, args, std::move(regions));
}

void Relator::require(const Predicates& predicates, Substitution& substitution) {
  for (const Bound& bound : predicates.bounds) require(bound, substitution);
  for (const Outlives& bound : predicates.outlives) require(bound, substitution);
}

void Relator::require(const Bound& bound, Substitution& substitution) {
  if (is(bound.trait.trait, Lang::Sized)) return;
  quantify(declare::binder_size(bound), bound.trait.self(), bound.trait.trait, substitution, [&] {
    select(goal_of(bound.trait, substitution));
    for (const auto& [projection, type] : bound.projections) {
      match(type, project(projection, substitution), substitution);
    }
  });
}

void Relator::require_copy(const Typed& typed) {
  if (!typed.type->is(TypeKind::Ref)) select(goal_of(items_.lang_trait(Lang::Copy), {&typed, 1}));
}

void Relator::quantify(std::uint32_t count, Type subject, const Def* trait, Substitution& substitution,
                       const std::function<void()>& prove) {
  if (count == 0) return prove();
  // The item's arguments are chosen first, and so can't depend on a placeholder.
  complete(substitution);
  const Leak leak = {subject != nullptr ? erase(subject, substitution) : nullptr, trait, cause_.span};
  constraints_.for_all(count, leak, [&](const Regions& placeholders) {
    const auto outer = std::exchange(substitution.bound, {placeholders.begin(), placeholders.end()});
    prove();
    substitution.bound = outer;
  });
}

Relator::Selection& Relator::select(const TraitGoal& goal) {
  const auto [entry, is_new] = selections_.try_emplace({goal.type->id, goal.regions});
  Selection& selection = entry->second;
  selection.is_asked_again = !is_new;
  const bool is_plain = goal.type->def->is_library && std::ranges::all_of(goal.type->args, &TypeNode::is_scalar);
  if (!is_new || is_plain || goal.type->has_error) return selection;
  const OpenGoal open(open_goals_, goal.type);
  if (open.is_endless()) return selection;

  const bool is_assumed = find_assumed(goal, [&](const Bound& bound, const Substitution& generics) {
    if (bound.trait.trait != goal.type->def || !has_types(goal, bound.trait.args, generics)) return false;
    apply_assumed(bound.trait, generics, goal, selection);
    return true;
  });
  if (is_assumed) return selection;
  const Def* trait = goal.type->def;
  if (is(trait, Lang::Fn) || is(trait, Lang::FnMut) || is(trait, Lang::FnOnce)) {
    selection.output = apply(shapes_.part(goal, 0), shapes_.part(goal, 1));
    return selection;
  }
  select_impl(goal, selection);
  if (selection.impl != nullptr) return selection;
  if (is(trait, Lang::Copy) || is(trait, Lang::Clone) || is(trait, Lang::Send) || is(trait, Lang::Sync)) {
    for (const Typed& part : contents(shapes_.part(goal, 0))) select(goal_of(*trait->as<TraitDef>(), {&part, 1}));
  }
  return selection;
}

void Relator::apply_assumed(const TraitRef& assumed, const Substitution& generics, const TraitGoal& goal,
                            const Selection& selection) {
  const auto relate = [&] {
    Substitution substitution = generics;
    match_args(assumed.args, assumed.regions, goal, substitution);
  };
  // As in Rust, a bound that isn't general enough gives way to an `impl`. What projecting selects can't be undone.
  if (std::ranges::none_of(assumed.args, &TypeNode::has_projection) &&
      std::ranges::count(open_goals_, goal.type) == 1 && constraints_.would_leak(relate)) {
    if (const auto impl = traits_.find_hidden_impl({assumed.trait, goal.type->args}, environment_)) {
      Selection unused;
      apply_impl(*impl, goal, unused);
      // An `impl` that needs this very goal proves nothing.
      if (!selection.is_asked_again) return;
    }
  }
  relate();
}

void Relator::select_impl(const TraitGoal& goal, Selection& selection) {
  const auto [entry, is_new] = impls_.try_emplace(goal.type);
  std::optional<Instance>& impl = entry->second;
  if (is_new) {
    impl = traits_.find_impl({goal.type->def->as<TraitDef>(), goal.type->args},
                             goal.type->has_param ? environment_ : Environment{});
  }
  if (impl) apply_impl(*impl, goal, selection);
}

void Relator::apply_impl(const Instance& impl, const TraitGoal& goal, Selection& selection) {
  selection = {impl.def->as<ImplDef>(), Substitution(*impl.def, impl.args)};
  const TraitRef& header = items_.trait_of(*selection.impl);
  match_args(header.args, header.regions, goal, selection.substitution);
  require(items_.predicates(*selection.impl), selection.substitution);
  complete(selection.substitution);
}

const Predicates& Relator::promises(const Def& alias) {
  const auto [entry, is_new] = promises_.try_emplace(&alias);
  if (is_new) entry->second = elaborated(items_, *alias.as<AliasDef>());
  return entry->second;
}

bool Relator::find_assumed(const TraitGoal& goal, const BoundVisitor& visit) {
  if (std::ranges::any_of(assumed_, [&](const Bound& bound) { return visit(bound, identity_); })) return true;
  const Typed self = shapes_.part(goal, 0);
  if (!self.type->is(TypeKind::Projection)) return false;
  const Substitution substitution = substitution_of(self);
  return std::ranges::any_of(promises(*self.type->def).bounds,
                             [&](const Bound& bound) { return visit(bound, substitution); });
}

bool Relator::has_types(const TraitGoal& goal, const TypeList& declared, const Substitution& substitution) {
  return std::ranges::equal(declared, goal.type->args,
                            [&](Type type, Type arg) { return erase(type, substitution) == arg; });
}

Typed Relator::project(Type projection, Substitution& substitution) {
  const Type type = erase(projection, substitution);
  if (!shapes_.has_regions(type)) return {type, {}};
  return fit(type, project(*projection->def, goal_of(declare::trait_of(projection), substitution)));
}

Regions Relator::project(const Def& alias, const TraitGoal& goal) {
  Selection& selection = select(goal);
  if (selection.output) return *selection.output;
  if (const auto known = selection.members.find(&alias); known != selection.members.end()) return known->second;
  const OpenGoal open(open_goals_, items_.types().named(TypeKind::Projection, alias, goal.type->args));
  // What stays a projection has the slots of its goal.
  Regions regions = goal.regions;
  if (open.is_endless()) return regions;

  const auto says_what_it_is = [&](const Bound& bound, const Substitution& generics) {
    for (const auto& [projection, type] : bound.projections) {
      if (projection->def != &alias || !has_types(goal, projection->args, generics)) continue;
      Substitution substitution = generics;
      match_args(projection->args, projection->regions, goal, substitution);
      regions = instantiate(type, substitution).regions;
      return true;
    }
    return false;
  };
  if (selection.impl == nullptr && find_assumed(goal, says_what_it_is)) return regions;
  if (selection.impl == nullptr && !goal.type->has_param) select_impl(goal, selection);
  const Def* member = selection.impl != nullptr ? find_like(selection.impl->members, alias) : nullptr;
  if (member == nullptr) return regions;
  regions = instantiate(items_.type_of(*member), selection.substitution).regions;
  return selection.members[&alias] = std::move(regions);
}

}  // namespace polyc::borrow
