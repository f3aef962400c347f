// Carries regions through calls: signatures, bounds, the `impl`s that prove them, and closures.
#include <algorithm>
#include <utility>

#include "borrow/codes.h"
#include "borrow/relator.h"
#include "model/members.h"

namespace polyc::borrow {
namespace {

/// Checking has proved every goal, so this only keeps the stack safe.
constexpr std::uint32_t kMaxSelectionDepth = 512;

/// Renames a closure's universal regions to those of the body around it.
class ClosureRegions {
 public:
  ClosureRegions(const ClosureSummary& summary, std::size_t shared_count) : outer_(summary.universal_count) {
    for (RegionId region = 0; region < shared_count; ++region) outer_[region] = region;
  }

  void bind(const Regions& inner, const Regions& outer) {
    if (inner.size() != outer.size()) return;
    for (std::size_t slot = 0; slot < inner.size(); ++slot) outer_[inner[slot]] = outer[slot];
  }

  std::optional<RegionId> operator[](RegionId inner) const { return outer_[inner]; }

 private:
  std::vector<std::optional<RegionId>> outer_;
};

}  // namespace

void Relator::call(const Instance& callee, std::span<const Typed> args, const Typed& result) {
  if (const auto* constructor = callee.def->as<CaseDef>()) {
    for (std::size_t i = 0; i < args.size(); ++i) flow(args[i], field(result, constructor->number, i));
    return;
  }
  Substitution substitution(callee.args);
  const Signature& signature = subject_.items().signature(*callee.def->as<FnDef>(), callee.variant);
  for (std::size_t i = 0; i < args.size() && i < signature.params.size(); ++i) {
    if (args[i].regions.empty()) continue;
    const Typed param = instantiate(signature.params[i], substitution);
    require_well_formed(param);
    flow(args[i], param);
  }
  const Typed returned = instantiate(signature.result, substitution);
  require_well_formed(returned);
  flow(returned, result);
  const Predicates& predicates = subject_.items().predicates(*callee.def, callee.variant);
  require(predicates, substitution);
  if (callee.def->is_library) return;
  for (const Outlives& bound : predicates.outlives) {
    if (bound.type == nullptr) continue;
    constraints_.add({erase(bound.type, substitution), region(bound.shorter, substitution), cause_.span});
  }
}

void Relator::require_well_formed(const Typed& typed) {
  for (const auto& [longer, shorter] : shapes_.of(typed.type).implied) {
    outlives(typed.regions[longer], typed.regions[shorter]);
  }
}

void Relator::require(const Predicates& predicates, Substitution& substitution) {
  for (const Bound& bound : predicates.bounds) require(bound, substitution);
  for (const Outlives& bound : predicates.outlives) {
    const Regions longer = bound.type != nullptr ? instantiate(bound.type, substitution).regions
                                                 : Regions{region(bound.longer, substitution)};
    for (const RegionId each : longer) outlives(each, region(bound.shorter, substitution));
  }
}

void Relator::require(const Bound& bound, Substitution& substitution) {
  const TraitDef& trait = *bound.trait.trait;
  if (&trait == &subject_.items().lang_trait(Lang::Sized) || &trait == &subject_.items().lang_trait(Lang::Copy)) return;
  substitution.bound.clear();
  const Goal goal = goal_of(trait, bound.trait.args, bound.trait.regions, substitution);
  if (!is_call_trait(trait)) {
    select(goal);
    for (const ProjectionBound& projection : bound.projections) {
      equate(project(projection.projection, substitution).regions, instantiate(projection.type, substitution).regions);
    }
    return;
  }
  if (!goal.args[1].type->is(TypeKind::Tuple)) return;
  const Typed result = bound.projections.empty() ? Typed{subject_.items().types().unit(), {}}
                                                 : instantiate(bound.projections[0].type, substitution);
  for (const std::optional<RegionId>& quantified : substitution.bound) {
    if (quantified) placeholders_.insert(*quantified);
  }
  invoke(goal.args[0], shapes_.split(goal.args[1]), result);
}

bool Relator::is_call_trait(const TraitDef& trait) const {
  const Items& items = subject_.items();
  return &trait == &items.lang_trait(Lang::Fn) || &trait == &items.lang_trait(Lang::FnMut) ||
         &trait == &items.lang_trait(Lang::FnOnce);
}

Relator::Goal Relator::goal_of(const TraitDef& trait, const TypeList& args, const std::vector<Region>& regions,
                               Substitution& substitution) {
  Goal goal = {.trait = &trait};
  for (const Type arg : args) goal.args.push_back(instantiate(arg, substitution));
  for (const Region declared : regions) goal.regions.push_back(region(declared, substitution));
  return goal;
}

Relator::Selection& Relator::select(const Goal& goal) {
  std::vector<std::uint32_t> key = {goal.trait->id};
  TraitRef erased = {.trait = goal.trait};
  bool has_regions = !goal.regions.empty();
  for (const Typed& arg : goal.args) {
    key.push_back(arg.type->id);
    key.insert(key.end(), arg.regions.begin(), arg.regions.end());
    erased.args.push_back(arg.type);
    has_regions = has_regions || !arg.regions.empty();
  }
  key.insert(key.end(), goal.regions.begin(), goal.regions.end());
  const auto [entry, is_new] = selections_.try_emplace(std::move(key));
  Selection& selection = entry->second;
  if (!is_new || !has_regions || depth_ >= kMaxSelectionDepth) return selection;
  const std::optional<Instance> impl = subject_.traits.find_impl(erased, subject_.environment);
  if (!impl) {
    match_assumption(goal);
    return selection;
  }

  selection = {impl->def->as<ImplDef>(), Substitution(impl->args)};
  match_header(subject_.items().trait_of(*selection.impl), goal, selection.substitution);
  ++depth_;
  require(subject_.items().predicates(*selection.impl), selection.substitution);
  --depth_;
  return selection;
}

/// A bound such as `T: Trait<'a>` decides the goal's regions, unless another bound might prove it too.
void Relator::match_assumption(const Goal& goal) {
  const TraitRef* only = nullptr;
  for (const Bound& bound : assumed_bounds()) {
    if (bound.trait.trait != goal.trait || !has_types(goal, bound.trait.args)) continue;
    if (only != nullptr) return;
    only = &bound.trait;
  }
  if (only == nullptr) return;
  Substitution substitution = identity_;
  match_header(*only, goal, substitution);
}

void Relator::match_header(const TraitRef& header, const Goal& goal, Substitution& substitution) {
  for (std::size_t i = 0; i < goal.args.size(); ++i) match(header.args[i], goal.args[i], substitution);
  for (std::size_t i = 0; i < goal.regions.size() && i < header.regions.size(); ++i) {
    match_region(header.regions[i], goal.regions[i], substitution);
  }
}

bool Relator::has_types(const Goal& goal, const TypeList& declared) {
  return std::ranges::equal(declared, goal.args,
                            [&](Type type, const Typed& arg) { return erase(type, identity_) == arg.type; });
}

const std::vector<Bound>& Relator::assumed_bounds() const {
  return subject_.items().predicates(*subject_.environment.owner, subject_.environment.variant).bounds;
}

Typed Relator::project(Type projection, Substitution& substitution) {
  const Type type = erase(projection, substitution);
  if (!shapes_.has_regions(type)) return {type, {}};
  const TraitDef& trait = *projection->def->parent->as<TraitDef>();
  const Goal goal = goal_of(trait, projection->args, projection->regions, substitution);
  if (is_call_trait(trait)) {
    Typed result = fresh(type);
    invoke(goal.args[0], shapes_.split(goal.args[1]), result);
    return result;
  }
  Selection& selection = select(goal);
  const Def* member = selection.impl != nullptr ? find_like(selection.impl->members, *projection->def) : nullptr;
  if (member != nullptr) {
    return fit(type, instantiate(subject_.items().type_of(*member), selection.substitution).regions);
  }
  const std::optional<Typed> assumed = project_by_assumption(projection, goal);
  return assumed ? fit(type, assumed->regions) : fresh(type);
}

std::optional<Typed> Relator::project_by_assumption(Type projection, const Goal& goal) {
  for (const Bound& bound : assumed_bounds()) {
    for (const ProjectionBound& known : bound.projections) {
      if (known.projection->def != projection->def || !has_types(goal, known.projection->args)) continue;
      if (depth_ >= kMaxSelectionDepth) return std::nullopt;
      Substitution substitution = identity_;
      match_header({goal.trait, known.projection->args, known.projection->regions}, goal, substitution);
      ++depth_;
      Typed type = instantiate(known.type, substitution);
      --depth_;
      return type;
    }
  }
  return std::nullopt;
}

void Relator::invoke(Typed callable, std::span<const Typed> args, const Typed& result) {
  while (callable.type->is(TypeKind::Ref)) callable = shapes_.part(callable, 0);
  if (callable.type->is(TypeKind::Closure)) {
    invoke_closure(callable, args, result);
  } else if (callable.type->is(TypeKind::FnItem)) {
    if (callable.type->def->kind == DefKind::Case && !result.type->is(TypeKind::Adt)) return;
    call({callable.type->def, callable.type->args}, args, result);
  } else {
    invoke_by_assumption(callable.type, args, result);
  }
}

void Relator::invoke_by_assumption(Type callable, std::span<const Typed> args, const Typed& result) {
  for (const Bound& bound : assumed_bounds()) {
    if (!is_call_trait(*bound.trait.trait) || erase(bound.trait.self(), identity_) != callable) continue;
    const TypeList& params = bound.trait.args[1]->args;
    if (params.size() != args.size()) continue;
    Substitution substitution = identity_;
    for (std::size_t i = 0; i < args.size(); ++i) flow(args[i], instantiate(params[i], substitution));
    if (!bound.projections.empty()) flow(instantiate(bound.projections[0].type, substitution), result);
    return;
  }
}

void Relator::invoke_closure(const Typed& closure, std::span<const Typed> args, const Typed& result) {
  const auto found = closures_.find(closure.type->def->as<ClosureDef>());
  if (found == closures_.end()) return;
  const ClosureSummary& summary = found->second;
  ClosureRegions outer(summary, identity_.lifetimes.size() + 1);
  outer.bind(summary.captures, closure.regions);
  outer.bind(summary.result, result.regions);
  for (std::size_t i = 0; i < args.size() && i < summary.params.size(); ++i) {
    outer.bind(summary.params[i], args[i].regions);
    require_well_formed(args[i]);
  }
  for (const Constraint& requirement : summary.requirements) {
    const std::optional<RegionId> longer = outer[requirement.longer];
    const std::optional<RegionId> shorter = outer[requirement.shorter];
    if (!longer || !shorter || *longer == *shorter) continue;
    if (placeholders_.contains(*longer) && !contains(summary.result, requirement.longer)) {
      report_escape(requirement, contains(summary.result, requirement.shorter));
    } else if (placeholders_.contains(*shorter) && contains(summary.captures, requirement.longer) &&
               contains(summary.result, requirement.shorter)) {
      // Only `'static` outlives every lifetime.
      constraints_.add(*longer, kStaticRegion, {Cause::Kind::Assignment, requirement.cause.span});
    } else {
      outlives(*longer, *shorter);
    }
  }
}

void Relator::create_closure(const Typed& closure, bool is_standalone) {
  const auto found = closures_.find(closure.type->def->as<ClosureDef>());
  if (found == closures_.end()) return;
  const ClosureSummary& summary = found->second;
  ClosureRegions outer(summary, identity_.lifetimes.size() + 1);
  outer.bind(summary.captures, closure.regions);
  for (const Constraint& requirement : summary.requirements) {
    const std::optional<RegionId> longer = outer[requirement.longer];
    const std::optional<RegionId> shorter = outer[requirement.shorter];
    if (longer && shorter) constraints_.add(*longer, *shorter, {Cause::Kind::Assignment, requirement.cause.span});
    if (is_standalone && contains(summary.annotated, requirement.longer)) {
      report_escape(requirement, contains(summary.result, requirement.shorter));
    }
  }
}

void Relator::report_escape(const Constraint& requirement, bool is_returned) {
  Diagnostics& diagnostics = subject_.diagnostics();
  const Span span = requirement.cause.span;
  Diagnostic& diagnostic =
      is_returned ? diagnostics.error(codes::kLifetimeTooShort, span, "lifetime may not live long enough")
                        .caret("this returns a reference that the closure was given")
                  : diagnostics.error(codes::kBorrowEscapes, span, "borrowed data escapes outside of closure")
                        .caret("a reference that the closure was given escapes here");
  diagnostic.note("the closure must accept a reference of any lifetime, even one that ends with the call");
}

}  // namespace polyc::borrow
