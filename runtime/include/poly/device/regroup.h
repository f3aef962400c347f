// The `regroup` schedule: a block sorts its tile of cells by a key, so that each warp then runs cells of one variant.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {
namespace regrouping {

inline constexpr u32 kWarp = 32;
inline constexpr u32 kAllLanes = ~0U;

/// A number of cells for each group, in 16 bits. No sum passes a tile's size, so a word's four are added at once.
template <u32 kGroups>
struct Counts {
  static constexpr u32 kWords = (kGroups + 3) / 4;

  u64 words[kWords];

  /// Counts one more in `group`, and returns how many there were.
  POLY_INLINE u32 take(u32 group) {
    const u32 shift = group % 4 * 16;
    u64 own = 0;
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) {
      // With a comparison here, nvcc would index the words, which puts them in local memory.
      const u64 mask = kWords == 1 ? ~u64{0} : u64{0} - (1U << group / 4 >> i & 1);
      own |= words[i] & mask;
      words[i] += u64{1} << shift & mask;
    }
    return static_cast<u16>(own >> shift);
  }
};

/// The sum of `value` over the lanes up to this one, which is among the first `kLanes`.
template <u32 kLanes>
POLY_INLINE u64 running_sum(u64 value, u32 lane) {
#pragma unroll
  for (u32 step = 1; step < kLanes; step *= 2) {
    const u64 earlier = __shfl_up_sync(kAllLanes, value, step);
    if (lane >= step) value += earlier;
  }
  return value;
}

/// Where this thread's cells of each group go: after those of earlier groups, and then those of earlier threads.
template <u32 kBlock, u32 kGroups>
POLY_INLINE Counts<kGroups> find_starts(const Counts<kGroups>& own) {
  constexpr u32 kWarps = kBlock / kWarp;
  constexpr u32 kWords = Counts<kGroups>::kWords;
  constexpr u64 kInEachCount = 0x0001000100010001;
  __shared__ u64 of_warp[kWords][kWarps];
  const u32 lane = threadIdx.x % kWarp;
  const u32 warp = threadIdx.x / kWarp;

  Counts<kGroups> starts;
#pragma unroll
  for (u32 i = 0; i < kWords; ++i) {
    const u64 up_to_lane = running_sum<kWarp>(own.words[i], lane);
    if (lane == kWarp - 1) of_warp[i][warp] = up_to_lane;
    starts.words[i] = up_to_lane - own.words[i];
  }
  __syncthreads();

  u64 in_earlier_words = 0;
#pragma unroll
  for (u32 i = 0; i < kWords; ++i) {
    const u64 of_lanes_warp = of_warp[i][lane < kWarps ? lane : 0];
    const u64 up_to_warp = running_sum<kWarps>(of_lanes_warp, lane);
    const u64 totals = __shfl_sync(kAllLanes, up_to_warp, kWarps - 1);
    // The product adds each count to those above it.
    const u64 ends = (totals + in_earlier_words) * kInEachCount;
    starts.words[i] += ends - totals + __shfl_sync(kAllLanes, up_to_warp - of_lanes_warp, warp);
    in_earlier_words = ends >> 48;
  }
  return starts;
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
  static_assert(kBlock % kWarp == 0 && kTile % kBlock == 0 && kTile < 1 << 16 && kGroups <= 256);
  __shared__ u16 order[kTile];

  const Index first = launch.first_of_block<kLayout>(launch.cells_per_block);
  const Index left = static_cast<Index>(launch.end) - first;
  const u32 size = left < launch.cells_per_block ? static_cast<u32>(left) : launch.cells_per_block;
  const u32 own = threadIdx.x * kRounds;

  // Places past the block's last cell must sort last. The few cells of a thread that has some such go with them.
  u32 keys[(kRounds + 3) / 4] = {};  // A byte each.
  Counts<kGroups> counts{};
  if (own + kRounds <= size) {
    const Index cell = first + own;
    // Then the loads of all the keys can share one address.
    if constexpr (kLayout == Layout::Compact) __builtin_assume(cell < kCompactLimit);
#pragma unroll
    for (u32 round = 0; round < kRounds; ++round) {
      const u32 key = key_of(cell + round);
      counts.take(key);
      keys[round / 4] += key << (round % 4 * 8);
    }
  } else {
#pragma unroll
    for (u32 round = 0; round < kRounds; ++round) counts.take(kGroups - 1);
#pragma unroll
    for (u32& word : keys) word = (kGroups - 1) * 0x01010101;
  }
  // Otherwise the compiler keeps each key in a register of its own, and fewer blocks fit on a multiprocessor.
#pragma unroll
  for (u32& word : keys) asm volatile("" : "+r"(word));

  Counts<kGroups> places = find_starts<kBlock>(counts);
#pragma unroll
  for (u32 round = 0; round < kRounds; ++round) {
    order[places.take(static_cast<u8>(keys[round / 4] >> (round % 4 * 8)))] = static_cast<u16>(own + round);
  }
  __syncthreads();

#pragma unroll 1
  for (u32 at = threadIdx.x; at < size; at += kBlock) run(first + order[at]);
}

}  // namespace poly::device
