#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/model/lang.h"
#include "front/check/inference.h"
#include "front/check/traits.h"

namespace polyc {

/// That a trait is implemented and, if `alias` is set, that this associated type of it is `type`.
struct TraitGoal {
  TraitRef trait;
  const AliasDef* alias = nullptr;
  Type type = nullptr;
  /// For an `Fn` bound over every lifetime: what a closure that is written for it has as `ClosureDef::quantified`.
  Type quantified = nullptr;

  static TraitGoal projecting(Type projection, Type type);
  bool operator==(const TraitGoal&) const = default;
};

using Goals = std::vector<TraitGoal>;

enum class Answer : std::uint8_t { No, Maybe, Yes };

/// How a callable is called.
struct CallSignature {
  TypeList params;
  Type result = nullptr;
  Type quantified = nullptr;
};

/// Proves goals in one environment, binding inference variables where only one choice could work.
class Solver {
 public:
  /// Proofs that nest deeper than this fail, as they must when an `impl` needs itself on an ever larger type.
  static constexpr std::size_t kMaxDepth = 128;
  /// So do those with more steps than this, which a shallow one has if it branches at each level.
  static constexpr std::size_t kMaxSteps = 16'384;

  Solver(Traits& traits, Inference& inference, Environment environment);

  /// One step. `Yes` means that `goal` now holds if all of `nested` do; otherwise nothing has changed.
  Answer step(const TraitGoal& goal, Goals& nested);
  /// Steps until nothing changes, and leaves in `goals` those that are undecided.
  Answer solve(Goals& goals);
  /// Binds nothing.
  Answer evaluate(const TraitRef& goal);
  /// How many goals have failed only by passing `kMaxDepth` or `kMaxSteps`.
  std::size_t overflows() const { return overflows_; }

  /// Replaces each projection by its type, or by a variable that a goal added to `nested` will decide.
  Type normalize(Type type, Goals& nested);
  /// Erases a declared type, substitutes `args` in it and normalises it.
  Type instantiate(Type declared, const TypeList& args, Goals& nested);
  void add_bound(const Bound& bound, const TypeList& args, Goals& nested);
  void add_predicates(const Def& def, const TypeList& args, Goals& nested);
  /// Of a closure, function or tuple constructor.
  CallSignature call_signature(Type callable, Goals& nested);

  /// The `impl` that `goal` selects, with its arguments.
  std::optional<Instance> select_impl(const TraitRef& goal, Goals& nested);
  /// Likewise, though a bound in view hides it.
  std::optional<Instance> select_hidden_impl(const TraitRef& goal, Goals& nested);
  /// Whether a bound in view gives `type` this trait, with any arguments.
  bool is_assumed(Type type, const TraitDef& trait);
  /// Which of `Fn`, `FnMut` and `FnOnce` this is, if any.
  std::optional<CallMode> call_mode(const TraitDef& trait) const;

  /// Whether it is `Send` or `Sync`, which a type has if its parts do.
  bool is_auto(const TraitDef& trait) const;
  /// For coherence. From now on, a goal is undecided if Rust would let an `impl` outside the program prove it.
  void allow_for_future_impls() { allows_for_future_ = true; }
  /// Where the variables made from now on are said to come from.
  void set_origin(Span origin) { origin_ = origin; }

 private:
  /// What proves a trait: an `impl`, an assumed bound, or with neither a built-in rule.
  struct Selection {
    Answer answer = Answer::No;
    const ImplDef* impl = nullptr;
    std::optional<TraitRef> assumption = {};
  };

  Selection select(const TraitRef& goal);
  Selection select_assumption(const TraitRef& goal);
  Selection select_among_impls(const TraitRef& goal);
  std::optional<Instance> instance_of(const Selection& selection, const TraitRef& goal, Goals& nested);
  /// Nothing if no built-in rule covers the goal.
  std::optional<Answer> step_builtin(const TraitRef& goal, Goals& nested);
  Answer step_callable(const TraitRef& goal, CallMode mode, Goals& nested);
  std::optional<Answer> step_auto(const TraitRef& goal, Goals& nested);
  /// Whether only a bound in view could make it `Sized`.
  static bool is_relaxed(Type type);
  std::optional<TypeList> match_impl(const ImplDef& impl, const TraitRef& goal, Goals& nested);
  Answer project(const TraitRef& trait, const AliasDef& alias, Type& result, Goals& nested);
  /// Remembers the answers that rest on nothing else. Null if there is none yet.
  Type project_once(Type projection, Goals& nested);
  std::optional<Type> project_assumed(const TraitRef& trait, const AliasDef& alias, Goals& nested);
  /// The bounds that the trait of `type` puts on it, if it is an associated type.
  const std::vector<Bound>& alias_bounds(Type type);
  Answer prove(const TraitGoal& goal, Goals& undecided);
  bool is(const TraitDef* trait, Lang item) const;
  bool is_open_to_others(const TraitRef& goal) const;

  Traits& traits_;
  Items& items_;
  Types& types_;
  Inference& inference_;
  Environment environment_;
  Span origin_;
  bool allows_for_future_ = false;
  std::vector<TraitRef> stack_;
  std::size_t steps_ = 0;                 ///< Of the proof on the stack.
  std::vector<const ImplDef*> matching_;  ///< Those whose headers are being normalised.
  std::size_t normalize_depth_ = 0;
  std::size_t projections_ = 0;  ///< Under the outermost one that is being normalised.
  /// Counts the answers that depend on more than their goal, and so must not be remembered.
  std::size_t provisional_ = 0;
  std::size_t overflows_ = 0;
};

}  // namespace polyc
