#include "middle/cut/choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "middle/analysis/costs.h"

namespace polyc::middle::cut {
namespace {

constexpr double kLeastGainInLoops = 1.25;
/// Without loops, a pool's fixed costs are a larger share of a cell's time.
constexpr double kLeastGainOnce = 1.3;
/// A pool takes shared memory from the cache, and does less well than refilling where cells are alike.
constexpr double kLeastGainOfPool = 1.15;
/// A warp is poorly filled while its last cells end, which matters less the more cells a thread has. But fewer threads
/// hide less of the wait for memory.
constexpr std::uint32_t kManyCells = 16;
constexpr std::uint32_t kFewCells = 4;

Choice choice_of(Phases phases, std::uint32_t grain, const Sites& sites) {
  return {.phases = phases,
          .grain = grain,
          .cells = sites.has_loads && phases == Phases::Refill ? kFewCells : kManyCells,
          .is_in_loops = sites.is_in_loops};
}

struct Timed {
  Choice choice;
  double time = 0;
};

/// Of the safe grains that give a site, unless one is named.
std::optional<Timed> fastest(const SiteFinder& finder, Phases phases, std::optional<std::uint32_t> named = {}) {
  std::optional<Timed> best;
  for (std::uint32_t grain = named.value_or(kLeastSafeGrain); grain <= named.value_or(Plan::kMaxGrain); grain *= 2) {
    const Sites sites = finder.find(phases, grain);
    if (sites.is_empty() && !sites.are_too_many) break;
    if (!sites.is_empty() && (!best || sites.time < best->time)) best = {choice_of(phases, grain, sites), sites.time};
  }
  return best;
}

}  // namespace

std::vector<Choice> promising_choices(const SiteFinder& finder, const ir::Kernel& kernel) {
  const double floor = memory_cost(kernel);
  const double in_order = std::max(finder.time_in_order(), floor);
  std::vector<Choice> choices;
  for (const Phases phases : {Phases::Refill, Phases::Pool}) {
    std::optional<Timed> best = fastest(finder, phases, kernel.asked.grain);
    if (!best) continue;
    Choice& choice = best->choice;
    choice.gain = in_order / std::max(best->time, floor);
    choice.reason =
        fmt::format("a warp of unlike cells takes about {} instructions in order, and {} {}", cost_text(in_order),
                    cost_text(best->time), phases == Phases::Pool ? "pooled" : "refilled");
    if (choice.gain < (choice.is_in_loops ? kLeastGainInLoops : kLeastGainOnce)) continue;
    if (choices.empty() || choice.gain >= kLeastGainOfPool * choices[0].gain) choices.insert(choices.begin(), choice);
  }
  return choices;
}

std::vector<Choice> choices_for(const SiteFinder& finder, const Plan& plan) {
  std::vector<Choice> choices;
  for (const Phases phases : {Phases::Pool, Phases::Refill}) {
    if (phases == Phases::Pool && plan.phases != Phases::Pool) continue;
    if (const std::optional<Timed> best = plan.grain == 0 ? fastest(finder, phases) : std::nullopt) {
      choices.push_back(best->choice);
      continue;
    }
    for (std::uint32_t grain = std::max(plan.grain, 1U); grain <= Plan::kMaxGrain; grain *= 2) {
      const Sites sites = finder.find(phases, grain);
      if (!sites.is_empty()) choices.push_back(choice_of(phases, grain, sites));
      if (!sites.are_too_many) break;
    }
  }
  return choices;
}

}  // namespace polyc::middle::cut
