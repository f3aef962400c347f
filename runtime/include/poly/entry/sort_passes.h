// The grids by which a whole launch is sorted by its hint.
#pragma once

#include <algorithm>

#include "poly/device/launch.h"
#include "poly/device/sort_scratch.h"

namespace poly::entry {

/// Calls `enqueue(threads)` for each grid of a sorted launch, with `launch.pass` set. No more threads than that have
/// work. Scratch that `is_shared` is a graph's, and any other must have a cleared head.
template <class Enqueue>
void for_each_pass(device::Launch& launch, bool is_shared, const Enqueue& enqueue) {
  using device::Pass;
  using device::usize;
  constexpr usize kLanes = 32;
  const device::SortScratch::Sizes sizes(launch.end);
  const auto add = [&](Pass pass, usize threads) {
    launch.pass = pass;
    enqueue(threads);
  };
  if (is_shared) add(Pass::Claim, 1);
  add(Pass::Sample, std::max(2 * sizes.samples, sizes.buckets / 8));
  add(Pass::Split, sizes.samples * kLanes);
  add(Pass::Count, sizes.cells);
  add(Pass::Scan, sizes.buckets / device::SortScratch::kChunk * kLanes);
  add(Pass::Scatter, sizes.cells);
  if (is_shared) add(Pass::Seal, 1);
  add(Pass::Run, sizes.cells);
  if (is_shared) add(Pass::Release, 1);
}

}  // namespace poly::entry
