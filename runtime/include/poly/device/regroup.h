// The `regroup` schedule: a block sorts its tile of cells by a key, so that each warp then runs cells of one variant.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {
namespace regrouping {

inline constexpr u32 kWarp = 32;
inline constexpr u32 kBatch = 8;
inline constexpr u32 kAllLanes = ~0U;

/// The lanes whose key is the same as this lane's, and those whose key is this lane's number.
struct Peers {
  u32 of_key = kAllLanes;
  u32 of_lane = kAllLanes;
};

/// A vote on each bit costs less than `__match_any_sync`, and gives both answers.
template <u32 kGroups>
POLY_INLINE Peers find_peers(u32 key, u32 lane) {
  Peers peers;
#pragma unroll
  for (u32 bit = 1; bit < kGroups; bit *= 2) {
    const u32 votes = __ballot_sync(kAllLanes, (key & bit) != 0);
    peers.of_key &= (key & bit) != 0 ? votes : ~votes;
    peers.of_lane &= (lane & bit) != 0 ? votes : ~votes;
  }
  return peers;
}

/// For the group of this lane's number: where this warp's cells go, after all of earlier groups and earlier warps.
template <u32 kWarps, u32 kGroups>
POLY_INLINE u32 find_start(const u32 (&counts)[kWarps][kGroups], u32 warp, u32 lane) {
  u32 total = 0;
  u32 in_earlier_warps = 0;
#pragma unroll
  for (u32 other = 0; other < kWarps; ++other) {
    if (other == warp) in_earlier_warps = total;
    total += counts[other][lane < kGroups ? lane : 0];
  }
  u32 end = total;
#pragma unroll
  for (u32 step = 1; step < kGroups; step *= 2) {
    const u32 earlier = __shfl_up_sync(kAllLanes, end, step);
    if (lane >= step) end += earlier;
  }
  return end - total + in_earlier_warps;
}

}  // namespace regrouping

/// Calls `run` once for each cell of the block's tile, in the order of `key_of`, which gives a number below `kGroups`.
/// The sort is stable, so that neighbours stay together in memory. Nothing that needs the whole warp or block follows
/// a `run`, since a fault ends its thread.
template <Layout kLayout, u32 kBlock, u32 kTile, u32 kGroups, class Key, class Run>
POLY_INLINE void regroup(const Launch& launch, Key key_of, Run run) {
  using namespace regrouping;
  using Index = IndexOf<kLayout>;
  constexpr u32 kRounds = kTile / kBlock;
  static_assert(kBlock % kWarp == 0 && kTile % kBlock == 0 && kTile <= 1 << 16 && kGroups <= kWarp);
  __shared__ u32 counts[kBlock / kWarp][kGroups];
  __shared__ u16 order[kTile];

  const Index first = launch.first_of_block<kLayout>(launch.cells_per_block);
  const Index left = static_cast<Index>(launch.end) - first;
  const u32 size = left < launch.cells_per_block ? static_cast<u32>(left) : launch.cells_per_block;
  const u32 lane = threadIdx.x % kWarp;
  const u32 warp = threadIdx.x / kWarp;
  const u32 own = warp * kWarp * kRounds + lane;

  // Each lane counts the warp's cells in the group of its own number.
  u32 count = 0;
  u32 ranks[kRounds];  // Within the warp and the group, times `kWarp`, plus the key.
#pragma unroll
  for (u32 batch = 0; batch < kRounds; batch += kBatch) {
    // A batch's keys come first, so that their loads overlap. Places past the block's last cell sort last.
#pragma unroll
    for (u32 round = batch; round < batch + kBatch && round < kRounds; ++round) {
      const u32 place = own + round * kWarp;
      const u32 key = key_of(first + (place < size ? place : 0));
      ranks[round] = place < size ? key : kGroups - 1;
    }
#pragma unroll
    for (u32 round = batch; round < batch + kBatch && round < kRounds; ++round) {
      const Peers peers = find_peers<kGroups>(ranks[round], lane);
      ranks[round] += kWarp * (__shfl_sync(kAllLanes, count, ranks[round]) + __popc(peers.of_key & ((1U << lane) - 1)));
      count += __popc(peers.of_lane);
      // Otherwise the compiler keeps the parts in registers of their own, and fewer blocks fit on a multiprocessor.
      asm volatile("" : "+r"(ranks[round]));
    }
  }
  if (lane < kGroups) counts[warp][lane] = count;
  __syncthreads();

  const u32 start = find_start(counts, warp, lane);
#pragma unroll
  for (u32 round = 0; round < kRounds; ++round) {
    order[__shfl_sync(kAllLanes, start, ranks[round] % kWarp) + ranks[round] / kWarp] =
        static_cast<u16>(own + round * kWarp);
  }
  __syncthreads();

#pragma unroll 1
  for (u32 at = threadIdx.x; at < size; at += kBlock) run(first + order[at]);
}

}  // namespace poly::device
