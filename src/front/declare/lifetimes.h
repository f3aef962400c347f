// Where regions occur in what was declared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "base/model/defs.h"

namespace polyc::declare {

/// Which occurrences of a region count.
enum class Occurring : std::uint8_t {
  Any,
  Constraining,  ///< Not inside a projection, so that knowing the type tells the region.
};

using RegionVisitor = std::function<void(Region)>;

void for_each_region(Type type, Occurring which, const RegionVisitor& visit);
void for_each_region(const TraitRef& trait, Occurring which, const RegionVisitor& visit);
void for_each_region(const Bound& bound, Occurring which, const RegionVisitor& visit);
void for_each_region(const Outlives& bound, Occurring which, const RegionVisitor& visit);

template <typename Declared>
bool mentions(const Declared& declared, Region wanted, Occurring which = Occurring::Any) {
  bool is_found = false;
  for_each_region(declared, which, [&](Region region) { is_found = is_found || region == wanted; });
  return is_found;
}

/// How many regions a `for<…>` around it must quantify over.
template <typename Declared>
std::uint32_t binder_size(const Declared& declared) {
  std::uint32_t size = 0;
  for_each_region(declared, Occurring::Any, [&](Region region) {
    if (region.kind == Region::Kind::Bound && region.index >= size) size = region.index + 1;
  });
  return size;
}

/// Whether it names `'static` or a lifetime of the item, or repeats one that is left to inference.
bool ties_lifetimes(Type type);
/// Whether it names no parameter, and no lifetime but `'static`.
bool is_global(const Bound& bound);

/// How many regions a type has besides those of its arguments, whether or not they are erased.
std::size_t own_slots(Type type);

/// Keeps the type's own regions.
Type map_args(Types& types, Type type, const std::function<Type(Type)>& change);
Type map_regions(Types& types, Type type, const std::function<Region(Region)>& change);
/// Replaces each region that is erased or left to inference by `make()`. One that an alias repeats stays one.
Type name_unknown_regions(Types& types, Type type, const std::function<Region()>& make);

OwnLifetimes classify_lifetimes(const FnDef& function, const Signature& signature, const Predicates& predicates);

}  // namespace polyc::declare
