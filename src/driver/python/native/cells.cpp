#include "driver/python/native/cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "driver/python/native/errors.h"

namespace polyc::python {
namespace {

std::size_t count_of(Shape shape) {
  if (std::ranges::count(shape, 0) != 0) return 0;
  std::size_t count = 1;
  for (const std::int64_t extent : shape) {
    if (!poly::detail::product_fits(count, extent)) throw Refusal{"has the impossible shape " + shape_text(shape)};
    count *= extent;
  }
  return count;
}

}  // namespace

std::string shape_text(Shape shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

poly::Space space_of(Shape shape) {
  const std::size_t rank = shape.size();
  return {rank > 0 ? static_cast<std::size_t>(shape[rank - 1]) : 1,
          rank > 1 ? static_cast<std::size_t>(shape[rank - 2]) : 1, rank > 2 ? count_of(shape.first(rank - 2)) : 1};
}

Elements::Elements(const Array& array, Shape inner, std::size_t size)
    : array_(&array), size_(static_cast<std::int64_t>(size)) {
  if (array.rank < inner.size() || !std::ranges::equal(array.shape().last(inner.size()), inner)) {
    throw Refusal{fmt::format("has the shape {}, which must end with {}, the shape of one element",
                              shape_text(array.shape()), shape_text(inner))};
  }
  rank_ = array.rank - inner.size();
  count_ = count_of(shape());
  if (inner.empty() || count_ == 0) return;
  if (!is_packed(rank_, array.rank, size_ / static_cast<std::int64_t>(count_of(inner)))) {
    throw Refusal{fmt::format("must be contiguous within each element, whose shape is {}", shape_text(inner))};
  }
}

bool Elements::is_packed(std::size_t first_axis, std::size_t end_axis, std::int64_t stride) const {
  for (std::size_t axis = end_axis; axis-- > first_axis;) {
    if (array_->extents[axis] != 1 && array_->strides[axis] != stride) return false;
    if (__builtin_mul_overflow(stride, array_->extents[axis], &stride)) return false;
  }
  return true;
}

bool Elements::is_contiguous() const { return count_ == 0 || is_packed(0, rank_, size_); }

poly::detail::Memory Elements::memory(char* start, std::size_t length) const {
  return {&device_at(array_->device).backend(), start, length, array_->allocation};
}

poly::Argument Elements::as_run() const {
  if (!is_contiguous()) {
    throw Refusal{"is not contiguous in C's order, and only a per-cell parameter can be strided: pass a copy"};
  }
  return poly::Argument(memory(array_->data, count_));
}

poly::Argument Elements::as_view() const {
  poly::detail::Arrangement view{space_of(shape()), {}, 0};
  if (count_ == 0) return poly::Argument(memory(array_->data, 0), view);

  std::size_t after = 0;
  // From the last axis to the first. Of those that make z, the last that has steps gives its stride.
  for (std::size_t axis = rank_; axis-- > 0;) {
    if (array_->extents[axis] == 1) continue;
    const std::int64_t bytes = array_->strides[axis];
    if (bytes % size_ != 0) {
      throw Refusal{fmt::format("has a stride of {} bytes, which is no multiple of its elements' {}", bytes, size_)};
    }
    const std::size_t along = std::min<std::size_t>(rank_ - 1 - axis, 2);
    const std::size_t step = poly::detail::magnitude(bytes / size_);
    const std::size_t steps = view.shape.extents()[along] - 1;
    if (!poly::detail::product_fits(steps, step)) throw Refusal{"has strides that overflow"};
    view.strides[along] = bytes / size_;
    (bytes < 0 ? view.offset : after) += steps * step;
    if (along < 2) continue;
    if (!is_packed(0, axis + 1, bytes))
      throw Refusal{"has more than three axes, and the first ones don't run together"};
    break;
  }
  return poly::Argument(memory(array_->data - view.offset * size_, view.offset + after + 1), view);
}

}  // namespace polyc::python
