#include "driver/tuner/candidates.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "middle/tuning/apply.h"

namespace polyc::jit {
namespace {

constexpr std::array kTriedBodies{Schedule::Merged, Schedule::Split};
constexpr std::array<std::uint32_t, 5> kTriedBlocks{64, 128, 256, 512, 1024};
constexpr std::array<std::uint32_t, 5> kTriedCells{1, 2, 4, 8, 16};

std::vector<Plan> worth_trying(std::vector<Plan> plans, const SearchSpace& space) {
  std::erase_if(plans, [&](const Plan& plan) {
    const bool is_idle = (!space.has_variants && plan.bodies != space.untuned.bodies) ||
                         (!space.has_cell_params && plan.cells != 1 && plan.cells != space.untuned.cells);
    return is_idle || flaw_of(plan) || !tuning::respects(plan, space.asked);
  });
  return plans;
}

}  // namespace

std::vector<Plan> SearchSpace::seeds() const {
  std::vector<Plan> plans;
  const std::uint32_t block = asked.block.value_or(Plan().block);
  for (const Schedule bodies : kTriedBodies) {
    if (!is_on_gpu) {
      plans.emplace_back(untuned).bodies = bodies;
      continue;
    }
    plans.push_back({bodies, 0, block, asked.cells.value_or(1)});
    plans.push_back({bodies, 0, block, 4});
    for (const std::uint32_t tile : {asked.tile.value_or(4 * block), 2 * block, 16 * block}) {
      plans.push_back({bodies, (tile + block - 1) / block * block, block, 1});
    }
    plans.push_back({bodies, 8192, 512, 1});
  }
  plans = worth_trying(std::move(plans), *this);
  plans.insert(plans.begin(), untuned);
  return plans;
}

std::vector<Plan> SearchSpace::neighbours(const Plan& plan) const {
  if (!is_on_gpu) return {};
  std::vector<Plan> plans;
  const auto vary = [&]() -> Plan& { return plans.emplace_back(plan); };
  for (const Schedule bodies : kTriedBodies) vary().bodies = bodies;
  for (const std::uint32_t block : kTriedBlocks) vary().block = block;
  if (plan.tile == 0) {
    for (const std::uint32_t cells : kTriedCells) vary().cells = cells;
    return worth_trying(std::move(plans), *this);
  }
  for (const std::uint32_t tile : {plan.tile / 2, plan.tile * 2}) {
    vary().tile = tile;
    // Each thread then keeps as many keys as before.
    plans.push_back({plan.bodies, tile, tile < plan.tile ? plan.block / 2 : plan.block * 2, 1});
  }
  return worth_trying(std::move(plans), *this);
}

int complexity_of(const Plan& plan) {
  const std::array has{plan.tile != 0, plan.cells != 1, plan.block != Plan().block, plan.bodies != Plan().bodies};
  int rank = 0;
  for (const bool is_so : has) rank = (2 * rank) + (is_so ? 1 : 0);
  return rank;
}

}  // namespace polyc::jit
