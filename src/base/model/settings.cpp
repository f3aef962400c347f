#include "base/model/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <type_traits>

namespace polyc {
namespace {

template <auto Field>
constexpr Setting::InOptions kOption = {
    [](const KernelOptions& options) {
      return options.*Field ? std::optional(static_cast<std::uint32_t>(*(options.*Field))) : std::nullopt;
    },
    [](KernelOptions& options, std::uint32_t value) {
      options.*Field = static_cast<std::remove_reference_t<decltype(*(options.*Field))>>(value);
    }};

template <auto Field>
constexpr Setting::InPlan kPart = {[](const Plan& plan) { return static_cast<std::uint32_t>(plan.*Field); },
                                   [](Plan& plan, std::uint32_t value) {
                                     plan.*Field = static_cast<std::remove_reference_t<decltype(plan.*Field)>>(value);
                                   }};

constexpr std::array kSettings = {
    Setting{.name = "schedule",
            .help = "how the plan is chosen (default: auto)",
            .words = kScheduleNames,
            .option = kOption<&KernelOptions::schedule>},
    Setting{.name = "fp",
            .help = "how floats may be rounded (default: strict)",
            .words = kFloatModeNames,
            .option = kOption<&KernelOptions::fp>},
    Setting{.name = "bodies",
            .help = "one body for all variants, or one for each",
            .words = std::span(kScheduleNames).first(2),
            .option = kOption<&KernelOptions::bodies>,
            .part = kPart<&Plan::bodies>,
            .is_in_every_file = true},
    Setting{.name = "tile",
            .help = "the cells that a block regroups",
            .range = {"cells", Plan::kWarp, Plan::kMaxTile},
            .option = kOption<&KernelOptions::tile>,
            .part = kPart<&Plan::tile>,
            .phrase = ", regroup, tile {}",
            .is_in_every_file = true},
    Setting{.name = "block",
            .help = "the threads in a block",
            .range = {"threads", 1, Plan::kMaxBlock},
            .option = kOption<&KernelOptions::block>,
            .part = kPart<&Plan::block>,
            .is_in_every_file = true},
    Setting{.name = "cells",
            .help = "the cells of a thread that doesn't regroup",
            .range = {.unit = "cells", .least = 1, .most = Plan::kMaxCells, .has_only_powers_of_two = true},
            .option = kOption<&KernelOptions::cells>,
            .part = kPart<&Plan::cells>,
            .is_in_every_file = true},
    Setting{.name = "phases", .words = kPhasesNames, .part = kPart<&Plan::phases>, .phrase = ", {}"},
    Setting{.name = "slots",
            .help = "the cells in a block's pool",
            .range = {"cells", Plan::kWarp, Plan::kMaxSlots},
            .option = kOption<&KernelOptions::slots>,
            .part = kPart<&Plan::slots>,
            .phrase = " of {}"},
    Setting{.name = "grain",
            .help = "the fewest instructions that are worth a phase",
            .range = {"instructions", 1, Plan::kMaxGrain},
            .option = kOption<&KernelOptions::grain>,
            .part = kPart<&Plan::grain>,
            .phrase = ", grain {}"},
    Setting{.name = "sort",
            .help = "how widely cells are sorted by a `regroup_by` hint",
            .words = kSortNames,
            .option = kOption<&KernelOptions::sort>,
            .part = kPart<&Plan::sort>,
            .phrase = ", sort {}"},
    Setting{.name = "items",
            .help = "the items of a parallel loop for each lane",
            .range = {.unit = "items", .least = 1, .most = Plan::kMaxItems, .has_only_powers_of_two = true},
            .option = kOption<&KernelOptions::items>,
            .part = kPart<&Plan::items>,
            .phrase = ", spread, items {}"},
};

std::vector<Setting> settings_where(bool (*is_wanted)(const Setting&)) {
  std::vector<Setting> found;
  std::ranges::copy_if(kSettings, std::back_inserter(found), is_wanted);
  return found;
}

}  // namespace

std::optional<std::uint32_t> Setting::index_of(std::string_view word) const {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - words.begin());
}

std::string Setting::text_of(std::uint32_t value) const {
  return words.empty() ? std::to_string(value) : std::string(words[value]);
}

std::optional<std::string> Setting::flaw_of(std::uint64_t value) const {
  std::vector<std::string> choices;
  if (!words.empty()) {
    if (value < words.size()) return std::nullopt;
    for (const std::string_view word : words) choices.push_back(fmt::format("`{}`", word));
  } else if (range.has_only_powers_of_two) {
    if (value >= range.least && value <= range.most && std::has_single_bit(value)) return std::nullopt;
    for (std::uint32_t size = range.least; size <= range.most; size *= 2) choices.push_back(std::to_string(size));
  } else {
    if (value >= range.least && value <= range.most) return std::nullopt;
    return fmt::format("`{}` is a number of {} from {} to {}", name, range.unit, range.least, range.most);
  }
  return fmt::format("`{}` is {} or {}", name, fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back());
}

const std::vector<Setting>& kernel_options() {
  static const auto options = settings_where([](const Setting& setting) { return setting.option.get != nullptr; });
  return options;
}

const std::vector<Setting>& plan_parts() {
  static const auto parts = settings_where([](const Setting& setting) { return setting.part.get != nullptr; });
  return parts;
}

KernelOptions options_for(const Plan& plan) {
  KernelOptions options = {.schedule = plan.tile != 0 ? Schedule::Regroup : plan.bodies};
  if (plan.phases != Phases::None) options.schedule = plan.phases == Phases::Pool ? Schedule::Pool : Schedule::Refill;
  if (plan.items != 0) options.schedule = Schedule::Auto;
  for (const Setting& setting : plan_parts()) {
    const std::uint32_t value = setting.part.get(plan);
    if (setting.option.set != nullptr && !setting.flaw_of(value)) setting.option.set(options, value);
  }
  return options;
}

std::optional<std::string> conflict_in(const KernelOptions& options) {
  const Schedule schedule = options.schedule.value_or(Schedule::Auto);
  const bool names_phases = schedule == Schedule::Refill || schedule == Schedule::Pool;
  const auto lacks = [&](std::string_view part, std::string_view owners) {
    return fmt::format("the schedule `{}` has no `{}`, which is for {} and `auto`", name_of(schedule), part, owners);
  };
  if (options.tile && names_phases) return lacks("tile", "`regroup`");
  if (options.slots && schedule != Schedule::Auto && schedule != Schedule::Pool) return lacks("slots", "`pool`");
  if (options.grain && schedule != Schedule::Auto && !names_phases) return lacks("grain", "`refill`, `pool`");
  if (options.items && schedule != Schedule::Auto) {
    return fmt::format("the schedule `{}` has no `items`, which is for `auto`", name_of(schedule));
  }
  if (options.tile && (options.grain || options.slots)) {
    return fmt::format("no plan has both `tile` and `{}`", options.grain ? "grain" : "slots");
  }
  return std::nullopt;
}

}  // namespace polyc
