// The `regroup` schedule: a block sorts its tile of cells by a key, so that each warp then runs cells of one group.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {
namespace regrouping {

inline constexpr u32 kWarp = 32;
inline constexpr u32 kAllLanes = ~0U;
/// Atomics on so few counters would mostly wait for each other.
inline constexpr u32 kMostGroupsInRegisters = 4;

/// A block's cells, as runs of one for each thread.
template <Layout kLayout, u32 kBlock>
struct Tile {
  using Index = IndexOf<kLayout>;

  Index first;
  Index stride;  ///< From one run to the next.
  u32 size;

  /// If the runs were side by side, presorted cells would give some blocks all the work.
  POLY_INLINE explicit Tile(const Launch& launch)
      : first(launch.first_of_block<kLayout>(kBlock)), stride(Index{gridDim.x} * kBlock), size(launch.cells_per_block) {
    const Index left = static_cast<Index>(launch.end) - first;
    Index last = (size / kBlock - 1) * stride;
#pragma unroll 1
    for (; last >= left; last -= stride) size -= kBlock;
    if (left - last < kBlock) size -= kBlock - static_cast<u32>(left - last);
  }

  POLY_INLINE Index operator[](u32 at) const { return first + at / kBlock * stride + at % kBlock; }
};

/// A number of cells for each of four groups, in 16 bits. No sum passes a tile's size, so all are added at once.
struct Counts {
  u64 word;

  /// Counts one more in `group`, and returns how many there were.
  POLY_INLINE u32 take(u32 group) {
    const u32 before = static_cast<u16>(word >> group * 16);
    word += u64{1} << group * 16;
    return before;
  }
};

/// A thread's keys, in a byte each.
template <u32 kRounds>
struct Keys {
  u32 words[(kRounds + 3) / 4];

  POLY_INLINE void put(u32 round, u32 key) { words[round / 4] += key << (round % 4 * 8); }
  POLY_INLINE u32 operator[](u32 round) const { return static_cast<u8>(words[round / 4] >> (round % 4 * 8)); }

