// How a CPU thread joins the values of its cells: a level of the tree at a time, which can be vectorised.
#pragma once

#include "poly/device/joins.h"

namespace poly::device {
namespace joins {

/// Joins neighbouring nodes of `2^shift` cells, the first of which starts at `cell`. Returns how many that leaves.
template <class Join, class T>
POLY_INLINE usize join_pairs(const Join& join, const T* __restrict__ nodes, usize count, T* __restrict__ parents,
                             usize cell, u32 shift) {
  const usize pairs = count / 2;
  for (usize i = 0; i < pairs; ++i) parents[i] = join.op(cell + ((2 * i + 1) << shift), nodes[2 * i], nodes[2 * i + 1]);
  if (count % 2 != 0) parents[pairs] = nodes[count - 1];
  return count - pairs;
}

/// The tree would give the first of the values that rank highest.
template <Pick kPick, class T>
POLY_INLINE T pick_among(const T* values, usize count) {
  traits::Word<T> highest = 0;
  for (usize i = 0; i < count; ++i) highest = max(highest, rank_of<kPick>(values[i]));
  auto first = static_cast<traits::Word<T>>(count);
  for (traits::Word<T> i = 0; i < static_cast<traits::Word<T>>(count); ++i) {
    first = min(first, i | (0 - traits::Word<T>{rank_of<kPick>(values[i]) != highest}));
  }
  return values[first];
}

template <class Join, class T>
POLY_INLINE void join_fours(const Join& join, const T* __restrict__ nodes, usize fours, T* __restrict__ parents,
                            usize cell, u32 shift) {
  for (usize i = 0; i < fours; ++i) {
    const T left = join.op(cell + ((4 * i + 1) << shift), nodes[4 * i], nodes[4 * i + 1]);
    const T right = join.op(cell + ((4 * i + 3) << shift), nodes[4 * i + 2], nodes[4 * i + 3]);
    parents[i] = join.op(cell + ((4 * i + 2) << shift), left, right);
  }
}

template <class T>
struct Level {
  T* nodes;
  T* spare;
  usize count;
  u32 shift;

  template <class Join>
  POLY_INLINE void rise(const Join& join, usize first_cell) {
    *this = {spare, nodes, join_pairs(join, nodes, count, spare, first_cell, shift), shift + 1};
  }

  /// The count is a multiple of four. This saves storing the level between, but would meet faults in another order.
  template <class Join>
  POLY_INLINE void rise_twice(const Join& join, usize first_cell) {
    join_fours(join, nodes, count / 4, spare, first_cell, shift);
    *this = {spare, nodes, count / 4, shift + 2};
  }
};

template <class Join>
POLY_INLINE void finish_on_cpu(const Launch& launch, const Join& join) {
  const usize nodes = count_nodes(launch.end, launch.join_shift);
  if constexpr (Join::kAppends) {
    usize total = 0;
    for (usize node = 0; node < nodes; ++node) {
      const KeptItems kept = static_cast<const KeptItems*>(join.scratch.values)[node];
      if (kept.count != 0 && total + kept.count <= join.room) {
        __builtin_memcpy(static_cast<void*>(join.items + total), kept.items, kept.count * sizeof *join.items);
      }
      total += kept.count;
    }
    join.finish(launch, total);
  } else {
    using T = typename Join::Value;
    Level<T> level = {join.at(0), static_cast<T*>(join.scratch.spare), nodes, launch.join_shift};
    while (level.count > 1) level.rise(join, 0);
    *join.result = nodes == 0 ? join.identity(0) : level.nodes[0];
  }
}

}  // namespace joins

/// Some of a thread's cells, whose values it holds at once. Each node of the scratch memory belongs to the thread that
/// was dealt its last cell.
template <class... Joins>
class JoinedStretch {
 public:
  static constexpr u32 kLength = joins::cpu_stretch(kValueBytes<Joins...>);

  Launch launch;  ///< Of just these cells.

  POLY_INLINE explicit JoinedStretch(const Launch& part, const Joins&... /*joins*/)
      : launch(part), end_(part.end == part.whole_end ? part.end : rounded(part.end)) {
    launch.end = part.pass == Pass::Run ? rounded(part.first) : end_;
    advance();
  }

  POLY_INLINE bool has_cells() const { return launch.first < end_; }

  POLY_INLINE void advance() {
    launch.first = launch.end;
    launch.end = end_ - launch.first < kLength ? end_ : launch.first + kLength;
  }

  /// Asks for the next stretch of a per-cell argument, since memory would otherwise be idle while this one is joined.
  template <Layout kLayout, class T>
  POLY_INLINE void prefetch(const T* elements) const {
    constexpr usize kLine = 64;
    constexpr usize kMostBytes = 8192;
    if (kLayout != Layout::Compact) return;
    const auto* const next = reinterpret_cast<const char*>(elements + launch.end);
    const usize bytes = min(min(launch.whole_end - launch.end, kLength) * sizeof(T), kMostBytes);
    for (usize at = 0; at < bytes; at += kLine) __builtin_prefetch(next + at, /*rw=*/0, /*locality=*/3);
  }

  template <class Join, class Value>
  POLY_INLINE void join(const Join& join, Value* values) const {
    const usize count = launch.end - launch.first;
    const usize first_node = launch.first >> launch.join_shift;
    if constexpr (Join::kAppends) {
      KeptItems* const kept = static_cast<KeptItems*>(join.scratch.values) + first_node;
      for (usize node = 1; node < joins::count_nodes(count, launch.join_shift); ++node) kept[node] = {};
      kept[0] = keep(join, values, count);
    } else if constexpr (Join::kPick != Pick::None) {
      const usize length = usize{1} << launch.join_shift;
      for (usize at = 0; at < count; at += length) {
        *join.at(first_node + at / length) = joins::pick_among<Join::kPick>(values + at, min(count - at, length));
      }
    } else {
      Value spare[kLength / 2];
      joins::Level<Value> level = {values, spare, count, 0};
      while (!Join::kCanFault && level.shift + 2 <= launch.join_shift && level.count % 4 == 0) {
        level.rise_twice(join, launch.first);
      }
      while (level.shift < launch.join_shift) level.rise(join, launch.first);
      for (usize node = 0; node < level.count; ++node) *join.at(first_node + node) = level.nodes[node];
    }
  }

 private:
  POLY_INLINE usize rounded(usize cell) const { return cell >> launch.join_shift << launch.join_shift; }

  template <class Join, class Value>
  POLY_INLINE static KeptItems keep(const Join& join, const Value* values, usize count) {
    using Item = typename Join::Item;
    usize total = 0;
    for (usize cell = 0; cell < count; ++cell) total += join.count_of(values + cell);
    if (total == 0) return {};
    auto* const items = static_cast<Item*>(static_cast<Arena*>(join.scratch.spare)->take(total * sizeof(Item)));
    // Each cell writes a first item, which the next overwrites if there was none, since a branch would be mispredicted.
    for (usize cell = 0, at = 0; at < total; ++cell) {
      const usize own = join.count_of(values + cell);
      items[at] = join.item_of(values + cell, 0);
      for (usize i = 1; i < own; ++i) items[at + i] = join.item_of(values + cell, i);
      at += own;
    }
    return {items, total};
  }

  usize end_;
};

/// Once all the cells have run.
template <class... Joins>
POLY_INLINE void finish_joins(const Launch& launch, const Joins&... all) {
  (joins::finish_on_cpu(launch, all), ...);
}

}  // namespace poly::device
