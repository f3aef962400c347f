#include "driver/tuner/candidates.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/support/rounding.h"
#include "middle/tuning/apply.h"

namespace polyc::jit {
namespace {

constexpr std::array kTriedBodies{Schedule::Merged, Schedule::Split};
constexpr std::array kTriedPhases{Phases::Refill, Phases::Pool};
constexpr std::array<std::uint32_t, 5> kTriedBlocks{64, 128, 256, 512, 1024};
constexpr std::array<std::uint32_t, 5> kTriedCells{1, 2, 4, 8, 16};
/// Many grains cut a kernel alike, so a step to the next would often go nowhere.
constexpr std::array<std::uint32_t, 9> kTriedGrains{1, 8, 16, 32, 64, 128, 256, 1024, 4096};
/// It cuts light loops, which the cost model leaves alone.
constexpr std::uint32_t kFineGrain = 8;

std::vector<Plan> worth_trying(std::vector<Plan> plans, const SearchSpace& space) {
  std::erase_if(plans, [&](const Plan& plan) {
    const bool packs = plan.phases == Phases::None && plan.cells != 1 && plan.cells != space.asked.cells;
    const bool is_idle =
        (!space.has_variants && plan.bodies != space.untuned.bodies) || (!space.has_cell_params && packs);
    return is_idle || flaw_of(plan) || !tuning::respects(plan, space.asked);
  });
  return plans;
}

/// What isn't named is left open.
Plan in_phases(Phases phases, std::uint32_t grain, Sort sort, const KernelOptions& asked) {
  return {.block = round_up(asked.block.value_or(Plan().block), Plan::kWarp),
          .cells = asked.cells.value_or(1),
          .phases = phases,
          .grain = asked.grain.value_or(grain),
          .slots = phases == Phases::Pool ? asked.slots.value_or(0) : 0,
          .sort = asked.sort.value_or(sort)};
}

/// For either bodies. The first few differ most, since a time limit may leave out the rest.
std::vector<Plan> far_apart(const KernelOptions& asked) {
  const std::uint32_t block = asked.block.value_or(Plan().block);
  const std::uint32_t whole = round_up(block, Plan::kWarp);
  const auto tiled = [&](std::uint32_t tile, Sort sort) {
    return Plan{.tile = round_up(tile, whole), .block = whole, .sort = asked.sort.value_or(sort)};
  };
  // With no hint to sort by, a sort of the launch comes to the same code as a sort of tiles.
  return {{.block = block, .cells = asked.cells.value_or(1)},  in_phases(Phases::Refill, 0, Sort::Tile, asked),
          in_phases(Phases::Pool, 0, Sort::Tile, asked),       tiled(asked.tile.value_or(4 * block), Sort::Tile),
          tiled(asked.tile.value_or(4 * block), Sort::Launch), in_phases(Phases::Refill, kFineGrain, Sort::Tile, asked),
          in_phases(Phases::Refill, 0, Sort::Launch, asked),   tiled(16 * block, Sort::Tile)};
}

void add_steps_of_tile(const Plan& plan, std::vector<Plan>& plans) {
  for (const std::uint32_t tile : {plan.tile / 2, plan.tile * 2}) {
    plans.emplace_back(plan).tile = tile;
    // Each thread then keeps as many keys as before.
    Plan& both = plans.emplace_back(plan);
    both.tile = tile;
    both.block = tile < plan.tile ? plan.block / 2 : plan.block * 2;
  }
  Plan& large = plans.emplace_back(plan);
  large.tile = 8192;
  large.block = 512;
}

void add_steps_of_phases(const Plan& plan, std::vector<Plan>& plans) {
  for (const std::uint32_t grain : kTriedGrains) plans.emplace_back(plan).grain = grain;
  for (const Phases phases : kTriedPhases) plans.emplace_back(plan).phases = phases;
}

void add_steps_of_pool(const Plan& plan, std::vector<Plan>& plans) {
  for (const std::uint32_t spare : {plan.block / 4, plan.block / 2, plan.block, 2 * plan.block}) {
    plans.emplace_back(plan).slots = std::min(plan.block + round_up(spare, Plan::kWarp), Plan::kMaxSlots);
  }
}

}  // namespace

std::vector<Plan> SearchSpace::seeds() const {
  std::vector<Plan> plans;
  for (const Plan& plan : is_on_gpu ? far_apart(asked) : std::vector{untuned}) {
    for (const Schedule bodies : kTriedBodies) plans.emplace_back(plan).bodies = bodies;
  }
  plans = worth_trying(std::move(plans), *this);
  plans.insert(plans.begin(), untuned);
  return plans;
}

std::vector<Plan> SearchSpace::neighbours(const Plan& plan) const {
  if (!is_on_gpu) return {};
  std::vector<Plan> plans;
  if (plan.items != 0) {
    for (const std::uint32_t items : {plan.items / 2, plan.items * 2, plan.items * 4}) {
      if (items != 0) plans.emplace_back(plan).items = items;
    }
    for (const std::uint32_t block : kTriedBlocks) plans.emplace_back(plan).block = block;
    return worth_trying(std::move(plans), *this);
  }
  for (const std::uint32_t cells : kTriedCells) plans.emplace_back(plan).cells = cells;
  for (const Sort sort : {Sort::Tile, Sort::Launch}) plans.emplace_back(plan).sort = sort;
  if (plan.tile != 0) add_steps_of_tile(plan, plans);
  if (plan.phases == Phases::Pool) add_steps_of_pool(plan, plans);
  const auto first_unlike = static_cast<std::ptrdiff_t>(plans.size());
  for (const std::uint32_t block : kTriedBlocks) plans.emplace_back(plan).block = block;
  for (const Schedule bodies : kTriedBodies) plans.emplace_back(plan).bodies = bodies;
  if (plan.phases != Phases::None) add_steps_of_phases(plan, plans);
  // The size that suits a pool changes with its block and its code.
  std::for_each(plans.begin() + first_unlike, plans.end(), [&](Plan& next) {
    if (next != plan) next.slots = next.phases == Phases::Pool ? asked.slots.value_or(0) : 0;
  });
  return worth_trying(std::move(plans), *this);
}

bool are_kin(const Plan& left, const Plan& right) {
  if ((left.items == 0) != (right.items == 0)) return false;
  if (left.phases != right.phases || (left.tile == 0) != (right.tile == 0)) return false;
  return (left.sort == Sort::Tile) == (right.sort == Sort::Tile) && (left.tile == 0 || left.bodies == right.bodies);
}

int complexity_of(const Plan& plan) {
  const std::array has{
      plan.sort != Sort::Tile, plan.phases == Phases::Pool, plan.phases == Phases::Refill, plan.tile != 0,
      plan.cells != 1,         plan.block != Plan().block,  plan.bodies != Plan().bodies};
  int rank = 0;
  for (const bool is_so : has) rank = (2 * rank) + (is_so ? 1 : 0);
  return rank;
}

}  // namespace polyc::jit
