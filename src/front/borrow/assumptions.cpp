#include "front/borrow/assumptions.h"

#include <algorithm>
#include <utility>

namespace polyc::borrow {

Assumptions::Assumptions(const Constraints& needed) : needed_(needed) { known_.add_regions(needed.universal_count()); }

/// Normalising a projection may give a new region, which is equal to a universal one.
RegionId Assumptions::as_universal(RegionId region) const {
  if (needed_.is_universal(region)) return region;
  for (const RegionId universal : needed_.nearest_universals(region)) {
    if (needed_.is_universal(universal) && needed_.reaches(universal, region)) return universal;
  }
  return region;
}

void Assumptions::add(RegionId longer, RegionId shorter) {
  longer = as_universal(longer);
  shorter = as_universal(shorter);
  if (needed_.is_universal(longer) && needed_.is_universal(shorter)) known_.add(longer, shorter, {});
}

void Assumptions::add(Typed type, RegionId shorter) {
  for (RegionId& region : type.regions) region = as_universal(region);
  types_.push_back({std::move(type), as_universal(shorter)});
}

bool Assumptions::outlives(RegionId longer, RegionId shorter) const {
  return needed_.is_placeholder(longer) ? longer == shorter : known_.reaches(longer, shorter);
}

bool Assumptions::mentions(Type type) const {
  return std::ranges::any_of(types_, [&](const TypeRequirement& known) { return known.type.type == type; });
}

bool Assumptions::is_always_static(Type type) const {
  return std::ranges::any_of(types_, [&](const TypeRequirement& known) {
    return known.type.type == type && known.region == kStaticRegion &&
           std::ranges::none_of(known.type.regions, [&](RegionId region) { return needed_.is_universal(region); });
  });
}

bool Assumptions::lasts(RegionId region, RegionId universal) const {
  return std::ranges::any_of(needed_.nearest_universals(region),
                             [&](RegionId outlived) { return outlives(outlived, universal); });
}

bool Assumptions::amounts_to(RegionId region, RegionId universal) const {
  return lasts(region, universal) && std::ranges::all_of(needed_.nearest_universals(region), [&](RegionId outlived) {
           return outlives(universal, outlived);
         });
}

bool Assumptions::follows(const TypeRequirement& known, const Typed& type, RegionId universal) const {
  if (known.type.type != type.type) return false;
  RegionId outlived = known.region;
  for (std::size_t slot = 0; slot < type.regions.size(); ++slot) {
    const RegionId assumed = known.type.regions[slot];
    if (needed_.is_universal(assumed) && !amounts_to(type.regions[slot], assumed)) return false;
    if (assumed == known.region) outlived = type.regions[slot];
  }
  return lasts(outlived, universal);
}

bool Assumptions::lasts(const Opaque& type, RegionId universal) const {
  const auto is_enough = [&](const auto& part) { return lasts(part, universal); };
  const auto proves = [&](const TypeRequirement& known) { return follows(known, type.typed, universal); };
  if (std::ranges::any_of(types_, proves) || std::ranges::any_of(type.bounds, is_enough)) return true;
  return type.typed.type->is(TypeKind::Projection) && std::ranges::all_of(type.inputs.regions, is_enough) &&
         std::ranges::all_of(type.inputs.opaque, is_enough);
}

std::vector<Constraint> Assumptions::unproven_relations() const {
  std::vector<Constraint> unproven;
  for (RegionId longer = kStaticRegion + 1; longer < needed_.universal_count(); ++longer) {
    // What lies beyond another universal region is that one's business.
    needed_.search(longer, [&](RegionId shorter, Cause cause) {
      if (shorter == longer || !needed_.is_universal(shorter)) return Constraints::Step::Continue;
      if (!outlives(longer, shorter)) unproven.push_back({longer, shorter, cause});
      return Constraints::Step::Prune;
    });
  }
  return unproven;
}

std::vector<TypeRequirement> Assumptions::unproven_types() const {
  std::vector<TypeRequirement> unproven;
  for (const TypeTest& test : needed_.type_tests()) {
    // Every type outlives the body that names it, so only universal regions matter.
    for (const RegionId universal : needed_.nearest_universals(test.region)) {
      if (lasts(test.type, universal)) continue;
      unproven.push_back({test.type.typed, needed_.is_placeholder(universal) ? kStaticRegion : universal, test.span});
    }
  }
  return unproven;
}

}  // namespace polyc::borrow
