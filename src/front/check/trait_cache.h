#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "front/check/traits.h"

namespace polyc {

/// What is known in one environment about types with no inference variables.
struct EnvironmentFacts {
  std::vector<Bound> assumptions;
  /// By trait and arguments, as one interned `Projection` of the trait itself.
  std::unordered_map<Type, bool> proved;
  std::unordered_map<Type, Type> normalized;
  /// Only projections, and only those that could be normalised.
  std::unordered_map<Type, Type> projected;
  std::unordered_map<Type, std::vector<Bound>> alias_bounds;
};

/// A trait's `impl`s, by the declaration of their `Self`.
struct ImplIndex {
  std::unordered_map<const Def*, std::vector<const ImplDef*>> by_adt;
  std::vector<const ImplDef*> others;
};

struct Traits::Cache {
  std::map<std::tuple<const Def*, VariantIndex, const Def*>, EnvironmentFacts> environments;
  std::unordered_map<const TraitDef*, ImplIndex> impls;
};

}  // namespace polyc
