#include "driver/bind/integers.h"

#include <fmt/format.h>

#include <utility>

namespace polyc::bind {

poly::detail::IntegerMemory to_integers(const Array& array, IntegerUse use, poly::detail::Memory first) {
  const npy::Dtype& dtype = *array.dtype;
  const bool may_be_narrow = use != IntegerUse::Count;
  if ((dtype.kind != 'i' && dtype.kind != 'u') || (dtype.size != 8 && (dtype.size != 4 || !may_be_narrow))) {
    throw Refusal{fmt::format("has the dtype {}, but must hold integers of {}64 bits", to_string(dtype),
                              may_be_narrow ? "32 or " : ""),
                  true};
  }
  first.length = count_of(array.shape);
  const bool is_offsets = use == IntegerUse::Offsets;
  if (is_offsets ? array.shape.size() != 1 || first.length == 0 : first.length != 1) {
    throw Refusal{fmt::format("has the shape {}, but must {}", npy::to_string(array.shape),
                              is_offsets ? "have one axis, one longer than there are rows" : "be one integer")};
  }
  if (first.length > 1 && !array.is_copied && std::cmp_not_equal(array.strides[0], dtype.size)) {
    throw Refusal{"is not contiguous: pass a copy"};
  }
  return {first, static_cast<unsigned char>(dtype.size), dtype.kind == 'i'};
}

}  // namespace polyc::bind
