#include "front/borrow/relator.h"

#include <algorithm>
#include <utility>

namespace polyc::borrow {
namespace {

std::optional<RegionId>& slot_for(Region declared, Substitution& substitution) {
  auto& slots = declared.kind == Region::Kind::Bound ? substitution.bound : substitution.lifetimes;
  if (slots.size() <= declared.index) slots.resize(declared.index + 1);
  return slots[declared.index];
}

}  // namespace

std::size_t lifetime_count(Items& items, const Def& def, VariantIndex variant) {
  const auto* function = def.as<FnDef>();
  return function != nullptr ? items.signature(*function, variant).region_count : def.generics.lifetimes.size();
}

Relator::Relator(Traits& traits, Environment environment, RegionShapes& shapes, Constraints& constraints,
                 std::size_t lifetimes)
    : traits_(traits),
      items_(traits.items()),
      environment_(environment),
      shapes_(shapes),
      constraints_(constraints),
      assumptions_(constraints),
      identity_(*environment.owner, environment.owner->generics.identity) {
  identity_.lifetimes.clear();
  for (RegionId region = kStaticRegion + 1; region <= lifetimes; ++region) identity_.lifetimes.emplace_back(region);
}

Typed Relator::fresh(Type type) { return {type, constraints_.add_regions(shapes_.of(type).size())}; }

Typed Relator::instantiate(Type declared, Substitution& substitution) {
  const Type type = erase(declared, substitution);
  if (!shapes_.has_regions(type)) return {type, {}};
  Regions regions;
  append(declared, substitution, regions);
  return fit(type, std::move(regions));
}

Type Relator::erase(Type declared, const Substitution& substitution) {
  const Type type = items_.types().substitute(declared->erased, substitution.types);
  return declared->has_projection ? traits_.normalize(type, environment_) : type;
}

/// The two disagree only after an error in a declaration.
Typed Relator::fit(Type type, Regions regions) {
  return regions.size() == shapes_.of(type).size() ? Typed{type, std::move(regions)} : fresh(type);
}

void Relator::append(Type declared, Substitution& substitution, Regions& out) {
  const auto add = [&](const Regions& regions) { out.insert(out.end(), regions.begin(), regions.end()); };
  if (declared->is(TypeKind::Param)) return add(argument(declared->number, substitution));
  if (declared->is(TypeKind::Projection)) return add(project(declared, substitution).regions);
  // Only inference can have put it there.
  if (declared->is(TypeKind::Closure)) return add(fresh(declared).regions);
  for (std::size_t i = 0; i < own_slots(declared); ++i) {
    out.push_back(region(i < declared->regions.size() ? declared->regions[i] : Region{}, substitution));
  }
  for (const Type arg : declared->args) append(arg, substitution, out);
}

Regions& Relator::argument(std::size_t index, Substitution& substitution) {
  std::optional<Regions>& regions = substitution.args.at(index);
  if (!regions) regions = fresh(substitution.types[index]).regions;
  return *regions;
}

RegionId Relator::region(Region declared, Substitution& substitution) {
  if (declared.kind == Region::Kind::Static) return kStaticRegion;
  if (declared.kind == Region::Kind::Unknown) return constraints_.add_region();
  std::optional<RegionId>& slot = slot_for(declared, substitution);
  if (!slot) slot = constraints_.add_region();
  return *slot;
}

void Relator::complete(Substitution& substitution) {
  for (std::size_t index = 0; index < substitution.args.size(); ++index) argument(index, substitution);
  for (std::uint32_t index = 0; index < substitution.lifetimes.size(); ++index) {
    region({Region::Kind::Param, index}, substitution);
  }
}

Substitution Relator::substitution_of(const Typed& named) {
  Substitution substitution(*named.type->def, named.type->args);
  std::copy_n(named.regions.begin(), own_slots(named.type), substitution.lifetimes.begin());
  std::vector<Typed> args = shapes_.split(named);
  for (std::size_t i = 0; i < args.size(); ++i) substitution.args[i] = std::move(args[i].regions);
  return substitution;
}

void Relator::match(Type declared, const Typed& actual, Substitution& substitution) {
  if (actual.regions.empty()) return;
  if (declared->is(TypeKind::Param)) {
    std::optional<Regions>& bound = substitution.args.at(declared->number);
    if (!bound && substitution.types[declared->number] == actual.type) bound = actual.regions;
    equate(argument(declared->number, substitution), actual.regions);
  } else if (declared->is(TypeKind::Projection)) {
    equate(project(declared, substitution).regions, actual.regions);
  } else if (declared->kind == actual.type->kind && declared->def == actual.type->def) {
    match_args(declared->args, declared->regions, actual, substitution);
  }
}

void Relator::match_args(const TypeList& args, const std::vector<Region>& regions, const Typed& actual,
                         Substitution& substitution) {
  for (std::size_t i = 0; i < regions.size() && i < own_slots(actual.type); ++i) {
    const bool is_open = regions[i].kind == Region::Kind::Param || regions[i].kind == Region::Kind::Bound;
    if (is_open && !slot_for(regions[i], substitution)) slot_for(regions[i], substitution) = actual.regions[i];
    equate({region(regions[i], substitution)}, {actual.regions[i]});
  }
  const std::vector<Typed> parts = shapes_.split(actual);
  for (std::size_t i = 0; i < parts.size() && i < args.size(); ++i) match(args[i], parts[i], substitution);
}

Typed Relator::field(const Typed& whole, std::uint32_t case_number, std::size_t index) {
  if (whole.type->is_sequence()) return shapes_.part(whole, 0);
  if (!whole.type->is(TypeKind::Adt)) return shapes_.part(whole, index);
  Substitution substitution = substitution_of(whole);
  const CaseDef& of = *whole.type->def->as<AdtDef>()->case_numbered(case_number);
  return instantiate(items_.field_types(of)[index], substitution);
}

std::vector<Typed> Relator::contents(const Typed& whole) {
  const Type type = whole.type;
  if (type->is(TypeKind::Projection) || type->is(TypeKind::FnItem)) return {};
  std::vector<Typed> parts;
  if (type->is(TypeKind::Adt)) {
    for (const CaseDef* each : type->def->as<AdtDef>()->cases) {
      for (std::size_t i = 0; i < each->fields.size(); ++i) parts.push_back(field(whole, each->number, i));
    }
    return parts;
  }
  parts = shapes_.split(whole);
  if (type->is(TypeKind::Closure)) parts.resize(type->def->as<ClosureDef>()->capture_types.size());
  return parts;
}

void Relator::flow(const Typed& from, const Typed& to) {
  // A `!` has no regions to give.
  if (from.regions.size() != to.regions.size()) return;
  const RegionShape& shape = shapes_.of(to.type);
  for (std::size_t slot = 0; slot < to.regions.size(); ++slot) {
    outlives(from.regions[slot], to.regions[slot]);
    if (shape.is_invariant[slot]) outlives(to.regions[slot], from.regions[slot]);
  }
}

void Relator::equate(const Regions& a, const Regions& b) {
  if (a.size() != b.size()) return;
  for (std::size_t slot = 0; slot < a.size(); ++slot) {
    outlives(a[slot], b[slot]);
    outlives(b[slot], a[slot]);
  }
}

}  // namespace polyc::borrow
