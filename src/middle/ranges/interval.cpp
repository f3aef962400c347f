#include "middle/ranges/interval.h"

#include <initializer_list>

#include "base/model/value.h"

namespace polyc::middle::ranges {
namespace {

Wide saturated(Wide number) { return std::clamp(number, -kUnbounded, kUnbounded); }

Wide saturated_product(Wide a, Wide b) {
  if (bit_count(magnitude(a)) + bit_count(magnitude(b)) <= 126) return saturated(a * b);
  return (a < 0) == (b < 0) ? kUnbounded : -kUnbounded;
}

}  // namespace

unsigned bit_count(Wide number) {
  const auto upper = static_cast<std::uint64_t>(number >> 64U);
  const auto lower = static_cast<std::uint64_t>(number);
  if (upper != 0) return 128 - static_cast<unsigned>(__builtin_clzll(upper));
  return lower == 0 ? 0 : 64 - static_cast<unsigned>(__builtin_clzll(lower));
}

Interval operator+(Interval a, Interval b) {
  return {a.low == -kUnbounded || b.low == -kUnbounded ? -kUnbounded : saturated(a.low + b.low),
          a.high == kUnbounded || b.high == kUnbounded ? kUnbounded : saturated(a.high + b.high)};
}

Interval operator*(Interval a, Interval b) {
  const auto [low, high] = std::minmax({saturated_product(a.low, b.low), saturated_product(a.low, b.high),
                                        saturated_product(a.high, b.low), saturated_product(a.high, b.high)});
  return {low, high};
}

Interval values_of(Type countable) {
  if (countable->is(TypeKind::Bool)) return {0, 1};
  if (countable->is(TypeKind::Variant)) return {0, power_of_two(32) - 1};
  const unsigned bits = countable->bits();
  if (countable->is_unsigned()) return {0, power_of_two(bits) - 1};
  return {-power_of_two(bits - 1), power_of_two(bits - 1) - 1};
}

Wide number_from(std::uint64_t bits, Type type) { return type->is_signed() ? Wide{extend(bits, type)} : Wide{bits}; }

}  // namespace polyc::middle::ranges
