// The values of a thread's `kCells` neighbouring cells, in its registers.
//
// Cells that each have a copy of the code write to `at(cell)`, and `finish` follows them all. Cells that run in a loop
// write to `last()`, since an index that varies would keep the values out of registers, and `advance` comes before
// each.
#pragma once

#include "poly/device/join_tree.h"

namespace poly::device::joins {

template <class Join, u32 kCells>
struct HeldValues {
  using Value = typename Join::Value;

  const Join& join;
  Values<Value, kCells> values = {};

  POLY_INLINE Value* at(u32 cell) { return values.items + cell; }
  POLY_INLINE void finish() {}

  POLY_INLINE Value* last() { return at(kCells - 1); }
  POLY_INLINE void advance() {
#pragma unroll
    for (u32 i = 1; i < kCells; ++i) *at(i - 1) = *at(i);
  }
  POLY_INLINE void finish_last() {}

  // Of an appending, where the first `cells` exist.
  POLY_INLINE u32 count_of(u32 cell, u32 cells) const {
    return cell < cells ? static_cast<u32>(join.count_of(values.items + cell)) : 0;
  }
  POLY_INLINE auto item_of(u32 cell, u32 index) const { return join.item_of(values.items + cell, index); }

  POLY_INLINE u32 count(u32 cells) const {
    u32 total = 0;
#pragma unroll
    for (u32 cell = 0; cell < kCells; ++cell) total += count_of(cell, cells);
    return total;
  }
};

/// Where a cell has at most one item, a bit says whether it has. A block waits long for its place, so its speed goes by
/// how many cells a multiprocessor's registers can hold.
template <class Join, u32 kCells>
struct HeldItems {
  using Value = typename Join::Value;

  const Join& join;
  Values<Value, kCells> values = {};  ///< Only until they are finished.
  typename Join::Item items[kCells] = {};
  u32 are_there = 0;

  POLY_INLINE Value* at(u32 cell) { return values.items + cell; }
  POLY_INLINE void finish() {
#pragma unroll
    for (u32 cell = 0; cell < kCells; ++cell) take(cell);
  }

  POLY_INLINE Value* last() { return at(kCells - 1); }
  POLY_INLINE void advance() {
    are_there >>= 1;
#pragma unroll
    for (u32 i = 1; i < kCells; ++i) items[i - 1] = items[i];
  }
  POLY_INLINE void finish_last() { take(kCells - 1); }

  POLY_INLINE u32 count_of(u32 cell, u32 cells) const { return among(cells) >> cell & 1; }
  POLY_INLINE auto item_of(u32 cell, u32 /*index*/) const { return items[cell]; }
  POLY_INLINE u32 count(u32 cells) const { return count_ones(among(cells)); }

 private:
  POLY_INLINE u32 among(u32 cells) const { return are_there & ((1U << cells) - 1); }

  POLY_INLINE void take(u32 cell) {
    are_there |= u32{join.count_of(at(cell)) != 0} << cell;
    items[cell] = join.item_of(at(cell), 0);
  }
};

template <u32 kCells, class Join>
POLY_INLINE auto hold(const Join& join) {
  if constexpr (Join::kMostItems == 1) {
    return HeldItems<Join, kCells>{join};
  } else {
    return HeldValues<Join, kCells>{join};
  }
}

}  // namespace poly::device::joins
