#pragma once

#include <memory>
#include <unordered_map>

#include "front/check/body.h"
#include "front/check/traits.h"

namespace polyc {

/// Checks bodies on demand, once for each variant.
class Checker {
 public:
  explicit Checker(Items& items);
  ~Checker();
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;

  /// `owner` is an `FnDef` or `ConstDef` that has source for a body. A body that is asked for while it is being
  /// checked is a cycle through a constant: it is reported, and has errors.
  const Body& body(const Def& owner, VariantIndex variant = 0);

  /// Checks every variant of `owner`, and then warns of what takes all of them to see, such as an unused variable.
  void check_all_variants(const Def& owner);

  void forget_bodies();

  Items& items() const { return traits_.items(); }
  Traits& traits() { return traits_; }

 private:
  struct Entry;

  Entry& entry(const Def& owner);

  Traits traits_;
  std::unordered_map<const Def*, std::unique_ptr<Entry>> entries_;
};

}  // namespace polyc
