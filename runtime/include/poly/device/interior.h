// The cells of a stencil that reach past no edge, and so may run its copy without checks.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {

/// A box in the space. Its axes are x, y and z.
struct Interior {
  /// With a longer extent there is no interior. So a coordinate and its neighbours' fit in an `i32`.
  static constexpr u32 kLongest = u32{1} << 30;

  u32 from[3];
  u32 to[3] = {kLongest, kLongest, kLongest};

  /// Keeps the cells with `coordinate + margin < extent`.
  template <class Index>
  POLY_INLINE void keep_below(u32 axis, u32 margin, Index extent) {
    const u32 end = fits(margin, extent) ? static_cast<u32>(extent) - margin : 0;
    if (end < to[axis]) to[axis] = end;
  }

  /// Keeps none unless `index < extent`.
  template <class Index>
  POLY_INLINE void require(u32 index, Index extent) {
    if (!fits(index, extent)) to[1] = 0;
  }

  POLY_INLINE bool has(usize x, usize y, usize z) const { return spans(0, x) && spans(1, y) && spans(2, z); }

  struct Stretch {
    usize first;
    usize end;
  };

  /// The cells of a `CellRow` that are inside. If there are none, they start at its end. So it is in a general launch,
  /// whose rows may lie along any axis.
  template <class Row>
  POLY_INLINE Stretch of(const Row& row) const {
    const usize first = row.first > row.origin + from[0] ? row.first : row.origin + from[0];
    const usize end = row.end < row.origin + to[0] ? row.end : row.origin + to[0];
    const bool has_some = row.general == nullptr && first < end && spans(1, row.own_y) && spans(2, row.own_z);
    return has_some ? Stretch{first, end} : Stretch{row.end, row.end};
  }

 private:
  POLY_INLINE bool spans(u32 axis, usize coordinate) const { return coordinate >= from[axis] && coordinate < to[axis]; }

  template <class Index>
  POLY_INLINE static bool fits(u32 index, Index extent) {
    return index < extent && extent <= kLongest;
  }
};

}  // namespace poly::device
