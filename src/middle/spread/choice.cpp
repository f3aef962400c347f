#include "middle/spread/choice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "middle/analysis/costs.h"
#include "middle/spread/counts.h"
#include "middle/spread/loops.h"

namespace polyc::middle::spread {
namespace {

constexpr std::uint32_t kLeastLightItems = 16;

/// Every lane runs the cell's own code too, so each should have items that take at least as long.
std::uint32_t best_items(const ir::Kernel& kernel, const std::vector<ir::ParallelLoop>& loops) {
  Costs costs;
  Costs without_loops;
  std::uint32_t items = 1;
  double per_item = 1;
  for (const ir::ParallelLoop& loop : loops) {
    items = std::max(items, loop.most_items);
    per_item += costs.of(*loop.item).alike + (loop.join != nullptr ? costs.of(*loop.join).alike : 0);
    without_loops.leave_out(*loop.alone);
  }
  const double repaying = std::min<double>(without_loops.of(*kernel.function).alike / per_item, Plan::kMaxItems);
  return std::max(items, std::bit_floor(static_cast<std::uint32_t>(repaying)));
}

/// Returns the names of the parameters that it lists.
std::vector<std::string> describe_count(const ir::Kernel& kernel, const Count& count, poly::Spreading& spreading) {
  spreading.fixed_lanes = count.fixed + 1;
  spreading.is_measured = count.is_unknown;
  spreading.has_whole_rows = !count.is_rough && !count.is_unknown;
  std::vector<std::string> names;
  for (const auto& [index, divisor] : count.divisors) {
    if (names.size() == poly::Spreading::kMostLengths) break;
    const auto argument = kernel.argument_number(index);
    spreading.lengths[names.size()] = {
        static_cast<unsigned>(argument),
        static_cast<unsigned>(std::min<std::uint64_t>(divisor, std::numeric_limits<unsigned>::max()))};
    names.push_back('`' + kernel.params[index].name + '`');
  }
  return names;
}

}  // namespace

Choice choose(const ir::Kernel& kernel, std::optional<std::uint32_t> items) {
  std::vector<ir::ParallelLoop> loops = find_loops(*kernel.function);
  if (loops.empty()) return {};
  const std::uint32_t chosen = items ? *items : best_items(kernel, loops);
  share_items(loops, chosen);
  const Count count = guess_further_lanes(kernel, loops);
  if (!items && count.is_fixed() && count.fixed == 0) return {};
  Choice choice = {chosen, {.is_spread = true, .has_passes = loops.size() > 1}};
  choice.spreading.is_light = std::ranges::all_of(loops, [](const ir::ParallelLoop& loop) {
    return loop.most_items >= kLeastLightItems && loop.items <= 2 * loop.most_items;
  });
  const std::vector<std::string> names = describe_count(kernel, count, choice.spreading);
  const std::string counted = count.is_unknown ? "which each block counts for its cells"
                              : names.empty()
                                  ? fmt::format("which comes to {}", count.fixed + 1)
                                  : fmt::format("as many as {} needs at each launch", fmt::join(names, " or "));
  choice.reason = fmt::format("a cell has a lane for {} of its parallel loops, {}",
                              chosen == 1 ? "each item" : fmt::format("every {} items", chosen), counted);
  for (const auto& [param, divisor] : count.divisors) {
    if (loops.size() > 1 && kernel.params[param].kind == ParamKind::Row) choice.rows_read_again.push_back(param);
  }
  choice.loops = std::move(loops);
  return choice;
}

}  // namespace polyc::middle::spread
