// Puts regions back into erased types, following the declarations, and records how they must relate.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "front/borrow/assumptions.h"
#include "front/borrow/shape.h"
#include "front/check/traits.h"

namespace polyc::borrow {

/// The generic arguments of a declaration. A region or argument that nothing has bound is made up on first use.
struct Substitution {
  TypeList types;
  std::vector<std::optional<Regions>> args;
  std::vector<std::optional<RegionId>> lifetimes;
  /// The regions that the current bound or closure quantifies over.
  std::vector<std::optional<RegionId>> bound;

  Substitution() = default;
  Substitution(const Def& def, TypeList erased)
      : types(std::move(erased)), args(types.size()), lifetimes(def.generics.lifetimes.size()) {}
};

/// The lifetimes that `def` is generic over, with those that its signature elides.
std::size_t lifetime_count(Items& items, const Def& def, VariantIndex variant);

class Relator {
 public:
  /// The universal regions of `constraints` start with `'static`, and then one for each of `lifetimes`.
  Relator(Traits& traits, Environment environment, RegionShapes& shapes, Constraints& constraints,
          std::size_t lifetimes);

  /// The owner's own generics.
  Substitution& identity() { return identity_; }
  const Assumptions& assumptions() const { return assumptions_; }
  /// Why the constraints that follow exist.
  void blame(Cause cause) { cause_ = cause; }

  // relator.cpp: types

  Typed fresh(Type type);
  /// `declared` has regions, and projections, which are normalised.
  Typed instantiate(Type declared, Substitution& substitution);
  /// The arguments of an ADT, a function, a projection or a goal.
  Substitution substitution_of(const Typed& named);
  Typed field(const Typed& whole, std::uint32_t case_number, std::size_t index);
  void outlives(RegionId longer, RegionId shorter) { constraints_.add(longer, shorter, cause_); }
  /// A value of type `from` is stored where `to` is expected.
  void flow(const Typed& from, const Typed& to);
  void equate(const Regions& a, const Regions& b);

  // relator_outlives.cpp: how long types last, and what makes them well-formed

  /// The owner's bounds, and that the types of its header or signature are well-formed.
  void assume_owner();
  /// In terms of `identity()`, as are the types that follow.
  void assume(Predicates predicates);
  void assume_well_formed(Type declared);
  void assume_well_formed(const Typed& typed);
  /// Likewise for the header of the `impl` that `def` is, or is a member of.
  void assume_header(const Def& def);
  void require_outlives(const Typed& typed, RegionId shorter);
  void require(const Outlives& bound, Substitution& substitution);
  /// What an item may assume of a type in its signature.
  void require_implied(Type declared, Substitution& substitution);
  void require_implied(const Typed& typed);
  /// That, and the bounds of the types and traits that it names.
  void require_well_formed(Type declared, Substitution& substitution);
  /// The regions that a value keeps alive.
  Regions held_by(const Typed& typed);

  // relator_traits.cpp: bounds, and what proves them

  void require(const Predicates& predicates, Substitution& substitution);
  void require(const Bound& bound, Substitution& substitution);
  void require_copy(const Typed& typed);

  // relator_calls.cpp: functions, constants and closures

  /// A type that the user wrote in a body.
  Typed annotated(Type written);
  /// Meets what a function, constant or constructor asks of its generic arguments.
  void use(const Instance& item, const Annotation* written, Substitution& substitution);
  void call(const Instance& callee, const Annotation* written, std::span<const Typed> args, const Typed& result);
  /// Calls a closure, a function or a value with an `Fn` bound, behind any number of references.
  void invoke(const Typed& callable, std::span<const Typed> args, const Typed& result);
  /// The parameters and then the result. `quantified` are the regions that it is generic over; if empty, new ones.
  std::vector<Typed> closure_signature(const Typed& closure, const Regions& quantified = {});

 private:
  /// A trait with its arguments, in the form of a projection whose `def` is the trait.
  using TraitGoal = Typed;
  /// What proves a goal, unless that is a bound in view.
  struct Selection {
    const ImplDef* impl = nullptr;
    Substitution substitution;
    /// For a closure or function: its result.
    std::optional<Regions> output;
    /// The `impl`'s associated types. An adaptor's item is its inner iterator's, all the way down.
    std::map<const Def*, Regions> members = {};
    bool is_asked_again = false;
  };
  /// How far to look into a type. What a well-formed reference refers to outlives it, and so needs no look.
  enum class Reach : std::uint8_t { All, ToReferences };
  using OutlivesVisitor = std::function<void(const Components&, RegionId)>;
  /// Gives whether it has found what it was looking for.
  using BoundVisitor = std::function<bool(const Bound&, const Substitution&)>;

