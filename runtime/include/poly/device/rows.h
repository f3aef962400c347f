// How a CPU thread walks its cells: a row at a time, so that no cell divides to find its place, and the loop over a row
// can be vectorised.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {

/// What the entry of a kernel returns, to say that all its calls may be inlined. entry/cpu.h then does that.
struct SmallKernel {};

/// The cells from `first` up to `end`, which differ only in x. It answers for them as `Launch` does for any cell.
struct CellRow {
  usize first;
  usize end;
  usize origin;  ///< The cell whose x is zero.
  usize own_y = 0;
  usize own_z = 0;

  POLY_INLINE usize x(usize cell) const { return cell - origin; }
  POLY_INLINE usize y(usize /*cell*/) const { return own_y; }
  POLY_INLINE usize z(usize /*cell*/) const { return own_z; }

  template <Layout kLayout, class T>
  POLY_INLINE T* element(T* data, Strides strides, usize cell) const {
    if (kLayout == Layout::Compact) return data + cell;
    return data + (static_cast<i64>(x(cell)) * strides.x + static_cast<i64>(own_y) * strides.y +
                   static_cast<i64>(own_z) * strides.z);
  }

  POLY_INLINE bool has_cells() const { return first < end; }

  POLY_INLINE void advance(const Launch& launch) {
    first = origin = end;
    end = launch.end - first < launch.width ? launch.end : first + launch.width;
    if (++own_y == launch.height) {
      own_y = 0;
      ++own_z;
    }
  }
};

/// Where nothing asks for a cell's coordinates, all cells pass as one row.
template <Layout kLayout, bool kTakesSpace>
POLY_INLINE CellRow first_row(const Launch& launch) {
  if (kLayout == Layout::Compact && !kTakesSpace) return {launch.first, launch.end, launch.first};
  const usize origin = launch.first - launch.x(launch.first);
  const usize end = launch.end - origin < launch.width ? launch.end : origin + launch.width;
  return {launch.first, end, origin, launch.y(launch.first), launch.z(launch.first)};
}

}  // namespace poly::device
