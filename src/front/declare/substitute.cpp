#include "front/declare/substitute.h"

#include <cstdint>
#include <utility>

namespace polyc::declare {

Region Substitution::operator()(Region region) const {
  if (region.kind == Region::Kind::Bound) region.index += quantified;
  if (region.kind != Region::Kind::Param) return region;
  return region.index < regions.size() ? regions[region.index] : Region{};
}

Type Substitution::operator()(Type type) const {
  if (!type->has_param && type == type->erased) return type;
  if (type->is(TypeKind::Param)) return type->number < args.size() ? args[type->number] : types.error();
  TypeNode node{.kind = type->kind, .is_mutable = type->is_mutable, .number = type->number, .def = type->def};
  for (const Type arg : type->args) node.args.push_back((*this)(arg));
  for (const Region region : type->regions) node.regions.push_back((*this)(region));
  return types.intern(std::move(node));
}

TraitRef Substitution::operator()(TraitRef trait) const {
  for (Type& arg : trait.args) arg = (*this)(arg);
  for (Region& region : trait.regions) region = (*this)(region);
  return trait;
}

Bound Substitution::operator()(Bound bound) const {
  bound.trait = (*this)(std::move(bound.trait));
  for (ProjectionBound& each : bound.projections) each = {(*this)(each.projection), (*this)(each.type)};
  return bound;
}

Outlives Substitution::operator()(Outlives outlives) const {
  return {outlives.type != nullptr ? (*this)(outlives.type) : nullptr, (*this)(outlives.longer),
          (*this)(outlives.shorter), outlives.span};
}

std::vector<Region> identity_regions(const Def& def) {
  std::vector<Region> regions;
  for (std::uint32_t index = 0; index < def.generics.lifetimes.size(); ++index) {
    regions.push_back({Region::Kind::Param, index});
  }
  return regions;
}

TraitRef trait_of(Type projection) {
  return {projection->def->parent->as<TraitDef>(), projection->args, projection->regions};
}

Type make_named(Types& types, TypeKind kind, const Def& def, TypeList args, std::vector<Region> regions) {
  return types.intern({.kind = kind, .def = &def, .args = std::move(args), .regions = std::move(regions)});
}

}  // namespace polyc::declare
