// What the fields of a struct or enum say about its lifetimes and parameters.
#pragma once

#include <cstddef>
#include <set>
#include <unordered_map>
#include <vector>

#include "declare/items.h"

namespace polyc::borrow {

struct AdtFacts {
  /// Among its lifetimes, and then its other generic arguments. The rest are covariant: Poly has no function pointers.
  std::set<std::size_t> invariant;
  /// Without which it would be ill-formed: those that it declares, and those that its fields need.
  std::vector<Outlives> outlives;
};

class AdtTable {
 public:
  explicit AdtTable(Items& items) : items_(items) {}

  const AdtFacts& of(const Def& adt);

 private:
  /// Adds `adt`, and the others that its fields name, unless they are known.
  void open(const Def& adt, std::vector<const Def*>& opened);
  void open_all_in(Type type, std::vector<const Def*>& opened);
  void gather(const Def& owner, Type type, bool is_invariant);
  void add_outlives(const Def& owner, const Outlives& needed);

  Items& items_;
  std::unordered_map<const Def*, AdtFacts> facts_;
  bool has_grown_ = false;
};

}  // namespace polyc::borrow
