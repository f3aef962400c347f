#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>

#include "base/ir/calls.h"
#include "base/ir/queries.h"
#include "base/model/foreign.h"
#include "base/support/diagnostics.h"
#include "middle/analysis/costs.h"
#include "middle/cut/choice.h"
#include "middle/merge/scheduler.h"
#include "middle/passes.h"
#include "middle/plan/codes.h"
#include "middle/plan/key.h"

namespace polyc::middle {
namespace plan {
namespace {

// Measured on Hopper. Costs are in instructions of one thread.
constexpr double kCostOfSorting = 30;
constexpr std::uint32_t kDefaultRounds = 8;
/// Regrouping must promise this gain, since it is pure cost where the cells turn out to be sorted.
constexpr double kLeastGain = 1.1;
/// Where some cells can reach no `poly fn`, the share that is taken to reach one.
constexpr double kBusyShare = 0.5;
/// A kernel is packed if its work is at most this many times what its memory takes, and a thread indexes few
/// elements: with several cells to a thread, a warp's accesses to a slice are no longer side by side.
constexpr double kMostWorkWhenPacked = 2;
constexpr double kMostLoadsWhenPacked = 32;
/// In expressions, over a thread's cells. nvcc takes minutes over many copies of a long kernel, and they gain nothing.
constexpr std::size_t kMostUnrolledSize = 49152;
constexpr std::uint64_t kVectorSize = 16;

/// Such code may read its thread's index, wait at a barrier, or need the shared memory.
bool calls_cuda(const ir::Kernel& kernel) {
  std::unordered_set<const ir::Function*> visited;
  return std::ranges::any_of(ir::callees_first(*kernel.function, visited), [](const ir::Function* function) {
    const ForeignDef* foreign = as_foreign(function->source.def);
    return foreign != nullptr && foreign->link.language == Language::Cuda;
  });
}

class KernelPlanner {
 public:
  KernelPlanner(ir::Kernel& kernel, Scheduler& merger, Costs& costs, Types& types)
      : kernel_(kernel), asked_(kernel.asked), merger_(merger), costs_(costs), types_(types) {}

  void force(const Plan& plan) {
    kernel_.plan = plan;
    kernel_.reason = "tuning chose it";
    if (plan.tile == 0 || find_key()) return;
    kernel_.plan.tile = 0;
    kernel_.reason = "tuning chose to regroup, but " + describe(key_.obstacle.kind);
  }

  void choose(Diagnostics& diagnostics) {
    kernel_.plan.block = asked_.block.value_or(Plan().block);
    const Schedule schedule = asked_.schedule.value_or(Schedule::Auto);
    if (schedule == Schedule::Merged || schedule == Schedule::Split) {
      kernel_.reason = "it was asked for";
      return keep_order(schedule);
    }
    if (const char* reason = schedule == Schedule::Auto && !asked_.tile ? reason_for_order() : nullptr) {
      kernel_.reason = reason;
      return keep_order(best_bodies(0));
    }
    if (schedule == Schedule::Refill || schedule == Schedule::Pool) {
      kernel_.reason = "it was asked for";
      return ask_for_phases(schedule == Schedule::Pool ? Phases::Pool : Phases::Refill);
    }
    choose_regrouping(schedule, diagnostics);
    if (schedule != Schedule::Auto || asked_.tile) return;
    if (!calls_cuda(kernel_)) return consider_phases();
    kernel_.reason += "; it isn't cut into phases, because it calls CUDA C++";
  }

  void finish(ir::Module& module) {
    if (kernel_.plan.cells > 1) {
      kernel_.can_copy_code = ir::fits_inlined(*kernel_.function, kMostUnrolledSize / kernel_.plan.cells);
    }
    if (kernel_.plan.tile == 0) return;
    kernel_.groups = key_.groups;
    kernel_.key = module.functions.emplace_back(std::move(key_.function)).get();
  }

