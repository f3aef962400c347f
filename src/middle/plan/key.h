// The key by which a kernel's cells are regrouped: a copy of its path to a selector, which has no effects and can't
// fault. The kernel then runs in full, so a poor key costs time and never a result.
//
// 1. `trace_path` follows the kernel through its helpers, and keeps what can be known without running a loop or writing
//    the host's memory. Where a branch can't be known it guesses.
// 2. `prune_path` drops what no selector depends on.
// 3. `guard_accesses` tests each index, divisor and case that is left. It trusts none of the kernel's own checks,
//    because a guess may have led past them.
//
// If the trace met calls that all cells make alike, or its key can't tell cells apart, those calls are passed over, and
// another is traced.
#pragma once

#include <cstdint>
#include <memory>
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
  enum class Kind : std::uint8_t { NoSelector, OneGroup, Uniform, Loop, Atomic, Written, Size, Foreign };

  Kind kind = Kind::NoSelector;
  Span span;
};

/// Completes "it isn't regrouped, because …".
std::string describe(Obstacle::Kind kind);

struct Key {
  std::unique_ptr<ir::Function> function;  ///< Null if there is an obstacle.
  std::uint32_t groups = 0;
  bool has_idle_cells = false;  ///< Some may reach no costly `poly fn` while others do.
  /// Where it leads to calls of fixed variants: what a warp spends on all but the costliest, if it holds each.
  double cost_of_parting = 0;
  std::vector<CallSite*> choices;  ///< The calls to pass over if it fails, while the `Callees` that own them last.
  Obstacle obstacle;
  Span selector;  ///< The call that the obstacle is in the way of, if there is one.
};

Key build_key(const ir::Kernel& kernel, Costs& costs, Types& types);

/// What all the attempts at one kernel's key share.
struct TraceInputs {
  const ir::Function& kernel;
  const Uniformity& uniformity;
  const ir::CallEffects& effects;
  Callees& callees;
  Costs& costs;
  Types& types;
};

/// Gives the key pruned, but without its guards.
Key trace_path(const TraceInputs& inputs);
void prune_path(ir::Function& key, const PointsTo& points_to);
void guard_accesses(ir::Function& key, Types& types);
/// The key can't test a reference, so it keeps each `check` that stops the host's bytes from passing for one.
void keep_tag_check(const ir::Function& key, const ir::Stmt& check, ir::Block& out);

/// Adds the statements that end a key with `group`.
void return_group(const ir::Function& key, std::uint32_t group, Span span, ir::Block& out);

}  // namespace polyc::middle::plan
