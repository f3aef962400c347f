#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/support/diagnostics.h"
#include "front/check/solver.h"

namespace polyc {

/// Why a goal must hold.
struct Cause {
  Span span;
  /// The bound that asks for it, and the item that has the bound.
  const Def* required_by = nullptr;
  Span bound = {};
  /// Reports the failure in the words of the construct, such as an operator. Optional.
  std::function<void()> report = {};
};

/// The goals of one body that are not yet proved. Each sleeps until one of its variables is bound.
class Obligations {
 public:
  Obligations(Solver& solver, Inference& inference, Items& items);

  void add(const Goals& goals, Cause cause);
  /// Proves all that can be proved now, and reports what can't ever be.
  void advance();
  /// The undecided goals whose `Self` is this unbound variable.
  Goals about(Type variable);
  /// Reports the first goal that is still undecided, if there is one.
  void report_undecided();
  /// For a float literal that a goal won't let be `f64`, as in `f32::from(0.5)`. Rust has no 16-bit floats to leave
  /// that undecided.
  void default_floats_to_f32();

  /// A type for a message, with `{integer}` and `{float}` for the variables of literals.
  std::string show(Type type);
  std::string show(const TraitRef& trait);

 private:
  struct Root {
    Cause cause;
    bool has_failed = false;
    std::size_t steps = 0;  ///< The goals that it has led to.
  };
  struct Entry {
    TraitGoal goal;
    Root* root = nullptr;
    const Entry* parent = nullptr;
    std::uint32_t depth = 0;
    bool is_done = false;
    bool is_queued = true;
  };

  void process(Entry& entry);
  void sleep(Entry& entry);
  void note_closure_use(const Entry& entry);
  void report_failure(const Entry& entry);
  /// Whether the trait holds, and only its associated type is not the one that was wanted.
  bool is_mismatch(const TraitGoal& failed);
  Diagnostic& describe_failure(const TraitGoal& goal, Span span);
  Type name_literals(Type type);

  Solver& solver_;
  Inference& inference_;
  Items& items_;
  std::deque<Root> roots_;
  std::deque<Entry> entries_;
  std::deque<Entry*> queue_;
  std::unordered_map<std::uint64_t, std::vector<Entry*>> sleepers_;
  std::size_t trail_seen_ = 0;
  /// Nested goals with no variables that have been taken on, so that a type's repeated parts are proved once.
  std::unordered_set<Type> taken_;
};

}  // namespace polyc
