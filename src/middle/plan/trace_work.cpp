// Traces a key that tells cells apart by the costly work that they come to: through any branch, and any trip count.
#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "base/ir/build.h"
#include "base/ir/queries.h"
#include "middle/analysis/inliner.h"
#include "middle/cut/loop_kinds.h"
#include "middle/plan/digits.h"
#include "middle/plan/inlined_call.h"
#include "middle/plan/key.h"
#include "middle/plan/noise.h"
#include "middle/plan/regions.h"
#include "middle/plan/tracer.h"

namespace polyc::middle::plan {
namespace {

using ir::Stmt;

/// The trace doesn't look into what costs less: in instructions, and as a share of the kernel.
constexpr double kLeastCost = 8;
constexpr double kLeastShareOfKernel = 1.0 / 64;
constexpr double kCostOfRound = 2;

/// It goes through the whole kernel and leaves marks, by which `number_groups` then chooses.
class WorkTracer final : Tracer {
 public:
  WorkTracer(const TraceInputs& inputs, Caution caution)
      : Tracer(inputs),
        costs_(inputs.costs),
        caution_(caution),
        least_cost_(std::max(kLeastCost, kLeastShareOfKernel * costs_.of(*inputs.kernel.function).alike)),
        noise_(inputs.kernel, points_to_),
        marks_(function_) {}

  Key trace() {
    trace_kernel();
    Key key = number_groups(std::move(function_), marks_, inputs_.types);
    if (key.function != nullptr) prune_path(*key.function, points_to_);
    key.obstacle = obstacle_;
    key.selector = hidden_choice_;
    return key;
  }

 private:
  bool take(const Stmt& /*stmt*/, CallContext& /*at*/, ir::Block& /*out*/) override { return false; }

  bool leads_to_group(const Stmt& stmt, const CallContext& at) override {
    return has_spare_budget() && is_costly(costs_.of(stmt), at);
  }

  void note_value(const Stmt& stmt, bool is_kept, const CallContext& at, ir::Block& out) override {
    if (is_kept) noise_.follow(stmt);
    const Cost cost = costs_.of(stmt);
    add_work(cost, at, out);
    if (whole_call(stmt) != nullptr && is_costly(cost, at))
      note_hidden({Obstacle::Kind::Size, stmt.span}, {}, cost, at, out);
  }

  void note_branch(const Stmt& stmt, const CallContext& at, ir::Block& out) override {
    const bool parts = at.inlined->condition_varies(stmt) && is_unlike(stmt.operands[0]);
    marks_.add({.cost = at.times, .parts = parts, .counted_by = counted_by_}, out);
    noise_.follow_branch(stmt);
  }

  /// The costliest, unless that would hide what follows.
  const ir::Arm* arm_to_guess(const Stmt& stmt, Obstacle why, const CallContext& at, ir::Block& out) override {
    const bool varies = at.inlined->condition_varies(stmt);
    const ir::Arm& costliest =
        *std::ranges::max_element(stmt.arms, {}, [&](const ir::Arm& arm) { return costs_.of(arm.body).mixed; });
    const Cost cost = costs_.of(costliest.body);
    const auto jumps = [](const ir::Arm& arm) { return !arm.body.empty() && ir::is_jump(arm.body.back()); };
    const bool skips_rest = jumps(costliest) && !std::ranges::all_of(stmt.arms, jumps);
    const bool is_followed = has_spare_budget() && is_costly(cost, at) && !skips_rest;
    if (varies) note_hidden(why, stmt.span, cost, at, out);
    for (const ir::Arm& arm : stmt.arms) {
      if (&arm == &costliest ? !is_followed : varies) add_work(costs_.of(arm.body), at, out);
    }
    return is_followed ? &costliest : nullptr;
  }

  void note_too_long(Obstacle why, ir::Block& out) override {
    note_hidden(why, {}, costs_.of(*inputs_.kernel.function), {}, out);
  }

  /// What a round writes is unknown in all of them, which leaves the choices that a cell makes alike in each.
  void trace_loop(const Stmt& loop, const CallContext& at, ir::Block& out) override {
    const Obstacle why = {Obstacle::Kind::Loop, loop.span};
    const std::optional<std::size_t> outer = counted_by_;
    CallContext inside = at;
    inside.times = in_all_rounds(at.times, loop);
    if (std::optional<TripCount> count = trace_count(loop, at, out)) {
      counted_by_ = marks_.add({.count = count, .sources = noise_.sources_of(count->rounds()), .loop = loop.span}, out);
      inside.times = at.times * cut::kWalkingRounds.most;
    }
    paths_.doubt_jumps(loop, why);
    values_.skip(loop, why);
    add_work({kCostOfRound, kCostOfRound}, inside, out);
    if (const Cost round = costs_.of(loop.body()); has_spare_budget() && is_costly(round, inside)) {
      trace_labelled(loop, out, [&](ir::Block& body) { trace_block(loop.body(), inside, body); });
      if (paths_.now.is_reached) values_.skip(loop, why);
    } else {
      add_work(round, inside, out);
    }
    counted_by_ = outer;
  }

  /// If the key can know it, and it is unlike among a warp's cells.
  std::optional<TripCount> trace_count(const Stmt& loop, const CallContext& at, ir::Block& out) {
    if (!at.inlined->rounds_vary(loop)) return std::nullopt;
    Obstacle why = {Obstacle::Kind::Loop, loop.span};
    std::optional<TripCount> count = trip_count_of(loop);
    if (count) trace_block(count->head, at, out);
    if (count && paths_.now.is_reached) {
      const ir::Expr rounds = count->rounds();
      const std::optional<Obstacle> obstacle = values_.obstacle_to(rounds);
      if (!obstacle && !is_unlike(rounds)) return std::nullopt;
      if (!obstacle && !counted_by_) return count;
      why = obstacle.value_or(why);
    }
    note_hidden(why, loop.span, costs_.of(loop), at, out);
    return std::nullopt;
  }

  bool is_costly(const Cost& cost, const CallContext& at) const { return cost.mixed * at.times >= least_cost_; }
  bool is_unlike(const ir::Expr& varying) const { return caution_ == Caution::None || !noise_.is_coherent(varying); }

  void add_work(const Cost& cost, const CallContext& at, ir::Block& out) {
    if (cost.mixed == 0) return;
    marks_.add({.cost = cost.mixed * at.times, .loads = cost.loads * at.times, .counted_by = counted_by_}, out);
  }

  /// Of the choices that the key can't make, the costliest is the one to tell of.
  void note_hidden(Obstacle why, Span choice, const Cost& cost, const CallContext& at, ir::Block& out) {
    const double hidden = cost.mixed * at.times;
    marks_.add({.hidden = hidden, .counted_by = counted_by_}, out);
    if (!is_costly(cost, at) || hidden <= cost_of_hidden_) return;
    cost_of_hidden_ = hidden;
    obstacle_ = why;
    hidden_choice_ = choice;
  }

  Costs& costs_;
  Caution caution_;
  double least_cost_;
  Noise noise_;
  Marks marks_;
  std::optional<std::size_t> counted_by_;
  Obstacle obstacle_;
  Span hidden_choice_;
  double cost_of_hidden_ = 0;
};

}  // namespace

Key trace_work(const TraceInputs& inputs, Caution caution) { return WorkTracer(inputs, caution).trace(); }

}  // namespace polyc::middle::plan
