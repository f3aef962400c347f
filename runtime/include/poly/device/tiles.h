// How a GPU walks a stencil. A block takes a box of cells, and each thread a column of it. The code of a column's cells
// stands in one piece, so that they share what they load.
#pragma once

#include "poly/device/interior.h"
#include "poly/device/launch.h"
#include "poly/device/types.h"
#include "poly/device/warp.h"

#ifndef __CUDACC__
#include "poly/entry/test_tiles.h"
#endif

namespace poly::device {

/// Answers for one cell as `Launch` does for any.
template <class Index>
struct Coordinates {
  Index own_x;
  Index own_y;
  Index own_z;

  POLY_INLINE Index x(Index /*cell*/) const { return own_x; }
  POLY_INLINE Index y(Index /*cell*/) const { return own_y; }
  POLY_INLINE Index z(Index /*cell*/) const { return own_z; }
};

namespace tiles {

/// A box along one axis, and the part of that in which columns run.
struct Side {
  u32 first;
  u32 length;
  u32 inner_first;
  u32 inner_length;

  POLY_INLINE bool has_inside(u32 coordinate) const { return coordinate - inner_first < inner_length; }
  POLY_INLINE u32 outer_length() const { return length - inner_length; }
  POLY_INLINE u32 outer(u32 number) const {
    return first + number < inner_first ? first + number : first + number + inner_length;
  }
};

/// The inner length is a multiple of `kStep`. A tiled space has no extent past `Interior::kLongest`.
template <u32 kStep>
POLY_INLINE Side side_of(u32 box, u32 shift, usize extent, const Interior& interior, u32 axis) {
  const auto lesser = [](u32 a, u32 b) { return a < b ? a : b; };
  const u32 first = box << shift;
  const u32 end = lesser((box + 1) << shift, static_cast<u32>(extent));
  const u32 inner_end = lesser(end, interior.to[axis]);
  const u32 inner_first = first > interior.from[axis] ? first : interior.from[axis];
  return {first, end - first, inner_first, (inner_end - lesser(inner_first, inner_end)) / kStep * kStep};
}

/// The cells around a box's inner box, in so many planes: whole rows, and then the ends of rows.
template <u32 kPlanes>
struct Outside {
  Side x;
  Side y;

  POLY_INLINE u32 in_rows() const { return kPlanes * y.outer_length() * x.length; }
  POLY_INLINE u32 count() const { return in_rows() + kPlanes * y.inner_length * x.outer_length(); }

  /// Its z counts from the box's first plane.
  POLY_INLINE Coordinates<u32> operator[](u32 at) const {
    const bool is_at_end = at >= in_rows();
    const u32 number = is_at_end ? at - in_rows() : at;
    const u32 wide = is_at_end ? x.outer_length() : x.length;
    const u32 row = number / wide / kPlanes;
    return {is_at_end ? x.outer(number % wide) : x.first + number % wide,
            is_at_end ? y.inner_first + row : y.outer(row), number / wide % kPlanes};
  }
};

}  // namespace tiles

/// Calls `inside(cell, coordinates)` for cells of the `interior`, and `run(cell)` for the others. `kBlock` and `kCells`
/// are powers of two.
template <Layout kLayout, u32 kBlock, u32 kCells, bool kAlongZ, class Inside, class Run>
POLY_INLINE void run_tiled(const Launch& launch, const Interior& interior, Inside inside, Run run) {
  using Index = IndexOf<kLayout>;
  constexpr u32 kPlanes = kAlongZ ? kCells : 1;
  const Tiling& tiling = launch.tiling;
  const auto end = static_cast<Index>(launch.end);
  const auto width = static_cast<Index>(launch.width);
  const auto height = static_cast<Index>(launch.height);
  const auto cell_at = [&](u32 x, u32 y, u32 z) { return (z * height + y) * width + x; };
  if (tiling.across == 0) {
    const Index first = static_cast<Index>(kLayout == Layout::General ? launch.first : 0);
    if (const Index cell = first + Index{warp::block()} * kBlock + warp::thread(); cell < end) run(cell);
    return;
  }

  const u32 line = tiling.by_across.divide(warp::block());
  const u32 slab = tiling.by_down.divide(line);
  const auto xs = tiles::side_of<1>(warp::block() - line * tiling.across, tiling.x_shift, width, interior, 0);
  const auto ys = tiles::side_of<kCells / kPlanes>(line - slab * tiling.down, tiling.y_shift, height, interior, 1);
  const u32 z = slab * kPlanes;
  const u32 x_mask = (u32{1} << tiling.x_shift) - 1;
  // A limit may end the launch in this box.
  const bool has_columns = z >= interior.from[2] && z + kPlanes <= interior.to[2] &&
                           z + kPlanes <= static_cast<u32>(launch.depth) &&
                           cell_at(xs.first + xs.length, ys.first + ys.length - 1, z + kPlanes - 1) <= end;
  const u32 x = xs.first + (warp::thread() & x_mask);
  const u32 y = ys.inner_first + (warp::thread() >> tiling.x_shift) * (kCells / kPlanes);
  if (has_columns && xs.has_inside(x) && ys.has_inside(y)) {
    POLY_UNROLL
    for (u32 i = 0; i < kCells; ++i) {
      inside(cell_at(x, y, z) + i * (kAlongZ ? width * height : width),
             Coordinates<Index>{x, kAlongZ ? y : y + i, kAlongZ ? z + i : z});
    }
  }

  // All the threads share the rest, or else the one lane of a warp that is at an edge would hold up the others.
  const tiles::Outside<kPlanes> outside = {xs, ys};
  POLY_NO_UNROLL
  for (u32 at = warp::thread(); at < (has_columns ? outside.count() : kBlock * kCells); at += kBlock) {
    constexpr u32 kInPlane = kBlock * kCells / kPlanes;
    const auto [own_x, own_y, plane] =
        has_columns
            ? outside[at]
            : Coordinates<u32>{xs.first + (at & x_mask), ys.first + (at % kInPlane >> tiling.x_shift), at / kInPlane};
    const bool is_in_space = own_x < width && own_y < height && z + plane < static_cast<u32>(launch.depth);
    if (const Index cell = cell_at(own_x, own_y, z + plane); is_in_space && cell < end) run(cell);
  }
}

}  // namespace poly::device