 private:
  /// Why `auto` must leave each cell to the thread of its number, or null.
  const char* reason_for_order() const {
    if (asked_.cells.value_or(1) > 1) return "several cells to a thread were asked for, which keeps them in order";
    if (asked_.schedule) return nullptr;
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

  /// The folded form shows costs better, so `cut_kernels` has the last word. This makes way for it.
  void consider_phases() {
    // What merging shares needs no pool.
    ir::Kernel in_order = kernel_;
    if (best_bodies(0) == Schedule::Merged) in_order.function = merger_.schedule(*kernel_.function);
    const std::vector<cut::Choice> choices = cut::promising_choices(cut::SiteFinder(in_order), in_order);
    // A tile is sorted once, by what is known at the start. That is cheaper than a pool, but does nothing for loops.
    const bool beats_tile = !choices.empty() && choices[0].is_in_loops &&
                            (choices[0].phases == Phases::Pool || choices[0].gain > gain_of_tile_);
    if (kernel_.plan.tile != 0 && !beats_tile) return;
    if (!choices.empty()) {
      const bool pools = choices[0].phases == Phases::Pool;
      kernel_.plan = {.bodies = pools ? asked_.bodies.value_or(Schedule::Split) : best_bodies(0),
                      .block = asked_.block.value_or(Plan().block)};
    }
    kernel_.may_be_cut = kernel_.plan.cells == 1;
  }

  void choose_regrouping(Schedule schedule, Diagnostics& diagnostics) {
    if (!find_key()) {
      if (schedule == Schedule::Regroup) warn(diagnostics);
      keep_order(best_bodies(0));
      kernel_.reason = "it isn't regrouped, because " + describe(key_.obstacle.kind);
      return;
    }

    const Plan regrouped = regrouping();
    const double in_order = std::max(cost_of(best_bodies(0), 0), memory_cost(kernel_));
    const double sorted = std::max(cost_of(regrouped.bodies, regrouped.tile), memory_cost(kernel_));
    gain_of_tile_ = in_order / sorted;
    if (schedule == Schedule::Regroup || sorted * kLeastGain < in_order) {
      kernel_.plan = regrouped;
    } else {
      keep_order(best_bodies(0));
    }
    kernel_.reason =
        fmt::format("{}a warp of mixed cells takes about {} instructions split, {} merged and {} regrouped",
                    schedule == Schedule::Regroup ? "it was asked for; " : "", cost_text(cost_of(Schedule::Split, 0)),
                    cost_text(cost_of(Schedule::Merged, 0)), cost_text(cost_of(regrouped.bodies, regrouped.tile)));
    if (in_order == memory_cost(kernel_)) kernel_.reason += ", but memory takes longer";
  }

  bool find_key() {
    key_ = build_key(kernel_, costs_, types_);
    // Not remembered, as the key may be dropped and its address used again.
    if (key_.function != nullptr) key_cost_ = Costs().of(*key_.function).alike;
    return key_.function != nullptr;
  }

  void warn(Diagnostics& diagnostics) const {
    Diagnostic& warning =
        diagnostics.warning(codes::kNotRegrouped, kernel_.function->span, "`{}` is not regrouped, because {}",
                            kernel_.path.back(), describe(key_.obstacle.kind));
    if (key_.obstacle.span.end != 0) warning.label(key_.obstacle.span, "this must run first");
    if (key_.selector.end != 0) {
      warning.label(key_.selector, "the variant is chosen here")
          .help("store what the choice depends on in one kernel, and make the call in the next");
    }
  }

  Plan regrouping() {
    const std::uint32_t block = (kernel_.plan.block + Plan::kWarp - 1) / Plan::kWarp * Plan::kWarp;
    const std::uint32_t rounds = asked_.tile ? (*asked_.tile + block - 1) / block : kDefaultRounds;
    const std::uint32_t tile = block * std::min({rounds, Plan::kMaxRounds, Plan::kMaxTile / block});
    return {best_bodies(tile), tile, block};
  }

  void keep_order(Schedule bodies) {
    kernel_.plan.bodies = bodies;
    kernel_.plan.cells = asked_.cells ? *asked_.cells : best_cells(bodies);
  }

  Schedule best_bodies(std::uint32_t tile) {
    if (asked_.bodies) return *asked_.bodies;
    const double split = cost_of(Schedule::Split, tile);
    const double merged = cost_of(Schedule::Merged, tile);
    // Sorted cells gain nothing from a merged body that shares nothing, and it holds every variant's arguments.
    return split < merged || (split == merged && tile != 0) ? Schedule::Split : Schedule::Merged;
  }

  /// As many as fill one vector with the largest element, so that a warp's accesses stay side by side.
  std::uint32_t best_cells(Schedule bodies) {
    std::uint64_t largest = 0;
    for (const ir::KernelParam& param : kernel_.params) {
      const poly::ParamProperties& kind = properties_of(param.kind);
      if (kind.is_row() || kind.is_unchecked()) return 1;
      if (kind.is_per_cell()) largest = std::max(largest, size_of(param.element));
    }
    if (!std::has_single_bit(largest) || largest >= kVectorSize) return 1;
    const auto cells = static_cast<std::uint32_t>(kVectorSize / largest);
    const Cost& split = costs_.of(*kernel_.function);
    const double most_work = kMostWorkWhenPacked * memory_cost(kernel_);
    const bool is_light =
        split.loads * cells <= kMostLoadsWhenPacked && split.alike <= most_work && cost_of(bodies, 0) <= most_work;
    return is_light ? cells : 1;
  }

  /// For each cell, if variants are mixed at random. In a sorted tile, only the warps where groups meet are mixed.
  double cost_of(Schedule bodies, std::uint32_t tile) {
    const Cost cost = costs_.of(bodies == Schedule::Split ? *kernel_.function : *merger_.schedule(*kernel_.function));
    const double mixed = key_.obstacle.kind == Obstacle::Kind::Uniform ? cost.alike : cost.mixed + key_.cost_of_parting;
    if (tile == 0) return mixed;
    const double mixed_share = std::min(1.0, static_cast<double>(Plan::kWarp) / tile);
    const double work = cost.alike + (mixed - cost.alike) * mixed_share;
    return kCostOfSorting + key_cost_ + work * (key_.has_idle_cells ? kBusyShare : 1);
  }

  ir::Kernel& kernel_;
  const KernelOptions& asked_;
  Scheduler& merger_;
  Costs& costs_;
  Types& types_;
  Key key_;
  double key_cost_ = 0;
  double gain_of_tile_ = 1;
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
    }
    planner.finish(module);
  }
  // `types` knows a record by its address, which must not be used again.
  std::ranges::move(weighed.records, std::back_inserter(module.records));
}

}  // namespace polyc::middle
