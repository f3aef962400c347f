#pragma once

#include "poly/device/strides.h"

namespace poly::detail {

/// With `2^shift >= divisor`, the multiplier `2^(63 + shift) / divisor`, rounded up, is off by too little to change
/// the quotient of a number below 2^63. The same holds with 31 for 63.
inline device::Divisor make_divisor(device::u64 divisor) {
  if (divisor <= 1) return {device::u64{1} << 63, 0, device::u32{1} << 31};
  const auto shift = static_cast<device::u32>(64 - __builtin_clzll(divisor - 1));
  const auto rounded_down = static_cast<device::u64>(((__uint128_t{1} << (63 + shift)) - 1) / divisor);
  return {rounded_down + 1, shift, static_cast<device::u32>((rounded_down >> 32) + 1)};
}

}  // namespace poly::detail
