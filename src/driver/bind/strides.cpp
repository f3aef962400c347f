#include "driver/bind/strides.h"

#include <fmt/format.h>

#include <algorithm>

namespace polyc::bind {
namespace {

/// Whether those axes lie end to end, when the last of them has `stride`.
bool is_packed(const Array& array, std::size_t first_axis, std::size_t end_axis, std::int64_t stride) {
  for (std::size_t axis = end_axis; axis-- > first_axis;) {
    if (array.shape[axis] != 1 && array.strides[axis] != stride) return false;
    if (__builtin_mul_overflow(stride, array.shape[axis], &stride)) return false;
  }
  return true;
}

poly::Argument to_view(const Array& array, Shape shape, std::int64_t size, poly::detail::Memory memory) {
  poly::detail::Arrangement view{space_of(shape), {}, 0};
  std::size_t after = 0;
  // From the last axis to the first. Of those that make z, the last that has steps gives its stride.
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    const std::int64_t bytes = array.strides[axis];
    if (bytes % size != 0) {
      throw Refusal{fmt::format("has a stride of {} bytes, which is no multiple of its elements' {}", bytes, size)};
    }
    const std::size_t along = std::min<std::size_t>(shape.size() - 1 - axis, 2);
    const std::size_t step = poly::detail::magnitude(bytes / size);
    const std::size_t steps = view.shape.extents()[along] - 1;
    if (!poly::detail::product_fits(steps, step)) throw Refusal{"has strides that overflow"};
    view.strides[along] = bytes / size;
    (bytes < 0 ? view.offset : after) += steps * step;
    if (along < 2) continue;
    if (is_packed(array, 0, axis + 1, bytes)) break;
    throw Refusal{"has more than three axes, and the first ones don't run together"};
  }
  memory.data = static_cast<char*>(memory.data) - view.offset * size;
  memory.length = view.offset + after + 1;
  return poly::Argument(memory, view);
}

}  // namespace

poly::Argument to_argument(const jit::Parameter& param, const Array& array, Shape shape, poly::detail::Memory first) {
  first.length = count_of(shape);
  if (first.length == 0) return poly::Argument(first);
  if (!is_packed(array, shape.size(), array.shape.size(), static_cast<std::int64_t>(array.dtype->size))) {
    throw Refusal{"must be contiguous within each element, whose shape is " +
                  npy::to_string(array.shape.subspan(shape.size()))};
  }
  const auto size = std::max<std::int64_t>(static_cast<std::int64_t>(param.type.size), 1);
  if (is_packed(array, 0, shape.size(), size)) return poly::Argument(first);
  if (param.is_per_cell()) return to_view(array, shape, size, first);
  throw Refusal{"is not contiguous in C's order, and only a per-cell parameter can be strided: pass a copy"};
}

}  // namespace polyc::bind
