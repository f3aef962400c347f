// How long a type lasts, and the outlives relations without which it is ill-formed.
#include <algorithm>
#include <iterator>
#include <utility>

#include "front/borrow/elaborate.h"
#include "front/borrow/relator.h"
#include "front/declare/definitions.h"
#include "front/declare/lifetimes.h"
#include "front/declare/substitute.h"

namespace polyc::borrow {
namespace {

bool is_static_type(const Typed& typed) { return typed.regions.empty() && !typed.type->has_param; }

}  // namespace

void Relator::add_components(const Typed& typed, Components& out, Reach reach) {
  const Type type = typed.type;
  if (is_static_type(typed)) return;
  if (type->is(TypeKind::Param)) {
    if (!type->def->as<ParamDef>()->is_const) out.opaque.push_back({typed});
    return;
  }
  Components& into =
      type->is(TypeKind::Projection) ? out.opaque.emplace_back(Opaque{typed, declared_bounds(typed)}).inputs : out;
  // As in Rust, a function outlives its own lifetime arguments.
  if (!type->is(TypeKind::FnItem))
    std::copy_n(typed.regions.begin(), own_slots(type), std::back_inserter(into.regions));
  if (type->is(TypeKind::Ref) && reach == Reach::ToReferences) return;
  const bool is_closure = type->is(TypeKind::Closure);
  if (is_closure || type->is(TypeKind::Projection)) reach = Reach::All;
  for (const Typed& part : is_closure ? contents(typed) : shapes_.split(typed)) add_components(part, into, reach);
}

Components Relator::components(const Typed& typed) {
  Components found;
  add_components(typed, found, Reach::All);
  return found;
}

Components Relator::components(const Outlives& bound, Substitution& substitution) {
  if (bound.type == nullptr) return {.regions = {region(bound.longer, substitution)}};
  return components(instantiate(bound.type, substitution));
}

Regions Relator::declared_bounds(const Typed& projection) {
  Regions bounds;
  for (const Outlives& bound : promises(*projection.type->def).outlives) {
    Substitution substitution = substitution_of(projection);
    bounds.push_back(bound.shorter.kind == Region::Kind::Bound ? kStaticRegion : region(bound.shorter, substitution));
  }
  return bounds;
}

Regions Relator::held_by(const Typed& typed) {
  if (!typed.type->has_projection || typed.regions.empty()) return typed.regions;
  if (typed.type->is(TypeKind::Projection)) {
    Regions bounds = declared_bounds(typed);
    if (contains(bounds, kStaticRegion) || assumptions_.is_always_static(typed.type)) return {};
    // All that it holds outlives its bound.
    if (!bounds.empty()) return bounds;
  }
  Regions held(typed.regions.begin(), typed.regions.begin() + static_cast<std::ptrdiff_t>(own_slots(typed.type)));
  for (const Typed& part : shapes_.split(typed)) std::ranges::copy(held_by(part), std::back_inserter(held));
  return held;
}

void Relator::assume_owner() {
  const Def& owner = *environment_.owner;
  Predicates predicates = items_.predicates(owner, environment_.variant);
  if (owner.kind == DefKind::Adt) predicates.outlives = shapes_.facts().of(owner).outlives;
  assume(std::move(predicates));
  assume_header(owner);
  if (const auto* function = owner.as<FnDef>()) {
    const Signature& signature = items_.signature(*function, environment_.variant);
    for (const Type param : signature.params) assume_well_formed(param);
    assume_well_formed(signature.result);
  }
}

void Relator::assume_header(const Def& def) {
  const auto* impl = (declare::is_member(def) ? *def.parent : def).as<ImplDef>();
  if (impl == nullptr) return;
  // Choosing an `impl` sees only the normalised types.
  for (const Type type : items_.header_types(*impl)) assume_well_formed(instantiate(type, identity_));
}

void Relator::assume(Predicates predicates) {
  predicates = elaborated(items_, std::move(predicates));
  for (Bound& bound : predicates.bounds) {
    // As in Rust, a bound with nothing generic in it leaves the choice to the `impl`s.
    if (declare::is_global(bound)) continue;
    const auto position = declare::binder_size(bound) != 0 ? assumed_.begin() : assumed_.end();
    assumed_.insert(position, std::move(bound));
  }
  for (const Outlives& bound : predicates.outlives) {
    Substitution substitution = identity_;
    const Components longer = components(bound, substitution);
    const RegionId shorter = region(bound.shorter, substitution);
    if (bound.shorter.kind != Region::Kind::Bound) {
      assume_outlives(longer, shorter);
    } else if (longer.opaque.size() == 1 && longer.opaque[0].typed.type == erase(bound.type, identity_)) {
      // What outlives every lifetime, and doesn't depend on it, is `'static`. Rust concludes nothing about its parts.
      const Typed& subject = longer.opaque[0].typed;
      assumptions_.add(subject, contains(subject.regions, shorter) ? shorter : kStaticRegion);
    }
  }
}

void Relator::assume_outlives(const Components& longer, RegionId shorter) {
  for (const RegionId region : longer.regions) assumptions_.add(region, shorter);
  for (const Opaque& type : longer.opaque) assumptions_.add(type.typed, shorter);
}

void Relator::assume_well_formed(Type declared) {
  for_each_implied(declared, identity_,
                   [this](const Components& longer, RegionId shorter) { assume_outlives(longer, shorter); });
}

void Relator::assume_well_formed(const Typed& typed) {
  for_each_implied(typed, [this](const Components& longer, RegionId shorter) { assume_outlives(longer, shorter); });
}

void Relator::require_outlives(const Typed& typed, RegionId shorter) { require_outlives(components(typed), shorter); }

void Relator::require_outlives(const Components& longer, RegionId shorter) {
  for (const RegionId region : longer.regions) outlives(region, shorter);
  for (const Opaque& opaque : longer.opaque) {
    const Type type = opaque.typed.type;
    if (contains(opaque.bounds, shorter) || contains(opaque.bounds, kStaticRegion)) continue;
    // Where only one rule can apply to a projection, its regions are made to suit that rule.
    if (type->is(TypeKind::Param) || assumptions_.mentions(type) || opaque.bounds.size() > 1) {
      constraints_.add({opaque, shorter, cause_.span});
    } else if (opaque.bounds.empty()) {
      require_outlives(opaque.inputs, shorter);
    } else {
      outlives(opaque.bounds[0], shorter);
    }
  }
}

void Relator::require(const Outlives& bound, Substitution& substitution) {
  quantify(declare::binder_size(bound), bound.type, nullptr, substitution, [&] {
    const Components longer = components(bound, substitution);
    require_outlives(longer, region(bound.shorter, substitution));
  });
}

void Relator::for_each_outlives(std::span<const Outlives> bounds, const Typed& named, const OutlivesVisitor& visit) {
  if (bounds.empty()) return;
  Substitution substitution = substitution_of(named);
  for (const Outlives& bound : bounds) {
    if (declare::binder_size(bound) == 0) visit(components(bound, substitution), region(bound.shorter, substitution));
  }
}

void Relator::for_each_implied(const Typed& typed, const OutlivesVisitor& visit) {
  const Type type = typed.type;
  if (is_static_type(typed) || type->is(TypeKind::Closure)) return;
  const std::vector<Typed> parts = shapes_.split(typed);
  if (type->is(TypeKind::Ref)) {
    Components held;
    add_components(parts[0], held, Reach::ToReferences);
    visit(held, typed.regions[0]);
  }
  if (type->is(TypeKind::Adt)) for_each_outlives(shapes_.facts().of(*type->def).outlives, typed, visit);
  for (const Typed& part : parts) for_each_implied(part, visit);
}

void Relator::for_each_implied(Type declared, Substitution& substitution, const OutlivesVisitor& visit) {
  for_each_implied(instantiate(declared, substitution), visit);
  for_each_implied_by_projections(declared, substitution, visit);
}

/// Normalising loses a projection's arguments.
void Relator::for_each_implied_by_projections(Type declared, Substitution& substitution, const OutlivesVisitor& visit) {
  if (!declared->has_projection) return;
  for (const Type arg : declared->args) {
    if (declared->is(TypeKind::Projection) && !arg->is(TypeKind::Param)) {
      for_each_implied(instantiate(arg, substitution), visit);
    }
    for_each_implied_by_projections(arg, substitution, visit);
  }
  if (!declared->is(TypeKind::Projection)) return;
  const std::vector<Outlives>& bounds = items_.predicates(*declared->def).outlives;
  if (!bounds.empty()) for_each_outlives(bounds, goal_of(declare::trait_of(declared), substitution), visit);
}

void Relator::require_implied(Type declared, Substitution& substitution) {
  for_each_implied(declared, substitution,
                   [this](const Components& longer, RegionId shorter) { require_outlives(longer, shorter); });
}

void Relator::require_implied(const Typed& typed) {
  for_each_implied(typed, [this](const Components& longer, RegionId shorter) { require_outlives(longer, shorter); });
}

void Relator::require_well_formed(Type declared, Substitution& substitution) {
  require_implied(declared, substitution);
  require_named_bounds(declared, substitution);
}

void Relator::require_named_bounds(Type declared, Substitution& substitution) {
  if (declared->is(TypeKind::Closure)) return;
  for (const Type arg : declared->args) require_named_bounds(arg, substitution);
  if (declared->is(TypeKind::Projection)) {
    select(goal_of(declare::trait_of(declared), substitution));
  } else if (declared->is(TypeKind::Adt)) {
    Substitution args = substitution_of(instantiate(declared, substitution));
    require(items_.predicates(*declared->def), args);
  }
}

}  // namespace polyc::borrow
