#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/support/diagnostics.h"
#include "base/support/rounding.h"
#include "middle/analysis/costs.h"
#include "middle/cut/choice.h"
#include "middle/merge/scheduler.h"
#include "middle/passes.h"
#include "middle/plan/callees.h"
#include "middle/plan/codes.h"
#include "middle/plan/hint_choice.h"
#include "middle/plan/hint_key.h"
#include "middle/plan/joins.h"
#include "middle/plan/key.h"
#include "middle/plan/lanes_key.h"
#include "middle/spread/choice.h"

namespace polyc::middle {
namespace plan {
namespace {

// Measured on Hopper. Costs are in instructions of one thread.
constexpr double kCostOfSorting = 30;
constexpr std::uint32_t kDefaultRounds = 8;
/// Regrouping must promise this gain, since it is pure cost where the cells turn out to be sorted.
constexpr double kLeastGain = 1.1;
/// A user who writes variants says that cells differ, but a plain branch may well be one-sided. So a key by work must
/// promise this much more than no key does, or than the key by variant.
constexpr double kLeastGainByWork = 1.3;
/// A tile's cells aren't moved as vectors, which costs a light kernel a fifth where they turn out to be sorted.
constexpr double kLeastGainOverVectors = 2;
/// Bodies must also suit the launches that are too small to sort well, unless a twin takes those.
constexpr double kShareOfSmallLaunches = 0.15;
/// Sorting spares no load from a slice, and scatters those that were side by side.
constexpr double kCostOfLoad = 16;
/// A tile keeps no frames, and costs less than phases where cells turn out to be alike.
constexpr double kLeastGainOverTile = 1.25;
/// Refilling leaves the variants mixed, and what it gains rests on a guess at how uneven the loops are.
constexpr double kLeastGainOfRefillOverTile = 1.5;
/// With less, the cells of a warp are alike already, or as alike as a tile can make them.
constexpr double kLeastUnsettledShare = 0.15;
/// Where some cells can reach no `poly fn`, the share that is taken to reach one.
constexpr double kBusyShare = 0.5;
/// A kernel is packed if its work is at most this many times what its memory takes, and a thread indexes few
/// elements: with several cells to a thread, a warp's accesses to a slice are no longer side by side.
constexpr double kMostWorkWhenPacked = 2;
constexpr double kMostLoadsWhenPacked = 32;
/// In expressions, over a thread's cells. nvcc takes minutes over many copies of a long kernel, and they gain nothing.
constexpr std::size_t kMostUnrolledSize = 49152;

/// What a tile promises, in instructions for each cell.
struct Promise {
  double in_order = 0;
  double work = 0;     ///< Once cells are sorted.
  double sorting = 0;  ///< With the key.
  double memory = 0;   ///< No plan takes less.

  double gain() const { return std::max(in_order, memory) / std::max(work + sorting, memory); }
  std::uint32_t sort_gain() const {
    const double times = std::ceil((in_order - work) / sorting);
    return static_cast<std::uint32_t>(std::min<double>(times, ir::Kernel::kMostSortGain));
  }
};

/// In a sorted tile, only the warps where groups meet are mixed.
double cost_in_tile(double alike, double mixed, std::uint32_t tile) {
  return alike + (mixed - alike) * std::min(1.0, static_cast<double>(Plan::kWarp) / tile);
}

bool can_copy_code(const ir::Kernel& kernel) {
  return kernel.plan.cells == 1 || ir::fits_inlined(*kernel.function, kMostUnrolledSize / kernel.plan.cells);
}

class KernelPlanner {
 public:
  KernelPlanner(ir::Kernel& kernel, Scheduler& merger, Costs& costs, Types& types)
      : kernel_(kernel), asked_(kernel.asked), merger_(merger), costs_(costs), types_(types) {}

