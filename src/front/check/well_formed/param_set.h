#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "front/declare/lifetimes.h"

namespace polyc::ast {
struct GenericParam;
}

namespace polyc::well_formed {

/// Some of an item's generic parameters and lifetimes.
class ParamSet {
 public:
  struct Missing {
    const ast::GenericParam* syntax = nullptr;
    std::optional<Region> region;  ///< If it is a lifetime.
  };

  explicit ParamSet(const Def& def)
      : def_(&def), params_(def.generics.params.size()), lifetimes_(def.generics.lifetimes.size()) {}

  void add(Type type, declare::Occurring which);
  void add(const std::vector<Region>& regions);
  /// `F: Fn() -> R` determines `R` once `F` is known. A bound that is `own`, an `impl`'s trait, determines nothing.
  void add_determined(const Predicates& predicates, const TraitRef* own = nullptr);

  bool has_param(std::size_t index) const { return params_[index]; }
  bool has_lifetime(std::size_t index) const { return lifetimes_[index]; }
  /// Of those that the item writes.
  std::vector<Missing> missing() const;

  bool operator==(const ParamSet&) const = default;

 private:
  const Def* def_;
  std::vector<bool> params_;
  std::vector<bool> lifetimes_;
};

}  // namespace polyc::well_formed
