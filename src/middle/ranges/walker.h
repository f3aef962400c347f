// One walk of the range analysis, from one root.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "middle/ranges/analysis.h"
#include "middle/ranges/arithmetic.h"
#include "middle/ranges/edges.h"
#include "middle/ranges/objects.h"

namespace polyc::middle::ranges {

/// A guess at what holds of a variable at the start of each round of a loop.
enum class Guess : std::uint8_t { Rises, Falls, TrailsCounter, BelowEnd, Natural, Small, ValidTag };

/// What the walks of one analysis share.
struct SharedState {
  const ModuleSummary& summary;
  Types& types;
  Lengths lengths = Lengths::Any;
  Findings findings;
  /// How many statements of each function have been walked for its callers. Past a budget, a function is *open*: it
  /// is walked once for all of them, which keeps the time linear.
  std::unordered_map<const ir::Function*, std::size_t> spent;
  std::unordered_set<const ir::Function*> open;
  std::set<std::tuple<const ir::Stmt*, ir::LocalId, Guess>> refuted;
  std::unordered_map<const ir::Stmt*, int> retries;  ///< By loop.
  std::unordered_map<const ir::Global*, Interval> table_ranges;
};

class Walker {
 public:
  explicit Walker(SharedState& shared);

  /// With any arguments, but for a kernel's `Space`, which is that of a real cell, and inside if `function` is
  /// for the interior.
  void walk_root(const ir::Function& function, const ir::Kernel* kernel);
  ir::Interior survey_edges(const ir::Function& function, const ir::Kernel& kernel);
  LoopConditions find_conditions(const ir::Function& function, const ir::Stmt& loop,
                                 std::span<const ir::Stmt* const> lead_in);

 private:
  struct Mark {
    Constraints::Mark constraints;
    std::size_t changes = 0;
  };

  /// A path that leads to the end of a statement, with what it did since that statement began.
  struct Edge {
    std::shared_ptr<const Facts> facts;
    std::map<ir::LocalId, Object*> changes;
    bool is_vague = false;  ///< It changed too much to list.
  };

  struct Invariant {
    ir::LocalId local = 0;
    Guess guess = Guess::Rises;
    Form initial;
    bool is_refuted = false;
  };

  /// A `Block` or loop that is being walked.
  struct Target {
    Mark mark;
    std::vector<Edge> breaks;
    std::vector<Invariant> invariants;
    Form start;  ///< These three are a `For`'s.
    Form end;
    Form counter;
  };

  struct Frame {
    const ir::Function& function;
    const FunctionSummary& summary;
    std::vector<Object*> locals;
    std::vector<std::pair<ir::LocalId, Object*>> changes;  ///< With the earlier values.
    std::unordered_map<ir::LabelId, Target*> targets;
    Constraints::Mark entry;
    std::vector<Arrival> returns;
    bool names_inputs = false;
    bool is_copyable = false;  ///< With the loop that conditions are sought for.
  };

  struct Located {
    Object* contents = nullptr;
    Form length;  ///< Of an array or slice.
  };

  // In walk_calls.cpp.
  Frame new_frame(const ir::Function& function) const;
  std::vector<Object*> any_arguments(const ir::Function& function, const ir::Kernel* kernel);
  Object* call(const ir::Expr& expr);
  bool may_enter(const ir::Function& callee);
  Object* enter(const ir::Function& callee, std::vector<Object*> arguments);
  Object* merge_arrivals(Type type, const std::vector<Arrival>& arrivals);
  Object* real_cell(Type space_reference);
  Form variant_number(const std::string& name);

  // In walk_stmts.cpp. Each that returns a `bool` says whether what follows can be reached.
  bool walk(const ir::Block& block);
  bool walk(const ir::Stmt& stmt);
  bool walk_if(const ir::Stmt& stmt);
  bool walk_switch(const ir::Stmt& stmt);
  bool walk_block(const ir::Stmt& stmt);
  void walk_jump(const ir::Stmt& stmt);
  Mark mark() const { return {known_.mark(), frame_->changes.size()}; }
  void rewind(Mark mark);
  Edge edge_since(Mark mark, std::size_t max_changes) const;
  bool join(const ir::Stmt& stmt, const std::vector<Edge>& edges);
  bool is_live(ir::LocalId id, Point point, const ir::Stmt& stmt) const;
  void forget_written_in(const ir::Stmt& stmt);

  // In walk_checks.cpp.
  bool walk_check(const ir::Stmt& stmt);
  void propose_conditions(const ir::Stmt& check, const Facts& goals);

  // In walk_loops.cpp.
  bool walk_loop(const ir::Stmt& loop);
  std::vector<Invariant> guess_invariants(const ir::Stmt& loop, const Target& target);
  Facts claim(const Invariant& invariant, const Target& target, const Form& counter);
  void walk_rounds(const ir::Stmt& loop, Target& target);
  void end_round(Target& target);

  // In walk_exprs.cpp.
  /// The whole of a statement's operand, after which what a call in it has checked still holds.
  Object* outermost_value(const ir::Expr& expr);
  Object* value(const ir::Expr& expr);
  Form number(const ir::Expr& expr);
  Form modular(const ir::Expr& expr);
  Form intrinsic(const ir::Expr& expr);
  Object* choose(const ir::Expr& expr);
  Object* aggregate(const ir::Expr& expr);
  void evaluate_operands(const ir::Expr& expr);
  void note(const ir::Expr& expr, const Form& number);

  // In walk_places.cpp.
  Object* read(ir::LocalId id);
  void set(ir::LocalId id, Object* value);
  void store(const ir::Expr& place, Object* value);
  Located locate(const ir::Expr& place);
  Object* reference_to(Type type, const Located& target);
  Object* global(const ir::Global& global);

  SharedState& shared_;
  Constraints known_;
  Arithmetic arithmetic_;
  Objects objects_;
  Frame* frame_ = nullptr;
  const ir::Expr* outermost_ = nullptr;
  std::unordered_map<std::string, Wide> variant_numbers_;
  std::unordered_map<const ir::Global*, Object*> globals_;
  LoopConditions* proposals_ = nullptr;
  Edges* survey_ = nullptr;
};

/// Records `outcome` for `key`, or that it has had several.
template <typename Key>
void note_outcome(std::unordered_map<Key, std::size_t>& outcomes, Key key, std::size_t outcome) {
  const auto [entry, is_new] = outcomes.try_emplace(key, outcome);
  if (entry->second != outcome) entry->second = Findings::kSeveral;
}

}  // namespace polyc::middle::ranges
