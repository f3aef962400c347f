#include "front/borrow/shape.h"

#include <span>
#include <utility>

namespace polyc::borrow {
namespace {

TypeList parts_of(Type type) {
  if (!type->is(TypeKind::Closure)) return type->args;
  const auto& closure = *type->def->as<ClosureDef>();
  TypeList parts = closure.capture_types;
  parts.insert(parts.end(), closure.params.begin(), closure.params.end());
  parts.push_back(closure.result);
  return parts;
}

}  // namespace

const RegionShape& RegionShapes::of(Type type) {
  static const RegionShape kEmpty;
  if (type->is_simple()) return kEmpty;
  if (const auto found = shapes_.find(type); found != shapes_.end()) return found->second;
  RegionShape shape = compute(type);
  return shapes_[type] = std::move(shape);
}

std::vector<Typed> RegionShapes::split(const Typed& whole) {
  std::vector<Typed> parts;
  const RegionId* next = whole.regions.data() + own_slots(whole.type);
  for (const Type type : of(whole.type).parts) {
    const RegionId* begin = std::exchange(next, next + of(type).size());
    parts.push_back({type, {begin, next}});
  }
  return parts;
}

Typed RegionShapes::part(const Typed& whole, std::size_t index) {
  const std::span<const Type> types = of(whole.type).parts;
  const RegionId* begin = whole.regions.data() + own_slots(whole.type);
  for (const Type earlier : types.first(index)) begin += of(earlier).size();
  return {types[index], {begin, begin + of(types[index]).size()}};
}

RegionShape RegionShapes::compute(Type type) {
  RegionShape shape = {.parts = parts_of(type)};
  std::size_t input = 0;
  for (; input < own_slots(type); ++input) shape.is_invariant.push_back(is_invariant_in(type, input));
  for (const Type part : shape.parts) {
    const bool is_fixed = has_regions(part) && is_invariant_in(type, input);
    for (const bool is_invariant : of(part).is_invariant) shape.is_invariant.push_back(is_fixed || is_invariant);
    ++input;
  }
  return shape;
}

bool RegionShapes::is_invariant_in(Type type, std::size_t input) {
  if (type->is(TypeKind::Adt) || (type->is(TypeKind::FnItem) && type->def->kind == DefKind::Fn)) {
    return facts_.of(*type->def).invariant.contains(input);
  }
  if (type->is(TypeKind::Ref)) return type->is_mutable && input == 1;
  return type->is(TypeKind::Closure) || type->is(TypeKind::FnItem) || type->is(TypeKind::Projection);
}

}  // namespace polyc::borrow