  // relator.cpp
  Type erase(Type declared, const Substitution& substitution);
  Typed fit(Type type, Regions regions);
  void append(Type declared, Substitution& substitution, Regions& out);
  RegionId region(Region declared, Substitution& substitution);
  Regions& argument(std::size_t index, Substitution& substitution);
  /// The values that a value holds: its fields in any case, its captures or its elements.
  std::vector<Typed> contents(const Typed& whole);
  void complete(Substitution& substitution);
  /// Makes `declared` equal to `actual`, binding what `substitution` leaves open.
  void match(Type declared, const Typed& actual, Substitution& substitution);
  void match_args(const TypeList& args, const std::vector<Region>& regions, const Typed& actual,
                  Substitution& substitution);

  // relator_outlives.cpp
  void add_components(const Typed& typed, Components& out, Reach reach);
  Components components(const Typed& typed);
  Components components(const Outlives& bound, Substitution& substitution);
  Regions declared_bounds(const Typed& projection);
  void assume_outlives(const Components& longer, RegionId shorter);
  void require_outlives(const Components& longer, RegionId shorter);
  void for_each_implied(const Typed& typed, const OutlivesVisitor& visit);
  void for_each_implied(Type declared, Substitution& substitution, const OutlivesVisitor& visit);
  void for_each_implied_by_projections(Type declared, Substitution& substitution, const OutlivesVisitor& visit);
  void for_each_outlives(std::span<const Outlives> bounds, const Typed& named, const OutlivesVisitor& visit);
  void require_named_bounds(Type declared, Substitution& substitution);

  // relator_traits.cpp
  TraitGoal goal_of(const TraitDef& trait, std::span<const Typed> args, Regions regions = {});
  TraitGoal goal_of(const TraitRef& declared, Substitution& substitution);
  /// Runs `prove` with a placeholder for each of the `count` regions that a bound quantifies over.
  void quantify(std::uint32_t count, Type subject, const Def* trait, Substitution& substitution,
                const std::function<void()>& prove);
  Selection& select(const TraitGoal& goal);
  void apply_assumed(const TraitRef& assumed, const Substitution& generics, const TraitGoal& goal,
                     const Selection& selection);
  void select_impl(const TraitGoal& goal, Selection& selection);
  void apply_impl(const Instance& impl, const TraitGoal& goal, Selection& selection);
  const Predicates& promises(const Def& alias);
  bool find_assumed(const TraitGoal& goal, const BoundVisitor& visit);
  bool has_types(const TraitGoal& goal, const TypeList& declared, const Substitution& substitution);
  Typed project(Type projection, Substitution& substitution);
  Regions project(const Def& alias, const TraitGoal& goal);
  bool is(const Def* trait, Lang item) const { return trait == &items_.lang_trait(item); }

  // relator_calls.cpp
  void adopt(const Def& item, const Annotation& written, Substitution& substitution);
  std::vector<Typed> function_signature(const Typed& function);
  /// Normalises and erases the parts that name no quantified region.
  Type only_quantified(Type declared);
  /// Gives the regions of the result.
  Regions apply(const Typed& callable, const Typed& args);
  Regions output_of(const Typed& callable, const Typed& args);

  Traits& traits_;
  Items& items_;
  Environment environment_;
  RegionShapes& shapes_;
  Constraints& constraints_;
  Assumptions assumptions_;
  Substitution identity_;
  Cause cause_;
  /// Elaborated, and with those that quantify first, since they ask the least of a goal.
  std::vector<Bound> assumed_;
  std::unordered_map<const Def*, Predicates> promises_;
  /// By the goal's type and regions. An adaptor asks about its inner iterator several times, at every level.
  std::map<std::pair<std::uint32_t, Regions>, Selection> selections_;
  std::unordered_map<Type, std::optional<Instance>> impls_;
  /// The goals that are being proved or projected, by their types.
  TypeList open_goals_;
};

}  // namespace polyc::borrow
