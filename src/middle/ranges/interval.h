// Intervals of mathematical integers.
#pragma once

#include <algorithm>

#include "base/model/type.h"

namespace polyc::middle::ranges {

using Wide = __int128;

/// Arithmetic saturates here. As a `high`, or negated as a `low`, it stands for no bound at all.
inline constexpr Wide kUnbounded = Wide{1} << 120U;

constexpr Wide power_of_two(unsigned exponent) { return Wide{1} << exponent; }
constexpr Wide magnitude(Wide number) { return number < 0 ? -number : number; }
/// For a positive `divisor`.
constexpr Wide floor_div(Wide dividend, Wide divisor) { return dividend / divisor - (dividend % divisor < 0 ? 1 : 0); }
/// How many bits a number that isn't negative needs.
unsigned bit_count(Wide number);

/// Both ends are included.
struct Interval {
  Wide low = -kUnbounded;
  Wide high = kUnbounded;

  bool is_empty() const { return low > high; }
  bool is_point() const { return low == high && magnitude(low) < kUnbounded; }
  bool holds(Interval other) const { return low <= other.low && other.high <= high; }
  bool operator==(const Interval&) const = default;
};

inline Interval point(Wide number) { return {number, number}; }
inline Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
inline Interval overlap(Interval a, Interval b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }
Interval operator+(Interval a, Interval b);
Interval operator*(Interval a, Interval b);

/// Whether the analysis takes the values of `type` for numbers: integers, `bool` and variants.
inline bool is_countable(Type type) {
  return type->is_integer() || type->is(TypeKind::Bool) || type->is(TypeKind::Variant);
}
Interval values_of(Type countable);
/// The number that the bits of an integer or `bool` stand for.
Wide number_from(std::uint64_t bits, Type type);

}  // namespace polyc::middle::ranges
