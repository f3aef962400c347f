#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/model/defs.h"

namespace polyc {

class Items;
class Solver;
struct EnvironmentFacts;

/// The item whose bounds may be assumed. With no owner, types must be concrete.
struct Environment {
  const Def* owner = nullptr;
  VariantIndex variant = 0;
  /// For a function in an `impl`: the trait's function, whose bounds then stand in for its own.
  const Def* declared_as = nullptr;
};

/// Answers questions about traits for types with no inference variables. It erases regions in what it is given.
class Traits {
 public:
  explicit Traits(Items& items);
  ~Traits();
  Traits(const Traits&) = delete;
  Traits& operator=(const Traits&) = delete;

  bool holds(const TraitRef& goal, Environment environment = {});
  /// A closure must have been lowered.
  bool is_copy(Type type, Environment environment = {});
  /// Replaces each projection that an `impl` or a bound decides.
  Type normalize(Type type, Environment environment = {});
  /// The normalised types of the fields of `of` in the ADT `type`.
  TypeList field_types(Type type, const CaseDef& of, Environment environment = {});

  /// The `impl` that proves `goal`, with its arguments. Nothing if a bound or a built-in rule does, or none.
  std::optional<Instance> find_impl(const TraitRef& goal, Environment environment = {});
  /// The `impl` that would prove a normalised `goal`, if no bound in view did.
  std::optional<Instance> find_hidden_impl(const TraitRef& goal, Environment environment);
  /// For a trait's member with concrete arguments: the `impl`'s member, or else the instance itself. The latter is the
  /// trait's default, or `Clone::clone` on a closure or function, which copies. Other instances stay as they are.
  Instance resolve(const Instance& member);
  /// Whether some type could have both `impl`s, of one trait or inherent.
  bool overlap(const ImplDef& first, const ImplDef& second);
  /// The bounds that `environment` assumes, with all that they imply through supertraits. Erased.
  const std::vector<Bound>& assumptions(Environment environment);

  Items& items() const { return items_; }

 private:
  friend class Solver;
  struct Cache;

  EnvironmentFacts& facts(Environment environment);
  /// The `impl`s of `trait` that could be for `self`.
  std::vector<const ImplDef*> impls_for(const TraitDef& trait, Type self);

  Items& items_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace polyc
