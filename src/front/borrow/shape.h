// Where an erased type has regions.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "front/borrow/constraints.h"
#include "front/declare/item_facts.h"
#include "front/declare/lifetimes.h"

namespace polyc::borrow {

struct RegionShape {
  /// The types whose slots follow its own. A closure's are its captures, its parameters and its result.
  TypeList parts;
  /// By slot.
  std::vector<bool> is_invariant;

  std::size_t size() const { return is_invariant.size(); }
};

using declare::own_slots;

class RegionShapes {
 public:
  explicit RegionShapes(Items& items) : facts_(items) {}

  const RegionShape& of(Type type);
  bool has_regions(Type type) { return of(type).size() != 0; }
  std::vector<Typed> split(const Typed& whole);
  Typed part(const Typed& whole, std::size_t index);
  declare::FactTable& facts() { return facts_; }

 private:
  RegionShape compute(Type type);
  /// `input` counts its own slots, and then its parts.
  bool is_invariant_in(Type type, std::size_t input);

  declare::FactTable facts_;
  std::unordered_map<Type, RegionShape> shapes_;
};

}  // namespace polyc::borrow
