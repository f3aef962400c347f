// A block sorts its tile of cells by the key of their hint, in shared memory.
#pragma once

#include "poly/device/buckets.h"

namespace poly::device {
namespace buckets {

template <u32 kBlock, u32 kTile, u32 kWords>
class TileSorter {
 public:
  /// All the block's threads call it. False if it leaves the cells as they are.
  template <class KeyOf>
  POLY_INLINE bool sort(u32 size, const KeyOf& key_of) {
    if (warp::thread() < kLanes) take_samples(size, key_of);
#pragma unroll 1
    for (u32 bucket = warp::thread(); bucket < kBuckets; bucket += kBlock) tallies_[bucket] = 0;
    warp::meet_block();
    if (!is_worth_sorting(strays_, kLanes)) return false;

    const Splitters splitters = {splitters_, kLanes, (kBuckets - 1) / kLanes};
#pragma unroll 1
    for (u32 cell = warp::thread(); cell < size; cell += kBlock) {
      const u32 bucket = splitters.bucket_of(packer_.pack(key_of(cell)), cell, size);
      bucket_of_cell_[cell] = static_cast<u8>(bucket);
      warp::fetch_add(tallies_[bucket], 1);
    }
    warp::meet_block();
    if (warp::thread() < kLanes) find_starts<kBuckets>(tallies_, placed_);
    warp::meet_block();
#pragma unroll 1
    for (u32 cell = warp::thread(); cell < size; cell += kBlock) {
      order_[warp::fetch_add(tallies_[bucket_of_cell_[cell]], 1)] = static_cast<u16>(cell);
    }
    warp::meet_block();
    return true;
  }

  POLY_INLINE u32 cell_at(u32 place) const { return order_[place]; }

 private:
  static constexpr u32 kBuckets = 256;

  /// One for each lane of a warp.
  template <class KeyOf>
  POLY_INLINE void take_samples(u32 size, const KeyOf& key_of) {
    u64 own = 0;
    u64 neighbour = 0;
    // A loop, so that the key's code isn't copied again.
#pragma unroll 1
    for (u32 turn = 0; turn < 2; ++turn) {
      const auto key = key_of(sampled_cell(lane(), kLanes, size, turn == 1));
      if (turn == 0) {
        u64 lowest_inverted[kWords];
        u64 highest[kWords];
#pragma unroll
        for (u32 i = 0; i < kWords; ++i) {
          lowest_inverted[i] = greatest_in_warp(~key[i]);
          highest[i] = greatest_in_warp(key[i]);
        }
        if (lane() == 0) packer_.fit(lowest_inverted, highest);
        meet_lanes();
      }
      own = neighbour;
      neighbour = packer_.pack(key);
    }
    Standing standing;
#pragma unroll 2
    for (u32 other = 0; other < kLanes; ++other) {
      standing.compare(own, neighbour, wide_from_lane(own, other), other < lane());
    }
    splitters_[standing.rank] = own;
    const u32 strays = count_ones(warp::ballot(standing.is_stray()));
    if (lane() != 0) return;
    strays_ = strays;
    placed_ = 0;
  }

  Packer<kWords> packer_;
  u64 splitters_[kLanes];
  u32 strays_;
  u32 placed_;
  u32 tallies_[kBuckets];
  u16 order_[kTile];
  u8 bucket_of_cell_[kTile];
};

}  // namespace buckets

/// Calls `run` once for each cell of the block's tile, roughly in the order of `key_of`, which gives `kWords` words.
/// Nothing that needs the whole warp or block follows a `run`, since a fault ends its thread.
template <Layout kLayout, u32 kBlock, u32 kTile, u32 kWords, class KeyOf, class Run>
POLY_INLINE void sort_tile(const Launch& launch, const KeyOf& key_of, const Run& run) {
  using Index = IndexOf<kLayout>;
  static_assert(kBlock % buckets::kLanes == 0 && kTile <= 1 << 16);
  auto& sorter = buckets::in_room<buckets::TileSorter<kBlock, kTile, kWords>>();
  const Index first = static_cast<Index>(launch.first) + Index{warp::block()} * launch.cells_per_block;
  if (first >= static_cast<Index>(launch.end)) return;
  const auto size = static_cast<u32>(min(static_cast<Index>(launch.end) - first, launch.cells_per_block));

  // The host cuts a tile down to one round where the launch is small, or is sorted as a whole.
  const bool is_wanted = launch.scratch == nullptr && (size > kBlock || kTile == kBlock);
  const bool is_sorted = is_wanted && sorter.sort(size, [&](u32 cell) { return key_of(first + cell); });
#pragma unroll 1
  for (u32 place = warp::thread(); place < size; place += kBlock) {
    run(first + (is_sorted ? sorter.cell_at(place) : place));
  }
}

}  // namespace poly::device
