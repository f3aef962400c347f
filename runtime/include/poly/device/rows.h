// How a CPU thread walks its cells: a row at a time, so that no cell divides to find its place, and the loop over a row
// can be vectorised.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {

/// What the entry of a kernel returns, to say that all its calls may be inlined. entry/cpu.h then does that.
struct SmallKernel {};

// Clang's `flatten` reaches only one call deep, so the one in entry/cpu.h stops short of the cell's function.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define POLY_INLINES_CELL [[gnu::flatten]]
#else
#define POLY_INLINES_CELL
#endif

/// The places from `first` up to `end`, which differ only along the first axis: x, or in a general launch, that of its
/// walk. It answers for their cells as `Launch` does for any.
struct CellRow {
  usize first;
  usize end;
  usize origin;  ///< The place where the axis starts.
  usize own_y = 0;
  usize own_z = 0;
  const Launch* general = nullptr;
  usize quotients[kMaxAxes] = {};
  usize first_cell = 0;
  usize cell_step = 0;

  /// Gives the cell at that place, for which `element` then answers.
  POLY_INLINE usize visit(usize place) {
    if (general == nullptr) return place;
    quotients[0] = place;
    return first_cell + (place - first) * cell_step;
  }

  POLY_INLINE usize x(usize cell) const { return general != nullptr ? general->x(cell) : cell - origin; }
  POLY_INLINE usize y(usize cell) const { return general != nullptr ? general->y(cell) : own_y; }
  POLY_INLINE usize z(usize cell) const { return general != nullptr ? general->z(cell) : own_z; }

  template <Layout kLayout, class T>
  POLY_INLINE T* element(T* data, IfStrided<Strides> strides, usize cell) const {
    if (kLayout == Layout::Compact) return data + cell;
    return displaced(data, weigh(strides.given->weights));
  }

  POLY_INLINE bool has_cells() const { return first < end; }

  POLY_INLINE void advance(const Launch& launch) {
    first = origin = end;
    if (general != nullptr) return find_in_walk(launch);
    end = launch.end - first < launch.width ? launch.end : first + launch.width;
    if (++own_y == launch.height) {
      own_y = 0;
      ++own_z;
    }
  }

  /// Finds the row of `first`.
  POLY_INLINE void find_in_walk(const Launch& launch) {
    const Walk& walk = *launch.walk;
    divide(walk, quotients[0] = first);
    first_cell = weigh(walk.cell_weights);
    cell_step = walk.cell_weights[0];
    const usize row_end = (quotients[1] + 1) * walk.width;
    end = row_end < launch.end ? row_end : launch.end;
  }

 private:
  // These have no loops, so that the quotients stay in registers, and the later terms are summed once for a row.
  template <u32 kAxis = 1>
  POLY_INLINE void divide(const Walk& walk, usize before) {
    if constexpr (kAxis < kMaxAxes) {
      if (kAxis < walk.rank) divide<kAxis + 1>(walk, quotients[kAxis] = walk.quotient(kAxis, before));
    }
  }

  template <u32 kAxis = 0>
  POLY_INLINE u64 weigh(const u64* weights) const {
    if constexpr (kAxis == kMaxAxes) {
      return 0;
    } else {
      return quotients[kAxis] * weights[kAxis] + weigh<kAxis + 1>(weights);
    }
  }
};

/// Where nothing asks for a cell's coordinates, all the cells of a compact launch pass as one row.
template <Layout kLayout, bool kTakesSpace>
POLY_INLINE CellRow first_row(const Launch& launch) {
  if (kLayout == Layout::General) {
    CellRow row{launch.first, launch.end, 0, 0, 0, &launch};
    row.find_in_walk(launch);
    return row;
  }
  if (!kTakesSpace) return {launch.first, launch.end, launch.first};
  const usize origin = launch.first - launch.x(launch.first);
  const usize end = launch.end - origin < launch.width ? launch.end : origin + launch.width;
  return {launch.first, end, origin, launch.y(launch.first), launch.z(launch.first)};
}

}  // namespace poly::device
