// The part of a reduction's tree that one warp joins. A fault ends its thread, and then all that would have joined its
// value end too, so that an operator sees only the true nodes of the tree.
#pragma once

#include "poly/device/buckets.h"
#include "poly/device/joins.h"
#include "poly/device/prelude.h"
#include "poly/device/warp.h"

namespace poly::device::joins {

using buckets::lane;

POLY_INLINE void require_whole_warp() {
  if (warp::ballot(true) != ~0U) message::end_cell();
}

POLY_INLINE void meet_whole_block(u32 threads) {
  if (warp::count_block() != threads) message::end_cell();
}

/// In this grid or an earlier one. An emulated launch stops at the block that faults.
POLY_INLINE bool has_faulted([[maybe_unused]] const Launch& launch) {
#ifdef __CUDACC__
  return static_cast<const volatile Report*>(launch.messages)->head.latest >= launch.ticket;
#else
  return false;
#endif
}

/// `fetch` moves one word between lanes.
template <class T, class Fetch>
POLY_INLINE T fetch_value(const T& value, Fetch fetch) {
  u32 words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (u32& word : words) word = fetch(word);
  T other;
  memcpy(static_cast<void*>(&other), words, sizeof(T));
  return other;
}

template <class T>
POLY_INLINE T value_of_lane(const T& value, u32 source) {
  return fetch_value(value, [&](u32 word) { return warp::from_lane(word, source); });
}

/// Neighbouring nodes of one level.
struct Nodes {
  usize first_cell;
  u32 shift;  ///< Each but the launch's last has `2^shift` cells.
  u32 count;

  POLY_INLINE usize cell_of(u32 node) const { return first_cell + (usize{node} << shift); }

  /// The `index`th run of `length` nodes, which may be short or empty.
  POLY_INLINE Nodes part(u32 index, u32 length) const {
    const u32 start = index * length;
    return {cell_of(start), shift, count <= start ? 0 : min(count - start, length)};
  }

  /// Those that runs of `kLength` are joined into.
  template <u32 kLength>
  POLY_INLINE Nodes parents() const {
    constexpr u32 kLevels = exponent_of(kLength);
    return {first_cell, shift + kLevels, (count + kLength - 1) / kLength};
  }
};

/// The values of one thread. They move as vectors.
template <class T, u32 kCount>
struct alignas(alignment_with<T>(natural_alignment(sizeof(T) * kCount))) Values {
  T items[kCount];
};

/// The tree would give the first of the values that rank highest.
template <Pick kPick, class T>
POLY_INLINE T pick_among_lanes(T value, u32 count) {
  const auto rank = lane() < count ? rank_of<kPick>(value) : 0;
  auto highest = rank;
  if constexpr (sizeof rank == sizeof(u32)) {
    highest = warp::greatest(rank);
  } else {
    highest = buckets::greatest_in_warp(rank);
  }
  return value_of_lane(value, trailing_zeros(warp::ballot(rank == highest)));
}

template <u32 kMost, class Join, class T>
POLY_INLINE void join_pairs_of_lanes(const Join& join, T& value, Nodes nodes) {
  [[maybe_unused]] constexpr u32 kCopies = sizeof(T) <= 32 ? 5 : 1;
  // How many nodes this lane's value comes to stand for.
  const i32 reach =
      min(static_cast<i32>(nodes.count - lane()), static_cast<i32>((lane() | kLanes) & (0 - (lane() | kLanes))));
#pragma unroll kCopies
  for (u32 step = 1; step < kMost; step *= 2) {
    const T right = fetch_value(value, [&](u32 word) { return warp::from_later_among(~0U, word, step); });
    if (static_cast<i32>(step) < reach) value = join.op(nodes.cell_of(lane() + step), value, right);
    if constexpr (Join::kCanFault) require_whole_warp();
  }
}

/// Each of the first `kMost` lanes may have one of `nodes`. The first gets the result.
template <u32 kMost, class Join, class T>
POLY_INLINE void join_lanes(const Join& join, T& value, Nodes nodes) {
  if constexpr (Join::kPick == Pick::None) {
    join_pairs_of_lanes<kMost>(join, value, nodes);
  } else {
    value = pick_among_lanes<Join::kPick>(value, nodes.count);
  }
}

/// Each lane has `kCount` neighbours among `nodes`. The first lane's first value becomes the result.
template <class Join, class T, u32 kCount>
POLY_INLINE void join_in_warp(const Join& join, Values<T, kCount>& values, Nodes nodes) {
  const Nodes own = nodes.part(lane(), kCount);
#pragma unroll
  for (u32 step = 1; step < kCount; step *= 2) {
#pragma unroll
    for (u32 left = 0; left < kCount; left += 2 * step) {
      if (left + step >= own.count) continue;
      values.items[left] = join.op(own.cell_of(left + step), values.items[left], values.items[left + step]);
    }
  }
  require_whole_warp();
  join_lanes<kLanes>(join, values.items[0], nodes.parents<kCount>());
}

}  // namespace poly::device::joins
