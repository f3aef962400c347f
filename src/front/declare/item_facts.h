// What the fields of a struct or enum, or the signature of a function, say about its lifetimes and parameters.
#pragma once

#include <cstddef>
#include <set>
#include <unordered_map>
#include <vector>

#include "front/declare/items.h"

namespace polyc::declare {

struct ItemFacts {
  /// Among its lifetimes, and then its other generic arguments. The rest are covariant.
  std::set<std::size_t> invariant;
  /// Without which it would be ill-formed: those that it declares, and those that its fields need.
  std::vector<Outlives> outlives;
};

class FactTable {
 public:
  explicit FactTable(Items& items) : items_(items) {}

  const ItemFacts& of(const Def& item);

 private:
  /// Adds `item`, and the types that it names, unless they are known.
  void open(const Def& item, std::vector<const Def*>& opened);
  void open_all_in(Type type, std::vector<const Def*>& opened);
  void gather(const Def& owner, Type type, bool is_invariant);
  void add_outlives(const Def& owner, const Outlives& needed);

  Items& items_;
  std::unordered_map<const Def*, ItemFacts> facts_;
  bool has_grown_ = false;
};

}  // namespace polyc::declare
