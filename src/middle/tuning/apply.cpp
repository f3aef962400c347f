#include "middle/tuning/apply.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/model/settings.h"
#include "base/support/rounding.h"
#include "base/support/suggest.h"
#include "middle/tuning/codes.h"

namespace polyc::tuning {
namespace {

using Entries = std::vector<const Entry*>;

const Entry* for_card(const Entries& entries, std::string_view card) {
  const auto suits = [&](const Entry* entry) { return card.empty() ? entry->card != kCpu : entry->card == card; };
  if (const auto found = std::ranges::find_if(entries, suits); found != entries.end()) return *found;
  return card.empty() && !entries.empty() ? entries.front() : nullptr;
}

Diagnostic& warn(Diagnostics& diagnostics, Code code, const ir::Kernel& kernel, std::string_view what) {
  return diagnostics.warning(code, kernel.function->source.def->span, "`{}` {}", kernel.overload_name(), what)
      .note("it is compiled as it would be with no tuning file, which changes its speed and none of its results");
}

void warn_of_card(Diagnostics& diagnostics, const ir::Kernel& kernel, const Entries& entries, std::string_view card) {
  std::vector<std::string> cards;
  for (const Entry* entry : entries) cards.push_back(entry->card);
  warn(diagnostics, codes::kOtherCard, kernel, fmt::format("was tuned for {}, not `{}`", quoted_list(cards), card))
      .help("run `polyc tune` on this card too; one file keeps a plan for each");
}

bool has_schedule(const Plan& plan, const KernelOptions& asked) {
  const Schedule schedule = asked.schedule.value_or(Schedule::Auto);
  switch (schedule) {
    case Schedule::Merged:
    case Schedule::Split: return plan == Plan{.bodies = schedule, .block = plan.block, .cells = plan.cells};
    case Schedule::Regroup: return plan.tile != 0;
    case Schedule::Refill: return plan.phases == Phases::Refill;
    case Schedule::Pool: return plan.phases == Phases::Pool;
    case Schedule::Auto: break;
  }
  return plan.phases == Phases::None || !asked.tile;
}

/// `asked`, as it bears on a plan of this kind: rounded as the planner does, and less the parts that it doesn't have.
KernelOptions fitted_to(const Plan& plan, KernelOptions asked) {
  if (asked.schedule == Schedule::Merged || asked.schedule == Schedule::Split) asked.bodies.reset();
  if (asked.block && (plan.tile != 0 || plan.phases != Phases::None)) {
    asked.block = round_up(*asked.block, Plan::kWarp);
  }
  if (asked.tile && std::max(*asked.tile, plan.tile) - std::min(*asked.tile, plan.tile) < plan.block) {
    asked.tile = plan.tile;
  }
  if (plan.tile != 0 || (plan.phases != Phases::None && asked.cells == 1U)) asked.cells.reset();
  if (plan.tile == 0) asked.tile.reset();
  if (plan.tile == 0 && plan.phases == Phases::None) asked.sort.reset();
  if (plan.phases == Phases::None) asked.grain.reset();
  if (plan.phases != Phases::Pool) asked.slots.reset();
  if (plan.items == 0) asked.items.reset();
  if (plan.items != 0 && asked.block) asked.block = Plan{.block = *asked.block}.spread(plan.items).block;
  return asked;
}

}  // namespace

bool respects(const Plan& plan, const KernelOptions& asked) {
  const KernelOptions fitted = fitted_to(plan, asked);
  return has_schedule(plan, asked) && std::ranges::all_of(plan_parts(), [&](const Setting& setting) {
           const std::uint32_t value = setting.part.get(plan);
           return setting.option.get == nullptr || setting.option.get(fitted).value_or(value) == value;
         });
}

std::string source_name(const std::string& path) {
  std::string name = std::filesystem::path(path).filename().string();
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, '?');
  return name.empty() ? "?" : name;
}

std::map<std::string, Plan> find_plans(ir::Module& module, std::span<const std::string> fingerprints, const File& file,
                                       std::string_view source, std::string_view card, Diagnostics& diagnostics) {
  std::map<std::string, Plan> plans;
  bool knows_program = false;
  // The source may have had another name when it was tuned.
  const bool is_source_new = std::ranges::count(file.entries, source, &Entry::source) == 0;
  for (std::size_t i = 0; i < module.kernels.size(); ++i) {
    ir::Kernel& kernel = module.kernels[i];
    const std::string name = kernel.overload_name();
    Entries current;
    Entries outdated;
    Entries renamed;
    for (const Entry& entry : file.entries) {
      if (entry.kernel != name) continue;
      // No plan changes a result, so one that may be current is used.
      const bool is_same = entry.fingerprint == fingerprints[i];
      const bool may_be_same = is_same || !entry.fingerprint.starts_with(kFingerprintPrefix);
      if (entry.source == source) {
        (may_be_same ? current : outdated).push_back(&entry);
      } else if (is_source_new ? may_be_same : is_same) {
        renamed.push_back(&entry);
      }
    }
    current.insert(current.end(), renamed.begin(), renamed.end());
    knows_program |= !current.empty() || !outdated.empty();

    const Entry* entry = for_card(current, card);
    if (entry != nullptr && respects(entry->plan, kernel.asked)) {
      plans[name] = entry->plan;
      kernel.tuned_for = entry->card;
    } else if (entry == nullptr && !outdated.empty() && (current.empty() || for_card(outdated, card) != nullptr)) {
      warn(diagnostics, codes::kChangedKernel, kernel, "has changed since it was tuned")
          .note("what it calls, its `fp` and `--overflow-checks` count too")
          .help("run `polyc tune` again");
    } else if (entry == nullptr && !current.empty()) {
      warn_of_card(diagnostics, kernel, current, card);
    }
  }
  if (!knows_program && !module.kernels.empty()) {
    diagnostics
        .warning(codes::kOtherProgram, module.kernels.front().function->source.def->span,
                 "the tuning file has no plan for any kernel of `{}`", source)
        .help("run `polyc tune` on them, or leave out `--tuning`");
  }
  return plans;
}

}  // namespace polyc::tuning
