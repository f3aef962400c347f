#include "middle/plan/hint_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace polyc::middle::plan {
namespace {

/// To sort a whole launch takes as long as a few loads from anywhere in a large table do.
constexpr double kLeastGathers = 8;
/// In instructions for each cell.
constexpr double kCostOfHintTile = 80;

std::string_view describe_for_hint(Obstacle::Kind kind) {
  switch (kind) {
    case Obstacle::Kind::Atomic: return "its key depends on an atomic operation";
    case Obstacle::Kind::Written: return "its key depends on what the cell writes to a slice, or to a large element";
    case Obstacle::Kind::Foreign: return "its key depends on a function in another language";
    case Obstacle::Kind::Loop: return "its key is known only after a loop that holds a hint";
    default: return "its key is known only after much work";
  }
}

}  // namespace

HintChoice weigh_hint(const ir::Kernel& kernel, const HintKey& key, bool is_asked, Costs& costs) {
  if (key.obstacle) return {.verdict = fmt::format("not used, because {}", describe_for_hint(*key.obstacle))};
  if (key.function == nullptr) return {};
  const std::string_view used = key.is_in_loop ? "used for the first round of its loop" : "used";
  const Cost whole = costs.of(*kernel.function);
  // Not remembered, as the key may be dropped and its address used again.
  const Cost before = Costs().of(*key.function);
  const double gathers = whole.loads - before.loads;
  const bool has_table = std::ranges::any_of(
      kernel.arguments(), [](const ir::KernelParam* param) { return properties_of(param->kind).is_table(); });
  if (has_table && gathers >= kLeastGathers) {
    return {true, Sort::Adaptive, fmt::format("{}; about {} loads from slices follow it", used, cost_text(gathers))};
  }
  // The key is computed twice.
  const double work = std::max(0.0, whole.mixed - before.alike);
  if (!is_asked && work < std::max({kCostOfHintTile, memory_cost(kernel), before.alike / 2})) {
    return {.verdict = fmt::format("not used, because only about {} instructions follow it", cost_text(work))};
  }
  return {true, Sort::Tile, fmt::format("{}; about {} instructions follow it", used, cost_text(work))};
}

}  // namespace polyc::middle::plan
