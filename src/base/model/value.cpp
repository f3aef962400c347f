#include "base/model/value.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

namespace polyc {
namespace {

/// `f16` or `bf16`, which C++ lacks.
struct HalfFormat {
  static constexpr std::uint64_t kSign = 0x8000;

  explicit HalfFormat(Type type)
      : fraction_bits(type->is(TypeKind::F16) ? 10 : 7), min_exponent(type->is(TypeKind::F16) ? -14 : -126) {}

  std::uint64_t hidden_bit() const { return std::uint64_t{1} << fraction_bits; }
  std::uint64_t infinity() const { return kSign - hidden_bit(); }

  double decode(std::uint64_t bits) const {
    const std::uint64_t magnitude = bits & (kSign - 1);
    const std::uint64_t fraction = bits & (hidden_bit() - 1);
    const auto biased = static_cast<int>(magnitude >> fraction_bits);
    double value = fraction == 0 ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
    if (magnitude < infinity()) {
      const std::uint64_t significand = biased == 0 ? fraction : fraction | hidden_bit();
      value = std::ldexp(static_cast<double>(significand), min_exponent + std::max(biased - 1, 0) - fraction_bits);
    }
    return (bits & kSign) != 0 ? -value : value;
  }

  std::uint64_t encode(double value) const {
    const std::uint64_t sign = std::signbit(value) ? kSign : 0;
    if (std::isnan(value)) return sign | infinity() | hidden_bit() / 2;
    if (std::isinf(value)) return sign | infinity();
    const int exponent = std::max(std::ilogb(value), min_exponent);
    const double significand = std::nearbyint(std::ldexp(std::fabs(value), fraction_bits - exponent));
    // The hidden bit, and any carry from rounding, add themselves to the exponent.
    const std::uint64_t magnitude = (static_cast<std::uint64_t>(exponent - min_exponent) << fraction_bits) +
                                    static_cast<std::uint64_t>(significand);
    return sign | std::min(magnitude, infinity());
  }

  int fraction_bits;
  int min_exponent;
};

double parse_rounding(const std::string& digits, int direction) {
  const int outer = std::fegetround();
  std::fesetround(direction);
  const double value = std::strtod(digits.c_str(), nullptr);
  std::fesetround(outer);
  return value;
}

/// An inexact result gets an odd last bit. Rounding that to a narrower type is the same as rounding only once.
double parse_rounding_to_odd(const std::string& digits) {
  const double below = parse_rounding(digits, FE_DOWNWARD);
  return std::bit_cast<std::uint64_t>(below) % 2 == 1 ? below : parse_rounding(digits, FE_UPWARD);
}

}  // namespace

std::uint64_t truncate(std::uint64_t bits, Type type) { return bits & (~std::uint64_t{0} >> (64 - type->bits())); }

std::int64_t extend(std::uint64_t bits, Type type) {
  if (!type->is_signed()) return static_cast<std::int64_t>(truncate(bits, type));
  const unsigned spare = 64 - type->bits();
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

std::uint64_t min_bits(Type integer) { return integer->is_signed() ? std::uint64_t{1} << (integer->bits() - 1) : 0; }

std::uint64_t max_bits(Type integer) { return truncate(min_bits(integer) - 1, integer); }

double float_from_bits(std::uint64_t bits, Type type) {
  if (type->is(TypeKind::F64)) return std::bit_cast<double>(bits);
  if (type->is(TypeKind::F32)) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return HalfFormat(type).decode(bits);
}

std::uint64_t float_to_bits(double value, Type type) {
  if (type->is(TypeKind::F64)) return std::bit_cast<std::uint64_t>(value);
  if (type->is(TypeKind::F32)) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return HalfFormat(type).encode(value);
}

std::optional<std::uint64_t> parse_float(std::string_view digits, Type type) {
  std::string plain(digits);
  std::erase(plain, '_');
  const double value = type->is(TypeKind::F64) ? parse_rounding(plain, FE_TONEAREST) : parse_rounding_to_odd(plain);
  const std::uint64_t bits = float_to_bits(value, type);
  if (std::isinf(float_from_bits(bits, type))) return std::nullopt;
  return bits;
}

}  // namespace polyc