  void force(const Plan& plan) {
    kernel_.plan = plan;
    kernel_.is_plan_given = true;
    kernel_.reason = "tuning chose it";
    if (plan.items != 0) {
      kernel_.plan.items = 0;
      spread(plan.items);
      return;
    }
    if ((plan.tile != 0 || plan.sort != Sort::Tile) && find_hint(true)) return;
    kernel_.plan.sort = Sort::Tile;
    if (plan.tile == 0) return;
    if (find_key(true)) return weigh_sorting();
    kernel_.plan.tile = 0;
    kernel_.reason = "tuning chose to regroup, but " + keys_.describe_refusal();
  }

  void choose(Diagnostics& diagnostics) {
    kernel_.plan.block = asked_.block.value_or(Plan().block);
    const Schedule schedule = asked_.schedule.value_or(Schedule::Auto);
    if (schedule == Schedule::Merged || schedule == Schedule::Split) {
      kernel_.reason = "it was asked for";
      return keep_order(schedule);
    }
    if (may_spread(schedule) && spread(asked_.items)) return;
    const bool has_hint = find_hint(schedule != Schedule::Auto || asked_.tile || asked_.sort);
    if (const char* reason = schedule == Schedule::Auto && !asked_.tile ? reason_for_order() : nullptr) {
      kernel_.reason = reason;
      return keep_order(best_bodies(0));
    }
    if (schedule == Schedule::Refill || schedule == Schedule::Pool) {
      kernel_.reason = "it was asked for";
      if (has_hint) kernel_.plan.sort = asked_.sort.value_or(hint_choice_.sort);
      return ask_for_phases(schedule == Schedule::Pool ? Phases::Pool : Phases::Refill);
    }
    if (!has_hint || schedule == Schedule::Auto) choose_regrouping(schedule, diagnostics);
    if (schedule == Schedule::Auto && !asked_.tile) consider_phases();
    if (has_hint) regroup_by_hint();
  }

  /// For a plan that is only the model's guess, or that `cut_kernels` may make one.
  std::shared_ptr<ir::Kernel> make_twin() {
    if (!is_guess() || (kernel_.plan.tile == 0 && !kernel_.may_be_cut)) return nullptr;
    const auto twin = std::make_shared<ir::Kernel>(kernel_);
    const Schedule bodies = best_bodies(0);
    twin->plan = {.bodies = bodies, .block = asked_.block.value_or(Plan().block), .cells = cells_in_order(bodies)};
    twin->may_be_cut = false;
    twin->can_copy_code = can_copy_code(*twin);
    return twin;
  }

  void finish(ir::Module& module) {
    kernel_.can_copy_code = can_copy_code(kernel_);
    if (kernel_.plan.items != 0) {
      kernel_.key = module.functions.emplace_back(build_lanes_key(kernel_, loops_, costs_, types_)).get();
      return;
    }
    if (hint_.function != nullptr) {
      Plan& plan = kernel_.plan;
      plan.tile = std::min(plan.tile, kMostHintTile / plan.block * plan.block);
      kernel_.hint_words = hint_.words;
      kernel_.key = module.functions.emplace_back(std::move(hint_.function)).get();
      return;
    }
    if (kernel_.plan.tile == 0) return;
    kernel_.sorted_by = key_->sorted_by;
    kernel_.groups = key_->groups;
    kernel_.key = module.functions.emplace_back(std::move(key_->function)).get();
  }

 private:
  bool is_guess() const {
    return asked_.schedule.value_or(Schedule::Auto) == Schedule::Auto && !asked_.tile && !asked_.sort;
  }

  bool may_spread(Schedule schedule) const {
    const bool asks_otherwise = asked_.tile || asked_.sort || asked_.grain || asked_.slots ||
                                asked_.cells.value_or(1) > 1 || asked_.bodies == Schedule::Merged;
    return schedule == Schedule::Auto && (asked_.items || (!asks_otherwise && !calls_cuda(kernel_)));
  }

  /// Whether the kernel has parallel loops that are worth several lanes.
  bool spread(std::optional<std::uint32_t> items) {
    spread::Choice choice = spread::choose(kernel_, items);
    if (choice.items == 0) return false;
    kernel_.plan = kernel_.plan.spread(choice.items);
    kernel_.spreading = choice.spreading;
    kernel_.rows_read_again = std::move(choice.rows_read_again);
    loops_ = std::move(choice.loops);
    kernel_.reason = std::move(choice.reason);
    return true;
  }

