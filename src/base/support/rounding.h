#pragma once

#include <concepts>
#include <type_traits>

namespace polyc {

/// The least multiple of `unit` that is at least `size`, for sizes that are far from overflow.
template <std::unsigned_integral Size>
constexpr Size round_up(Size size, std::type_identity_t<Size> unit) {
  return (size + unit - 1) / unit * unit;
}

}  // namespace polyc
