// An array seen as Poly elements, and as the runtime's `Argument`. What is wrong is thrown as a `Refusal`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "driver/python/native/array.h"
#include "poly/host/argument.h"

namespace polyc::python {

using Shape = std::span<const std::int64_t>;

/// As Python prints it: `(3,)`.
std::string shape_text(Shape shape);
/// The last axis is x. Those before the last two are all z.
poly::Space space_of(Shape shape);

class Elements {
 public:
  /// One element takes `size` bytes, in the last axes of `array`, which must have the shape `inner`.
  Elements(const Array& array, Shape inner, std::size_t size);

  Shape shape() const { return array_->shape().first(rank_); }
  bool is_contiguous() const;

  /// All of them, in order.
  poly::Argument as_run() const;
  /// One for each cell.
  poly::Argument as_view() const;

 private:
  bool is_packed(std::size_t first_axis, std::size_t end_axis, std::int64_t stride) const;
  poly::detail::Memory memory(char* start, std::size_t length) const;

  const Array* array_;
  std::size_t rank_ = 0;
  std::int64_t size_;
  std::size_t count_ = 0;
};

}  // namespace polyc::python