  /// Why `auto` must leave each cell to the thread of its number, or null.
  const char* reason_for_order() const {
    if (asked_.cells.value_or(1) > 1) return "several cells to a thread were asked for, which keeps them in order";
    if (asked_.schedule || hint_.function != nullptr) return nullptr;
    if (has_large_joins(kernel_))
      return "it joins large values, which takes little memory only if cells keep their order";
    if (kernel_.plan.block % Plan::kWarp != 0) return "its block isn't whole warps, which keeps its cells in order";
    return calls_cuda(kernel_) ? "it calls CUDA C++, which may rely on the order of threads" : nullptr;
  }

  void ask_for_phases(Phases phases) {
    kernel_.plan.phases = phases;
    kernel_.plan.bodies = phases == Phases::Pool ? asked_.bodies.value_or(Schedule::Split) : best_bodies(0);
    kernel_.plan.cells = asked_.cells.value_or(1);
    kernel_.plan.grain = asked_.grain.value_or(0);
    kernel_.plan.slots = phases == Phases::Pool ? asked_.slots.value_or(0) : 0;
  }

  /// Whether the kernel has a hint to follow. Unless a sort `is_asked` for, it must promise to pay.
  bool find_hint(bool is_asked) {
    hint_ = build_hint_key(kernel_, costs_, types_);
    hint_choice_ = weigh_hint(kernel_, hint_, is_asked, costs_);
    kernel_.hint_verdict = hint_choice_.verdict;
    if (!hint_choice_.is_followed) hint_.function = nullptr;
    return hint_choice_.is_followed;
  }

  /// Phases may still take the tile's place. But they would part the lanes that one sort has led to the same tables.
  void regroup_by_hint() {
    kernel_.may_be_cut = expects_phases_ && (hint_.is_in_loop || hint_choice_.sort == Sort::Tile);
    const Schedule bodies = kernel_.may_be_cut ? kernel_.plan.bodies : best_bodies(0);
    kernel_.plan = regrouping();
    kernel_.plan.bodies = bodies;
    kernel_.plan.sort = asked_.sort.value_or(hint_choice_.sort);
    kernel_.reason = "its hint asks for it";
  }

  /// The folded form shows costs better, so `cut_kernels` has the last word. This makes way for it.
  void consider_phases() {
    if (calls_cuda(kernel_)) {
      kernel_.reason += "; it isn't cut into phases, because it calls CUDA C++";
      return;
    }
    const Estimate& estimate = keys_.by_work.estimate.value();
    if (estimate.unsettled < kLeastUnsettledShare * estimate.sorted) return;
    // What merging shares needs no pool.
    ir::Kernel in_order = kernel_;
    if (best_bodies(0) == Schedule::Merged) in_order.function = merger_.schedule(*kernel_.function);
    const std::vector<cut::Choice> choices = cut::promising_choices(cut::SiteFinder(in_order), in_order);
    if (kernel_.plan.tile != 0 && (choices.empty() || !beats_tile(choices[0]))) return;
    expects_phases_ = !choices.empty();
    if (expects_phases_) {
      const bool pools = choices[0].phases == Phases::Pool;
      // A tile stays until phases take its place, since a frame may yet turn out too large.
      kernel_.plan.bodies = pools ? asked_.bodies.value_or(Schedule::Split) : best_bodies(0);
      kernel_.plan.cells = 1;
    }
    kernel_.may_be_cut = kernel_.plan.cells == 1;
  }

  /// A tile is sorted once, by what is known at the start. That does nothing for the choices that a loop changes,
  /// though a key by variant takes its first round to stand for all.
  bool beats_tile(const cut::Choice& choice) {
    if (!choice.is_in_loops || choice.gain < kLeastGainOverTile * gain_of(keys_.by_work)) return false;
    return choice.phases == Phases::Pool || choice.gain > kLeastGainOfRefillOverTile * gain_of(*key_);
  }

