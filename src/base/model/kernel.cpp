#include "base/model/kernel.h"

#include <fmt/core.h>

#include <bit>

#include "base/support/internal_error.h"

namespace polyc {

std::string_view name_of(Schedule schedule) {
  switch (schedule) {
    case Schedule::Merged: return "merged";
    case Schedule::Split: return "split";
    case Schedule::Regroup: return "regroup";
    case Schedule::Auto: return "auto";
    case Schedule::Refill: return "refill";
    case Schedule::Pool: return "pool";
  }
  internal_error("unknown schedule");
}

std::string_view name_of(Phases phases) {
  switch (phases) {
    case Phases::None: return "none";
    case Phases::Refill: return "refill";
    case Phases::Pool: return "pool";
  }
  internal_error("unknown scheduler of phases");
}

std::string_view name_of(FloatMode mode) {
  switch (mode) {
    case FloatMode::Strict: return "strict";
    case FloatMode::Contract: return "contract";
    case FloatMode::Fast: return "fast";
  }
  internal_error("unknown float mode");
}

std::optional<std::string> flaw_of(const Plan& plan) {
  if (plan.bodies != Schedule::Merged && plan.bodies != Schedule::Split) return "`bodies` is `merged` or `split`";
  if (auto flaw = flaw_of(&Plan::block, plan.block)) return flaw;
  if (auto flaw = flaw_of(&Plan::cells, plan.cells)) return flaw;
  if (plan.phases == Phases::None && plan.grain != 0) return "`grain` is 0 where there are no `phases`";
  if (plan.phases != Phases::Pool && plan.slots != 0) return "`slots` is 0 where there is no pool";
  if (auto flaw = plan.grain != 0 ? flaw_of(&Plan::grain, plan.grain) : std::nullopt) return flaw;
  if (auto flaw = plan.slots != 0 ? flaw_of(&Plan::slots, plan.slots) : std::nullopt) return flaw;
  if (plan.tile == 0) return std::nullopt;
  if (plan.phases != Phases::None) return "`tile` is 0 where there are `phases`";
  if (auto flaw = flaw_of(&Plan::tile, plan.tile)) return flaw;
  if (plan.cells != 1) return "`cells` is 1 where there is a `tile`";
  if (plan.block % Plan::kWarp != 0) return "`block` is a multiple of 32 where there is a `tile`";
  if (plan.tile % plan.block != 0 || plan.tile / plan.block > Plan::kMaxRounds) {
    return fmt::format("`tile` is 1 to {} times `block`", Plan::kMaxRounds);
  }
  return std::nullopt;
}

std::optional<std::string> flaw_of(std::uint32_t Plan::* field, std::uint64_t size) {
  if (field == &Plan::block && (size == 0 || size > Plan::kMaxBlock)) {
    return fmt::format("`block` is a number of threads from 1 to {}", Plan::kMaxBlock);
  }
  if (field == &Plan::tile && (size < Plan::kWarp || size > Plan::kMaxTile)) {
    return fmt::format("`tile` is a number of cells from {} to {}", Plan::kWarp, Plan::kMaxTile);
  }
  if (field == &Plan::grain && (size == 0 || size > Plan::kMaxGrain)) {
    return fmt::format("`grain` is a number of instructions from 1 to {}", Plan::kMaxGrain);
  }
  if (field == &Plan::slots && (size < Plan::kWarp || size > Plan::kMaxSlots)) {
    return fmt::format("`slots` is a number of cells from {} to {}", Plan::kWarp, Plan::kMaxSlots);
  }
  if (field == &Plan::cells && (!std::has_single_bit(size) || size > Plan::kMaxCells)) {
    return "`cells` is 1, 2, 4, 8 or 16";
  }
  return std::nullopt;
}

std::string to_string(const Plan& plan) {
  if (plan.phases != Phases::None) {
    return fmt::format("{}{}, grain {}, {} bodies, block {}, {} cells per thread", name_of(plan.phases),
                       plan.slots != 0 ? fmt::format(" of {}", plan.slots) : "", plan.grain, name_of(plan.bodies),
                       plan.block, plan.cells);
  }
  if (plan.tile != 0) {
    return fmt::format("regroup, tile {}, {} bodies, block {}", plan.tile, name_of(plan.bodies), plan.block);
  }
  const std::string text = fmt::format("{}, block {}", name_of(plan.bodies), plan.block);
  return plan.cells == 1 ? text : fmt::format("{}, {} cells per thread", text, plan.cells);
}

KernelOptions KernelOptions::over(const KernelOptions& defaults) const {
  const auto pick = [&](auto option) { return this->*option ? this->*option : defaults.*option; };
  return {pick(&KernelOptions::schedule), pick(&KernelOptions::fp),    pick(&KernelOptions::bodies),
          pick(&KernelOptions::tile),     pick(&KernelOptions::block), pick(&KernelOptions::cells),
          pick(&KernelOptions::grain),    pick(&KernelOptions::slots)};
}

}  // namespace polyc
