// The key by which a kernel's cells are regrouped: a copy of its path to a choice, which has no effects and can't
// fault. The kernel then runs in full, so a poor key costs time and never a result.
//
// 1. A `Tracer` follows the kernel through its helpers, and keeps what can be known without running a loop or writing
//    the host's memory. Where a branch can't be known it guesses.
// 2. `prune_path` drops what no group depends on.
// 3. `guard_accesses` tests each index, divisor and case that is left. It trusts none of the kernel's own checks,
//    because a guess may have led past them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/ir/ir.h"
#include "base/ir/module.h"
#include "middle/analysis/costs.h"
#include "middle/analysis/points_to.h"
#include "middle/analysis/uniformity.h"

namespace polyc::middle::plan {

class Callees;
class CallSite;

/// What a value can't be known without.
struct Obstacle {
  enum class Kind : std::uint8_t { NoChoice, OneGroup, Uniform, Loop, Atomic, Written, Size, Foreign };

  Kind kind = Kind::NoChoice;
  Span span;
};

/// Of a warp of unlike cells, under split bodies.
struct Estimate {
  double in_order = 0;     ///< In instructions, as is the next.
  double sorted = 0;       ///< Without the sort, in a warp of one group.
  double unsettled = 0;    ///< The part of that in which its cells may still go different ways.
  double loads = 0;        ///< Of one cell, on average.
  bool has_count = false;  ///< The key has a trip count, so the kernel may take any time.
};

struct Key {
  std::unique_ptr<ir::Function> function;  ///< Null if there is an obstacle.
  std::uint32_t groups = 0;
  std::optional<Estimate> estimate = {};  ///< Of a key by work. The next three are of a key by variant.
  double work_of_some = 0;                ///< The costliest variant's, if some cells may reach none while others do.
  /// Where it leads to calls of fixed variants: what a warp spends on all but the costliest, if it holds each.
  double cost_of_parting = 0;
  std::vector<CallSite*> choices;  ///< The calls to pass over if it fails, while the `Callees` that own them last.
  Obstacle obstacle;
  Span selector;                     ///< The choice that the obstacle is in the way of, if there is one.
  std::vector<Span> sorted_by = {};  ///< As in `ir::Kernel`.
};

/// Whether a key passes over the branches and counts that neighbouring cells are likely to share.
enum class Caution : std::uint8_t { None, Full };

struct Keys {
  Key by_variant;  ///< Ends at the costliest call of a `poly fn`, which may be in a loop's first round.
  Key by_work;     ///< Tells apart any costly branches and trip counts that no loop changes.

  /// Where neither has a function: the one whose obstacle a user can best act on.
  const Key& refusal() const;
  /// Completes "it isn't regrouped, because …".
  std::string describe_refusal() const;
};

/// If it `is_asked` for, any key is better than none.
Keys build_keys(const ir::Kernel& kernel, bool is_asked, Costs& costs, Types& types);

/// What all the attempts at one kernel's key share.
struct TraceInputs {
  const ir::Kernel& kernel;
  const Uniformity* uniformity;
  const ir::CallEffects& effects;
  Callees& callees;
  Costs& costs;
  Types& types;
};

// These give a key pruned, but without its guards.
Key trace_variants(const TraceInputs& inputs);
Key trace_work(const TraceInputs& inputs, Caution caution);

void prune_path(ir::Function& key, const PointsTo& points_to);
void guard_accesses(ir::Function& key, Types& types);
/// The key can't test a reference, so it keeps each `check` that stops the host's bytes from passing for one.
void keep_tag_check(const ir::Function& key, const ir::Stmt& check, ir::Block& out);

/// Adds a statement that puts `value` in a new local of the key, and returns that.
ir::Expr add_temporary(ir::Function& key, ir::Expr value, Span span, ir::Block& out);
/// Adds the statements that end a key with `group`.
void return_group(const ir::Function& key, std::uint32_t group, Span span, ir::Block& out);

}  // namespace polyc::middle::plan