  void choose_regrouping(Schedule schedule, Diagnostics& diagnostics) {
    const bool is_asked = schedule == Schedule::Regroup;
    if (!find_key(is_asked)) {
      if (is_asked) warn(diagnostics);
      keep_order(best_bodies(0));
      kernel_.reason = "it isn't regrouped, because " + keys_.describe_refusal();
      return;
    }

    const Promise promise = promise_of(*key_);
    if (is_asked || is_enough(promise)) {
      kernel_.plan = regrouping();
      weigh_sorting();
    } else {
      keep_order(best_bodies(0));
    }
    const std::string in_order =
        key_->estimate ? fmt::format("{} instructions in order,", cost_text(promise.in_order))
                       : fmt::format("{} instructions split, {} merged", cost_text(cost_of(Schedule::Split, 0)),
                                     cost_text(cost_of(Schedule::Merged, 0)));
    kernel_.reason =
        fmt::format("{}a warp of mixed cells takes about {} and {} regrouped", is_asked ? "it was asked for; " : "",
                    in_order, cost_text(promise.work + promise.sorting));
    if (promise.in_order <= promise.memory) kernel_.reason += ", but memory takes longer";
  }

  bool is_enough(const Promise& promise) {
    const std::optional<Estimate>& by_work = key_->estimate;
    if (best_cells(best_bodies(0)) > 1 && !(by_work && by_work->has_count))
      return promise.gain() > kLeastGainOverVectors;
    return promise.gain() > (by_work ? kLeastGainByWork : kLeastGain);
  }

  /// Where the user or the tuner knows better than the cost model, one mixed warp is reason enough to sort.
  void weigh_sorting() {
    const Promise promise = promise_of(*key_);
    if (asked_.schedule != Schedule::Regroup && is_enough(promise)) kernel_.sort_gain = promise.sort_gain();
  }

  bool find_key(bool is_asked) {
    keys_ = build_keys(kernel_, is_asked, costs_, types_);
    const bool is_by_work = keys_.by_variant.function == nullptr ||
                            gain_of(keys_.by_work) > kLeastGainByWork * std::max(1.0, gain_of(keys_.by_variant));
    key_ = is_by_work ? &keys_.by_work : &keys_.by_variant;
    return key_->function != nullptr;
  }

  double gain_of(const Key& key) { return key.function == nullptr ? 1 : promise_of(key).gain(); }

  Promise promise_of(const Key& key) {
    const Plan plan = regrouping();
    // Not remembered, as the key may be dropped and its address used again.
    const double sorting = kCostOfSorting + Costs().of(*key.function).alike;
    const double in_order = cost_of(best_bodies(0), 0);
    if (!key.estimate) return {in_order, cost_of(plan.bodies, plan.tile), sorting, memory_cost(kernel_)};
    const double after_merging = in_order / cost_of(Schedule::Split, 0);
    const double work = cost_in_tile(key.estimate->sorted, key.estimate->in_order, plan.tile);
    return {key.estimate->in_order * after_merging, work * (keys_.by_variant.function == nullptr ? after_merging : 1),
            sorting, memory_cost(kernel_) + kCostOfLoad * key.estimate->loads};
  }

  void warn(Diagnostics& diagnostics) const {
    Diagnostic& warning =
        diagnostics.warning(codes::kNotRegrouped, kernel_.function->span, "`{}` is not regrouped, because {}",
                            kernel_.path.back(), keys_.describe_refusal());
    const Key& refusal = keys_.refusal();
    if (refusal.obstacle.span.end != 0) warning.label(refusal.obstacle.span, "this must run first");
    if (refusal.selector.end == 0) return;
    if (refusal.selector == refusal.obstacle.span) {
      warning.help("`schedule = \"refill\"` keeps lanes busy in an uneven loop, and `\"auto\"` does so if that pays");
      return;
    }
    warning.label(refusal.selector, "the choice is made here")
        .help("`schedule = \"pool\"` sorts cells where they come to a choice, and `\"auto\"` does so if that pays");
  }

