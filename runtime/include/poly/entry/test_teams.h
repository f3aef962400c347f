// Runs a spread kernel on the emulated warps of test_warps.h.
#pragma once

#include <algorithm>
#include <random>

#include "poly/entry/spreading.h"
#include "poly/entry/test_warps.h"

namespace poly::device {

/// Any size of team must give the same results, so each launch takes the next of a fixed, scrambled sequence.
inline void spread_on_test_warps(const Launch& part, u32 block, u32 least_lanes, const TestEntry& body) {
  static std::minstd_rand random;
  Launch whole = cells_to_test(part);
  if (whole.end == 0) return;
  const u32 choice = random() % 12;
  const u32 wanted = std::max(least_lanes, choice < 6 ? 1U << choice : (choice - 4) * Spreading::kWarp);
  const Teams teams = choice < 8 ? even_teams(Spreading(), block, wanted, whole.end, 1)
                                 : Teams{0, std::min(block, 1U << 2 * (choice - 8)), block};
  whole.lanes = teams.lanes;
  whole.cells_per_block = teams.cells_per_block;
  run_test_grid(whole, (whole.end - 1) / teams.cells_per_block + 1, teams.threads, body);
}

}  // namespace poly::device
