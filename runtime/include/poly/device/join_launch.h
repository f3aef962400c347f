// The grids that follow a launch's cells, and join what those have left in scratch memory. Each is one of the kernel's
// own entry. entry/join_passes.h has their order.
#pragma once

#include "poly/device/join_tile.h"
#include "poly/device/join_tree.h"

namespace poly::device {
namespace joins {

/// Does one pass for the parameters that it concerns.
template <bool kPacks, u32 kThreads, class... Joins>
POLY_INLINE void join_stored(const Launch& launch, const Joins&... all) {
  // It stages nothing, since the kernel's own scheduler may have taken nearly all the shared memory.
  JoinedTile<Layout::General, kThreads, later_values(kValueBytes<Joins...>), /*stage=*/0> tile(
      launch, kPacks ? 0 : launch.join_shift);
  if (!tile.is_idle()) (tile.template load_and_join<kPacks>(all), ...);
}

}  // namespace joins

/// Does the launch's pass, which is `Fold`, or `Pack` unless the cells were joined `kInBlocks` of `kBlock` threads.
template <u32 kBlock, bool kInBlocks, class... Joins>
POLY_INLINE void join_launch(const Launch& launch, const Joins&... all) {
  constexpr u32 kThreads = joins::later_threads(kBlock, kValueBytes<Joins...>);
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");  // As `Grid::may_start_early` asks.
#endif
  if constexpr (!kInBlocks && (Joins::kAppends || ...)) {
    if (launch.pass == Pass::Pack) return joins::join_stored<true, kThreads>(launch, all...);
  }
  if constexpr ((!Joins::kAppends || ...)) joins::join_stored<false, kThreads>(launch, all...);
}

}  // namespace poly::device

#ifndef __CUDACC__
#include "poly/entry/test_joins.h"
#endif