  Plan regrouping() {
    const std::uint32_t block = round_up(kernel_.plan.block, Plan::kWarp);
    const std::uint32_t rounds = asked_.tile ? (*asked_.tile + block - 1) / block : kDefaultRounds;
    const std::uint32_t tile = block * std::min({rounds, Plan::kMaxRounds, Plan::kMaxTile / block});
    return {best_bodies(tile), tile, block};
  }

  void keep_order(Schedule bodies) {
    kernel_.plan.bodies = bodies;
    kernel_.plan.cells = cells_in_order(bodies);
  }

  std::uint32_t cells_in_order(Schedule bodies) { return asked_.cells ? *asked_.cells : best_cells(bodies); }

  Schedule best_bodies(std::uint32_t tile) {
    if (asked_.bodies) return *asked_.bodies;
    const auto weigh = [&](Schedule bodies) {
      return std::lerp(cost_of(bodies, tile), cost_of(bodies, 0), is_guess() ? 0 : kShareOfSmallLaunches);
    };
    const double split = weigh(Schedule::Split);
    const double merged = weigh(Schedule::Merged);
    // Sorted cells gain nothing from a merged body that shares nothing, and it holds every variant's arguments.
    return split < merged || (split == merged && tile != 0) ? Schedule::Split : Schedule::Merged;
  }

  std::uint32_t best_cells(Schedule bodies) {
    const std::uint32_t cells = cells_for_vectors(bodies);
    if (!kernel_.has_joins()) return cells;
    return cells_for_joins(kernel_, cells, cost_of(bodies, 0), costs_.of(*kernel_.function).loads);
  }

  std::uint32_t cells_for_vectors(Schedule bodies) {
    const std::uint32_t cells = cells_in_vector(kernel_);
    if (cells == 1) return 1;
    const Cost& split = costs_.of(*kernel_.function);
    const double most_work = kMostWorkWhenPacked * memory_cost(kernel_);
    const bool is_light =
        split.loads * cells <= kMostLoadsWhenPacked && split.alike <= most_work && cost_of(bodies, 0) <= most_work;
    return is_light ? cells : 1;
  }

  /// For each cell, if variants are mixed at random, and a tile is sorted by variant.
  double cost_of(Schedule bodies, std::uint32_t tile) {
    const Key& key = keys_.by_variant;
    const Cost cost = costs_.of(bodies == Schedule::Split ? *kernel_.function : *merger_.schedule(*kernel_.function));
    const double mixed = key.obstacle.kind == Obstacle::Kind::Uniform ? cost.alike : cost.mixed + key.cost_of_parting;
    if (tile == 0) return mixed;
    const double work = cost_in_tile(cost.alike, mixed, tile);
    return work - (1 - kBusyShare) * std::min(work, key.work_of_some);
  }

  ir::Kernel& kernel_;
  const KernelOptions& asked_;
  Scheduler& merger_;
  Costs& costs_;
  Types& types_;
  Keys keys_;
  Key* key_ = nullptr;  ///< The better of them.
  HintKey hint_;        ///< If it has a function, that is the key.
  HintChoice hint_choice_;
  std::vector<ir::ParallelLoop> loops_;  ///< If it is spread.
  bool expects_phases_ = false;
};

}  // namespace
}  // namespace plan

void plan_kernels(ir::Module& module, const std::map<std::string, Plan>& forced, Types& types,
                  Diagnostics& diagnostics) {
  // Merged bodies are made here only to be weighed.
  ir::Module weighed;
  Scheduler merger(Schedule::Merged, weighed, types);
  Costs costs;
  for (ir::Kernel& kernel : module.kernels) {
    plan::KernelPlanner planner(kernel, merger, costs, types);
    if (const auto found = forced.find(kernel.overload_name()); found != forced.end()) {
      planner.force(found->second);
    } else {
      planner.choose(diagnostics);
      kernel.twin = planner.make_twin();
    }
    planner.finish(module);
  }
  // `types` knows a record by its address, which must not be used again.
  std::ranges::move(weighed.records, std::back_inserter(module.records));
}

}  // namespace polyc::middle
