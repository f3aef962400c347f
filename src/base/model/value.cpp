#include "base/model/value.h"

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "poly/host/float_format.h"

namespace polyc {
namespace {

using poly::detail::convert_float;
using poly::detail::kF64;

/// Of `f16` or `bf16`, which C++ lacks.
poly::detail::FloatFormat half_format(Type type) {
  return type->is(TypeKind::F16) ? poly::detail::kF16 : poly::detail::kBf16;
}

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
  return std::bit_cast<double>(convert_float(bits, half_format(type), kF64));
}

std::uint64_t float_to_bits(double value, Type type) {
  if (type->is(TypeKind::F64)) return std::bit_cast<std::uint64_t>(value);
  if (type->is(TypeKind::F32)) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return convert_float(std::bit_cast<std::uint64_t>(value), kF64, half_format(type));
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
