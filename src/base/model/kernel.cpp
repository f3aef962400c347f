#include "base/model/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include "base/model/settings.h"

namespace polyc {

std::string_view name_of(Schedule schedule) { return kScheduleNames.at(static_cast<std::size_t>(schedule)); }
std::string_view name_of(Phases phases) { return kPhasesNames.at(static_cast<std::size_t>(phases)); }
std::string_view name_of(FloatMode mode) { return kFloatModeNames.at(static_cast<std::size_t>(mode)); }

Plan Plan::spread(std::uint32_t for_each_lane) const {
  const std::uint32_t threads = std::clamp(std::bit_ceil(block), 2 * kWarp, poly::Spreading::kMostThreads);
  return {.bodies = Schedule::Split, .block = threads, .items = for_each_lane};
}

std::optional<std::string> flaw_of(const Plan& plan) {
  for (const Setting& setting : plan_parts()) {
    if (setting.has_default(plan)) continue;
    if (auto flaw = setting.flaw_of(setting.part.get(plan))) return flaw;
  }
  if (plan.phases == Phases::None && plan.grain != 0) return "`grain` is 0 where there are no `phases`";
  if (plan.phases != Phases::Pool && plan.slots != 0) return "`slots` is 0 where there is no pool";
  if (plan.sort != Sort::Tile && plan.tile == 0 && plan.phases == Phases::None) {
    return "`sort` is `tile` where there is neither a `tile` nor `phases`";
  }
  if (plan.items != 0 && plan != plan.spread(plan.items)) {
    return "where there are `items`, bodies are `split`, `block` is a power of two from 64 to 512, and the rest is "
           "left out";
  }
  if (plan.tile == 0) return std::nullopt;
  if (plan.phases != Phases::None) return "`tile` is 0 where there are `phases`";
  if (plan.cells != 1) return "`cells` is 1 where there is a `tile`";
  if (plan.block % Plan::kWarp != 0) return "`block` is a multiple of 32 where there is a `tile`";
  if (plan.tile % plan.block != 0 || plan.tile / plan.block > Plan::kMaxRounds) {
    return fmt::format("`tile` is 1 to {} times `block`", Plan::kMaxRounds);
  }
  return std::nullopt;
}

std::string to_string(const Plan& plan) {
  std::string start;
  for (const Setting& setting : plan_parts()) {
    if (setting.has_default(plan)) continue;
    start += fmt::format(fmt::runtime(setting.phrase), setting.text_of(setting.part.get(plan)));
  }
  const std::string bodies(name_of(plan.bodies));
  const std::string text =
      fmt::format("{}, block {}", start.empty() ? bodies : start.substr(2) + ", " + bodies + " bodies", plan.block);
  return plan.cells == 1 ? text : fmt::format("{}, {} cells per thread", text, plan.cells);
}

KernelOptions KernelOptions::over(const KernelOptions& defaults) const {
  KernelOptions options = defaults;
  // A tile would rule out the phases that these speak of.
  if (grain || slots) options.tile.reset();
  for (const Setting& setting : kernel_options()) {
    if (const auto value = setting.option.get(*this)) setting.option.set(options, *value);
  }
  return options;
}

}  // namespace polyc
