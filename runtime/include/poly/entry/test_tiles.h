// Runs a tiled kernel on the emulated warps of test_warps.h.
#pragma once

#include "poly/entry/test_warps.h"
#include "poly/host/tiling.h"

namespace poly::device {

/// Unlike a GPU, it tiles even a small launch.
inline void tile_on_test_warps(const Launch& part, u32 block, u32 cells, bool is_along_z, const TestEntry& body) {
  Launch whole = cells_to_test(part);
  if (whole.end == 0) return;
  const u32 tiles = detail::tile(whole, block, cells, is_along_z);
  run_test_grid(whole, tiles != 0 ? tiles : (whole.end - 1) / block + 1, block, body);
}

}  // namespace poly::device
