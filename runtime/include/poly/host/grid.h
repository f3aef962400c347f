// A view as the argument for a grid.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "poly/device/grid.h"
#include "poly/host/arrangement.h"
#include "poly/host/bound_memory.h"
#include "poly/host/view.h"

namespace poly {
namespace detail {

/// In NumPy's order, where the last axis has the stride `last`.
template <class Stride, class Shape>
std::vector<Stride> packed_strides(const Shape& shape, std::size_t last) {
  std::vector<Stride> strides(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; last *= shape[axis]) strides[axis] = static_cast<Stride>(last);
  return strides;
}

/// What a launch makes of a view that is within its memory.
struct BoundGrid {
  device::GridAxes axes = {};
  std::size_t start = 0;   ///< In bytes, from the start of the memory to the lowest element.
  std::size_t length = 0;  ///< In elements, from that to the highest.
  std::size_t longest_axis = 0;
  bool is_compact = true;  ///< As `device::GridAxes` has it.

  /// Throws `Error` unless it can be a grid for `param`.
  BoundGrid(const Arrangement& view, const Param& param, const BoundMemory& bound) {
    for (std::size_t axis = param.axes; axis < view.axes.size(); ++axis) {
      if (view.axes[axis].extent != 1) bound.refuse("has more axes than its grid's " + std::to_string(param.axes));
    }
    const bool is_empty = view.shape.empty();
    if (view.is_scattered() && !is_empty) {
      bound.refuse("must be contiguous within each element: pass a copy, or take its items as a grid of one more axis");
    }
    length = is_empty ? 0 : 1;
    for (std::size_t axis = 0; axis < param.axes; ++axis) {
      const Dimension along = axis < view.axes.size() ? view.axes[axis] : Dimension{1, 0};
      axes.shape[param.axes - 1 - axis] = along.extent;
      longest_axis = std::max(longest_axis, along.extent);
      if (is_empty || along.extent == 1) continue;
      const std::size_t bytes = magnitude(along.stride) * view.unit;
      if (bytes % param.size != 0) {
        bound.refuse("has a stride of " + std::to_string(bytes) + " bytes, which is no multiple of its elements' " +
                     std::to_string(param.size) + ": pass a copy");
      }
      const std::size_t step = bytes / param.size;
      axes.strides[param.axes - 1 - axis] = static_cast<device::i64>(along.stride < 0 ? 0 - step : step);
      length += step * (along.extent - 1);
      if (along.stride < 0) axes.origin += step * (along.extent - 1);
      is_compact = is_compact && along.stride >= 0 && (axis != 0 || step == 1);
    }
    if (!is_empty) start = view.offset * view.unit - axes.origin * param.size;
  }
};

}  // namespace detail

/// All of a buffer or span, with a shape in NumPy's order: `grid_of(pixels, {height, width})`.
template <class Owner>
View<detail::ElementOf<Owner>> grid_of(Owner&& owner, const std::vector<std::size_t>& shape) {
  const auto elements = owner.span();
  const auto view =
      View<detail::ElementOf<Owner>>::strided(elements, shape, detail::packed_strides<std::ptrdiff_t>(shape, 1));
  if (view.shape().size() != elements.size()) {
    throw Error("a grid of " + std::to_string(view.shape().size()) + " elements can't be made of " +
                std::to_string(elements.size()));
  }
  return view;
}

}  // namespace poly
