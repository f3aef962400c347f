// The host's types for the Poly values that C++ has none for.
#pragma once

#include <cstdint>

#include "poly/device/types.h"
#include "poly/host/float_format.h"

namespace poly {

/// A 16-bit float, for storage. Compute with the `float` that it converts to.
template <int kExponentBits>
class Half {
 public:
  constexpr Half() = default;
  /// Rounds to nearest, with ties to even.
  explicit Half(double value)
      : bits_(static_cast<std::uint16_t>(
            detail::convert_float(detail::bit_cast<std::uint64_t>(value), detail::kF64, kFormat))) {}

  POLY_HOST_DEVICE static constexpr Half from_bits(std::uint16_t bits) {
    Half half;
    half.bits_ = bits;
    return half;
  }

  POLY_HOST_DEVICE constexpr std::uint16_t to_bits() const { return bits_; }
  operator float() const {
    return detail::bit_cast<float>(static_cast<std::uint32_t>(detail::convert_float(bits_, kFormat, detail::kF32)));
  }

 private:
  static constexpr detail::FloatFormat kFormat{kExponentBits, 15 - kExponentBits};

  std::uint16_t bits_ = 0;
};

using f16 = Half<5>;
using bf16 = Half<8>;

/// `()`, or an array of no size.
struct Unit {
  friend constexpr bool operator==(Unit /*a*/, Unit /*b*/) { return true; }
  friend constexpr bool operator!=(Unit /*a*/, Unit /*b*/) { return false; }
};

}  // namespace poly
