#include "driver/bind/array.h"

#include <algorithm>

#include "poly/host/error.h"

namespace polyc::bind {

std::uint64_t count_of(Shape shape) {
  if (std::ranges::count(shape, 0U) != 0) return 0;
  std::uint64_t count = 1;
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) {
      throw poly::Error("the size of the shape " + npy::to_string(shape) + " overflows");
    }
  }
  return count;
}

poly::Space space_of(Shape shape) {
  const std::size_t rank = shape.size();
  return {rank > 0 ? shape[rank - 1] : 1, rank > 1 ? shape[rank - 2] : 1,
          rank > 2 ? count_of(shape.first(rank - 2)) : 1};
}

}  // namespace polyc::bind
