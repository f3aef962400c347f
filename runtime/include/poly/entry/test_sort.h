// Does on emulated warps what the host does for a kernel that sorts by its hint.
#pragma once

#include <vector>

#include "poly/entry/sort_passes.h"
#include "poly/entry/test_warps.h"

namespace poly::device {

/// `tile` is 0 for a cut kernel. If it may sort the `whole` launch, it does so however small that is.
inline void sort_on_test_warps(const Launch& part, u32 threads, u32 tile, bool whole, const TestEntry& body) {
  Launch launch = cells_to_test(part);
  if (launch.end == 0) return;
  launch.cells_per_block = whole ? threads : tile;
  const auto run_grid = [&] {
    const auto tiles = static_cast<u32>((launch.end - 1) / launch.cells_per_block + 1);
    run_test_grid(launch, launch.pass == Pass::Run && tile != 0 ? tiles : few_blocks(launch, threads), threads, body);
  };
  if (!whole) return run_grid();

  std::vector<u64> memory(SortScratch::Sizes(launch.end).bytes() / sizeof(u64) + 1, 0xa5a5a5a5a5a5a5a5);
  launch.scratch = reinterpret_cast<SortScratch*>(memory.data());
  launch.scratch->head = {};
  entry::for_each_pass(launch, /*is_shared=*/launch.end % 2 == 1, [&](usize /*threads*/) { run_grid(); });
}

}  // namespace poly::device
