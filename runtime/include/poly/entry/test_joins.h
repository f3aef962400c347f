// Does on emulated warps what the host does for a kernel that reduces or appends on a GPU.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "poly/device/join_launch.h"
#include "poly/entry/join_passes.h"
#include "poly/entry/test_warps.h"

namespace poly::device {

/// All happens in the CPU's last pass, which has the whole launch. With a `kTile`, `body` is what each thread does.
/// Without one it runs all the cells.
template <u32 kBlock, u32 kTile, class... Joins>
void join_on_test_warps(Launch launch, const TestEntry& body, Joins&... all) {
  if (launch.pass == Pass::Run) return;
  std::array<Join, sizeof...(Joins)> list = {Join{sizeof(typename Joins::Value), Joins::kAppends}...};
  for (std::size_t i = 1; i < list.size(); ++i) list[i - 1].next = &list[i];
  const auto hand_over = [&] {
    const Join* next = list.data();
    ((all.scratch = (next++)->scratch), ...);
  };

  const entry::JoinPasses passes(list.data(), launch.end, kBlock, kTile);
  struct alignas(kVectorSize) Garbage {
    u64 bits[2] = {0xa5a5a5a5a5a5a5a5, 0xa5a5a5a5a5a5a5a5};
  };
  std::vector<Garbage> memory(passes.bytes() / sizeof(Garbage));
  passes.place(memory.data(), [](void* start, std::size_t bytes) { std::memset(start, 0, bytes); });
  hand_over();

  const TestEntry later = [&](const Launch& pass) { join_launch<kBlock, kTile != 0>(pass, all...); };
  const auto run_grid = [&](usize blocks, u32 threads) {
    hand_over();
    run_test_grid(launch, static_cast<u32>(blocks), threads, launch.pass == Pass::Run ? body : later);
  };
  const auto run_cells = [&] {
    kTile == 0 ? body(launch) : run_grid(joins::count_nodes(launch.end, joins::exponent_of(kTile)), kBlock);
  };
  passes.run(launch, run_cells, run_grid);
}

}  // namespace poly::device