  /// Otherwise the compiler keeps each key in a register of its own, and fewer blocks fit on a multiprocessor.
  POLY_INLINE void pack() {
#pragma unroll
    for (u32& word : words) asm volatile("" : "+r"(word));
  }
};

/// The sum of `value` over the lanes up to this one, which is among the first `kLanes`.
template <u32 kLanes, class T>
POLY_INLINE T running_sum(T value, u32 lane) {
#pragma unroll
  for (u32 step = 1; step < kLanes; step *= 2) {
    const T earlier = __shfl_up_sync(kAllLanes, value, step);
    if (lane >= step) value += earlier;
  }
  return value;
}

/// Where this thread's cells of each group go: after those of earlier groups, and then those of earlier threads.
template <u32 kBlock>
POLY_INLINE Counts find_starts(Counts own) {
  constexpr u32 kWarps = kBlock / kWarp;
  constexpr u64 kInEachCount = 0x0001000100010001;
  __shared__ u64 of_warp[kWarps];
  const u32 lane = threadIdx.x % kWarp;
  const u32 warp = threadIdx.x / kWarp;

  const u64 up_to_lane = running_sum<kWarp>(own.word, lane);
  if (lane == kWarp - 1) of_warp[warp] = up_to_lane;
  __syncthreads();

  const u64 of_lanes_warp = of_warp[lane < kWarps ? lane : 0];
  const u64 up_to_warp = running_sum<kWarps>(of_lanes_warp, lane);
  const u64 totals = __shfl_sync(kAllLanes, up_to_warp, kWarps - 1);
  // The product adds each count to those above it.
  const u64 in_earlier_groups = totals * kInEachCount - totals;
  return {in_earlier_groups + __shfl_sync(kAllLanes, up_to_warp - of_lanes_warp, warp) + up_to_lane - own.word};
}

/// A stable sort, so that neighbours stay together in memory.
template <u32 kRounds, Layout kLayout, u32 kBlock, class Key>
POLY_INLINE void sort_in_registers(const Tile<kLayout, kBlock>& tile, Key key_of, u16* order) {
  constexpr u32 kLastGroup = kMostGroupsInRegisters - 1;
  const u32 own = threadIdx.x * kRounds;

  // Places past the block's last cell must sort last. The few cells of a thread that has some such go with them.
  Keys<kRounds> keys{};
  Counts counts{};
  if (own + kRounds <= tile.size) {
    const IndexOf<kLayout> cell = tile[own];
    // Then the loads of all the keys can share one address.
    if constexpr (kLayout == Layout::Compact) __builtin_assume(cell < kCompactLimit);
#pragma unroll
    for (u32 round = 0; round < kRounds; ++round) {
      const u32 key = key_of(kBlock % kRounds == 0 ? cell + round : tile[own + round]);
      counts.take(key);
      keys.put(round, key);
    }
  } else {
#pragma unroll
    for (u32 round = 0; round < kRounds; ++round) {
      counts.take(kLastGroup);
      keys.put(round, kLastGroup);
    }
  }
  keys.pack();

  Counts places = find_starts<kBlock>(counts);
#pragma unroll
  for (u32 round = 0; round < kRounds; ++round) order[places.take(keys[round])] = static_cast<u16>(own + round);
}

/// A group's cells stay in about their order.
template <u32 kRounds, u32 kGroups, Layout kLayout, u32 kBlock, class Key>
POLY_INLINE void sort_by_atomics(const Tile<kLayout, kBlock>& tile, Key key_of, u16* order) {
  constexpr u32 kGroupsOfLane = (kGroups + kWarp - 1) / kWarp;
  __shared__ u32 places[kWarp * kGroupsOfLane];
  for (u32 group = threadIdx.x; group < kWarp * kGroupsOfLane; group += kBlock) places[group] = 0;

  Keys<kRounds> keys{};
#pragma unroll
  for (u32 round = 0; round < kRounds; ++round) {
    if (round * kBlock + threadIdx.x < tile.size) keys.put(round, key_of(tile[round * kBlock] + threadIdx.x));
  }
  keys.pack();
  __syncthreads();
#pragma unroll
  for (u32 round = 0; round < kRounds; ++round) {
    if (round * kBlock + threadIdx.x < tile.size) atomicAdd(&places[keys[round]], 1);
  }
  __syncthreads();

  if (threadIdx.x < kWarp) {
    u32* const own = places + threadIdx.x * kGroupsOfLane;
    u32 cells = 0;
#pragma unroll
    for (u32 i = 0; i < kGroupsOfLane; ++i) cells += own[i];
    u32 end = running_sum<kWarp>(cells, threadIdx.x);
#pragma unroll
    for (u32 i = kGroupsOfLane; i-- > 0;) own[i] = end -= own[i];
  }
  __syncthreads();
#pragma unroll
  for (u32 round = 0; round < kRounds; ++round) {
    const u32 at = round * kBlock + threadIdx.x;
    if (at < tile.size) order[atomicAdd(&places[keys[round]], 1)] = static_cast<u16>(at);
  }
}

/// Each warp tries the cells that it would run in one of the rounds.
template <u32 kTile, u32 kGain, Layout kLayout, u32 kBlock, class Key>
POLY_INLINE bool is_worth_sorting(const Tile<kLayout, kBlock>& tile, Key key_of) {
  constexpr u32 kWarps = kBlock / kWarp;
  // A part of a tile takes nearly as long to sort as the whole.
  const u32 gain = kGain * tile.size;
  if (gain < kTile) return false;
  const u32 round = threadIdx.x / kWarp * (tile.size / kBlock) / kWarps;
  const u32 key = key_of(tile[round * kBlock] + ::min(threadIdx.x, tile.size - 1));
  const bool is_mixed = __any_sync(kAllLanes, key != __shfl_sync(kAllLanes, key, 0));
  return __syncthreads_count(is_mixed) / kWarp * gain >= kWarps * kTile;
}

}  // namespace regrouping

/// Calls `run` once for each cell of the block's tile, in the order of `key_of`, which gives a number below `kGroups`.
/// A mixed warp loses `kGain` times what the sort costs, and a tile with too few of them runs in order.
/// Nothing that needs the whole warp or block follows a `run`, since a fault ends its thread.
template <Layout kLayout, u32 kBlock, u32 kTile, u32 kGroups, u32 kGain, class Key, class Run>
POLY_INLINE void regroup(const Launch& launch, Key key_of, Run run) {
  using namespace regrouping;
  constexpr u32 kRounds = kTile / kBlock;
  static_assert(kBlock % kWarp == 0 && kTile % kBlock == 0 && kTile < 1 << 16 && kGroups <= 256);
  __shared__ u16 order[kTile];

  if (launch.first_of_block<kLayout>(kBlock) >= static_cast<IndexOf<kLayout>>(launch.end)) return;
  const Tile<kLayout, kBlock> tile(launch);
  const bool sorts = is_worth_sorting<kTile, kGain>(tile, key_of);
  if (sorts) {
    if constexpr (kGroups <= kMostGroupsInRegisters) {
      sort_in_registers<kRounds>(tile, key_of, order);
    } else {
      sort_by_atomics<kRounds, kGroups>(tile, key_of, order);
    }
    __syncthreads();
  }
#pragma unroll 1
  for (u32 at = threadIdx.x; at < tile.size; at += kBlock) run(tile[sorts ? order[at] : at]);
}

}  // namespace poly::device
