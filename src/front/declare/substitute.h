#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/model/defs.h"

namespace polyc::declare {

/// Replaces an item's parameters and its lifetimes at once, so that the arguments' own lifetimes stay as they are.
struct Substitution {
  Types& types;
  std::span<const Type> args;
  std::span<const Region> regions;
  /// How many regions the arguments quantify over. The item's own `Bound` regions are numbered after those.
  std::uint32_t quantified = 0;

  Region operator()(Region region) const;
  Type operator()(Type type) const;
  TraitRef operator()(TraitRef trait) const;
  Bound operator()(Bound bound) const;
  Outlives operator()(Outlives outlives) const;
};

/// The regions with which an item sees itself.
std::vector<Region> identity_regions(const Def& def);

/// The trait that a projection is of.
TraitRef trait_of(Type projection);

/// An `Adt` or a `Projection`.
Type make_named(Types& types, TypeKind kind, const Def& def, TypeList args, std::vector<Region> regions);

}  // namespace polyc::declare
