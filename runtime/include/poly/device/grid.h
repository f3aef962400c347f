// What an entry is told about a grid, and how it makes the fields of Poly's `Grid` from that.
#pragma once

#include "poly/device/launch.h"
#include "poly/device/types.h"

namespace poly::device {

/// In NumPy's order, and in elements. A compact launch has no negative stride, and a last one of 1.
struct GridAxes {
  static constexpr usize kMost = 4;

  usize origin;
  usize shape[kMost];
  i64 strides[kMost];
};

template <Layout kLayout>
POLY_INLINE usize origin_of(const GridAxes& axes) {
  return kLayout == Layout::General ? axes.origin : 0;
}

template <Layout kLayout, usize N>
POLY_INLINE Array<usize, N> shape_of(const GridAxes& axes) {
  Array<usize, N> shape;
  POLY_UNROLL
  for (usize axis = 0; axis < N; ++axis) shape[axis] = static_cast<IndexOf<kLayout>>(axes.shape[axis]);
  return shape;
}

template <Layout kLayout, usize N>
POLY_INLINE Array<usize, N> strides_of(const GridAxes& axes) {
  Array<usize, N> strides;
  POLY_UNROLL
  for (usize axis = 0; axis < N; ++axis) strides[axis] = static_cast<IndexOf<kLayout>>(axes.strides[axis]);
  if (kLayout != Layout::General) strides[N - 1] = 1;
  return strides;
}

}  // namespace poly::device
