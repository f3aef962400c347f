#include "front/declare/lifetimes.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "front/declare/definitions.h"

namespace polyc::declare {
namespace {

Type rebuilt(Types& types, Type type, std::vector<Region> regions, const std::function<Type(Type)>& change) {
  TypeNode node{.kind = type->kind, .is_mutable = type->is_mutable, .number = type->number, .def = type->def};
  node.regions = std::move(regions);
  for (const Type arg : type->args) node.args.push_back(change(arg));
  return types.intern(std::move(node));
}

/// Gives `change` the erased regions too.
Type map_slots(Types& types, Type type, const std::function<Region(Region)>& change) {
  if (type->is(TypeKind::Closure) || (type->args.empty() && own_slots(type) == 0)) return type;
  std::vector<Region> regions = type->regions;
  regions.resize(own_slots(type));
  for (Region& region : regions) region = change(region);
  return rebuilt(types, type, std::move(regions), [&](Type arg) { return map_slots(types, arg, change); });
}

}  // namespace

void for_each_region(Type type, Occurring which, const RegionVisitor& visit) {
  if (type == type->erased || (which == Occurring::Constraining && type->is(TypeKind::Projection))) return;
  std::ranges::for_each(type->regions, visit);
  for (const Type arg : type->args) for_each_region(arg, which, visit);
}

void for_each_region(const TraitRef& trait, Occurring which, const RegionVisitor& visit) {
  std::ranges::for_each(trait.regions, visit);
  for (const Type arg : trait.args) for_each_region(arg, which, visit);
}

void for_each_region(const Bound& bound, Occurring which, const RegionVisitor& visit) {
  for_each_region(bound.trait, which, visit);
  for (const ProjectionBound& each : bound.projections) for_each_region(each.type, which, visit);
}

void for_each_region(const Outlives& bound, Occurring which, const RegionVisitor& visit) {
  if (bound.type != nullptr) {
    for_each_region(bound.type, which, visit);
  } else {
    visit(bound.longer);
  }
  visit(bound.shorter);
}

bool ties_lifetimes(Type type) {
  bool is_tied = false;
  std::set<std::uint32_t> unknown;
  for_each_region(type, Occurring::Any, [&](Region region) {
    is_tied |= region.kind != Region::Kind::Unknown || (region != Region{} && !unknown.insert(region.index).second);
  });
  return is_tied;
}

bool is_global(const Bound& bound) {
  bool is_generic = std::ranges::any_of(bound.trait.args, &TypeNode::has_param);
  for_each_region(bound, Occurring::Any, [&](Region region) {
    is_generic |= region.kind == Region::Kind::Param || region.kind == Region::Kind::Bound;
  });
  return !is_generic;
}

std::size_t own_slots(Type type) {
  if (type->is(TypeKind::Adt) || type->is(TypeKind::FnItem) || type->is(TypeKind::Projection)) {
    return type->def->generics.lifetimes.size();
  }
  return type->is(TypeKind::Ref) ? 1 : 0;
}

Type map_args(Types& types, Type type, const std::function<Type(Type)>& change) {
  return rebuilt(types, type, type->regions, change);
}

Type map_regions(Types& types, Type type, const std::function<Region(Region)>& change) {
  if (type == type->erased) return type;
  std::vector<Region> regions = type->regions;
  for (Region& region : regions) region = change(region);
  return rebuilt(types, type, std::move(regions), [&](Type arg) { return map_regions(types, arg, change); });
}

Type name_unknown_regions(Types& types, Type type, const std::function<Region()>& make) {
  std::map<std::uint32_t, Region> named;
  return map_slots(types, type, [&](Region region) {
    if (region.kind != Region::Kind::Unknown) return region;
    const auto [entry, is_new] = named.try_emplace(region.index);
    if (is_new || region == Region{}) entry->second = make();
    return entry->second;
  });
}

OwnLifetimes classify_lifetimes(const FnDef& function, const Signature& signature, const Predicates& predicates) {
  OwnLifetimes own;
  auto index = static_cast<std::uint32_t>(is_member(function) ? function.parent->generics.lifetimes.size() : 0);
  for (; index < function.generics.lifetimes.size(); ++index) {
    const Region region = {Region::Kind::Param, index};
    const auto names_it = [&](const auto& bound) { return mentions(bound, region); };
    const auto tells_it = [&](Type param) { return mentions(param, region, Occurring::Constraining); };
    const bool is_early = std::ranges::any_of(predicates.bounds, names_it) ||
                          std::ranges::any_of(predicates.outlives, names_it) ||
                          (names_it(signature.result) && std::ranges::none_of(signature.params, tells_it));
    (is_early ? own.early : own.late).push_back(index);
  }
  return own;
}

}  // namespace polyc::declare
