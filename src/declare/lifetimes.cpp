#include "declare/lifetimes.h"

#include <algorithm>
#include <utility>

#include "declare/definitions.h"

namespace polyc::declare {

void for_each_region(Type type, Occurrence which, const RegionVisitor& visit) {
  if (type == type->erased || (which == Occurrence::Constraining && type->is(TypeKind::Projection))) return;
  std::ranges::for_each(type->regions, visit);
  for (const Type arg : type->args) for_each_region(arg, which, visit);
}

void for_each_region(const TraitRef& trait, Occurrence which, const RegionVisitor& visit) {
  std::ranges::for_each(trait.regions, visit);
  for (const Type arg : trait.args) for_each_region(arg, which, visit);
}

void for_each_region(const Bound& bound, Occurrence which, const RegionVisitor& visit) {
  for_each_region(bound.trait, which, visit);
  for (const ProjectionBound& each : bound.projections) for_each_region(each.type, which, visit);
}

void for_each_region(const Outlives& bound, Occurrence which, const RegionVisitor& visit) {
  if (bound.type != nullptr) {
    for_each_region(bound.type, which, visit);
  } else {
    visit(bound.longer);
  }
  visit(bound.shorter);
}

bool names_lifetime(Type type) {
  bool is_named = false;
  for_each_region(type, Occurrence::Any, [&](Region region) { is_named |= region.kind != Region::Kind::Unknown; });
  return is_named;
}

bool is_global(const Bound& bound) {
  bool is_generic = std::ranges::any_of(bound.trait.args, &TypeNode::has_param);
  for_each_region(bound, Occurrence::Any, [&](Region region) {
    is_generic |= region.kind == Region::Kind::Param || region.kind == Region::Kind::Bound;
  });
  return !is_generic;
}

Type map_regions(Types& types, Type type, const std::function<Region(Region)>& change) {
  if (type == type->erased) return type;
  TypeNode node{.kind = type->kind, .is_mutable = type->is_mutable, .number = type->number, .def = type->def};
  for (const Region region : type->regions) node.regions.push_back(change(region));
  for (const Type arg : type->args) node.args.push_back(map_regions(types, arg, change));
  return types.intern(std::move(node));
}

OwnLifetimes classify_lifetimes(const FnDef& function, const Signature& signature, const Predicates& predicates) {
  OwnLifetimes own;
  auto index = static_cast<std::uint32_t>(is_member(function) ? function.parent->generics.lifetimes.size() : 0);
  for (; index < function.generics.lifetimes.size(); ++index) {
    const Region region = {Region::Kind::Param, index};
    const auto names_it = [&](const auto& bound) { return mentions(bound, region); };
    const auto tells_it = [&](Type param) { return mentions(param, region, Occurrence::Constraining); };
    const bool is_early = std::ranges::any_of(predicates.bounds, names_it) ||
                          std::ranges::any_of(predicates.outlives, names_it) ||
                          (names_it(signature.result) && std::ranges::none_of(signature.params, tells_it));
    (is_early ? own.early : own.late).push_back(index);
  }
  return own;
}

}  // namespace polyc::declare
