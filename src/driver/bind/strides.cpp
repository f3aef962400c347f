#include "driver/bind/strides.h"

#include <fmt/format.h>

#include <algorithm>

namespace polyc::bind {
namespace {

using poly::detail::Arrangement;

/// Whether all its axes lie end to end.
bool is_packed(const Array& array) {
  auto stride = static_cast<std::int64_t>(array.dtype->size);
  for (std::size_t axis = array.shape.size(); axis-- > 0;) {
    if (array.shape[axis] != 1 && array.strides[axis] != stride) return false;
    if (__builtin_mul_overflow(stride, array.shape[axis], &stride)) return false;
  }
  return true;
}

/// Of what an array, or an array of arrays, is made.
std::uint64_t item_size(const jit::DataType& type) {
  return type.kind == jit::DataType::Kind::Array ? item_size(type.element()) : type.size;
}

Arrangement one_element(const jit::Parameter& param, const Array& array, Shape shape) {
  Arrangement view{.part_size = array.dtype->size, .shape = space_of(shape), .fits_any_shape = true};
  for (std::size_t axis = array.shape.size(); axis-- > shape.size();) {
    if (!view.widen_elements({array.shape[axis], array.strides[axis]})) {
      throw Refusal{"has more than two strided axes within each element: pass a copy"};
    }
  }
  if (view.is_scattered() && view.part_size < item_size(param.type)) {
    throw Refusal{"must be contiguous along its last axis, which holds the bytes of one value"};
  }
  return view;
}

}  // namespace

poly::Argument to_view(const jit::Parameter& param, const Array& array, Shape shape, poly::detail::Memory first) {
  Arrangement view = one_element(param, array, shape);
  const bool merges = shape.size() > poly::device::kMaxAxes;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const poly::detail::Dimension slower = {shape[axis], array.strides[axis]};
    if (merges ? view.axes.merge_back(slower) : view.axes.push_back(slower)) continue;
    throw Refusal{fmt::format("has more than {} axes that don't run together: pass a copy", poly::device::kMaxAxes)};
  }
  std::size_t after = 0;
  if (!view.shape.empty() &&
      (!view.find_reach(view.offset, after) || __builtin_add_overflow(view.offset, after, &after))) {
    throw Refusal{"has strides that overflow"};
  }
  first.data = static_cast<char*>(first.data) - view.offset;
  first.length = after;
  return {first, view};
}

poly::Argument to_argument(const jit::Parameter& param, const Array& array, Shape shape, poly::detail::Memory first) {
  if (param.axes != 0) return to_view(param, array, shape, first);
  first.length = count_of(shape);
  if (first.length == 0 || is_packed(array)) return poly::Argument(first);
  if (param.is_per_cell()) return to_view(param, array, shape, first);
  throw Refusal{"is not contiguous in C's order, and only a per-cell parameter or a grid can be strided: pass a copy"};
}

}  // namespace polyc::bind
