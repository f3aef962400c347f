#include "base/ir/arithmetic.h"

#include <bit>
#include <cmath>
#include <limits>

#include "base/model/value.h"
#include "base/support/internal_error.h"

namespace polyc::ir {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

constexpr unsigned kWordBits = 64;

Wide widen(std::uint64_t bits, Type type) { return type->is_signed() ? Wide{extend(bits, type)} : Wide{bits}; }

/// The low 128 bits of the product, which are all of it.
UnsignedWide product(Wide left, Wide right) {
  return static_cast<UnsignedWide>(left) * static_cast<UnsignedWide>(right);
}

std::uint64_t sign_bit(Type type) { return std::uint64_t{1} << (type->bits() - 1); }

/// A NaN that an operation makes is always the positive one, whichever the compiler's own machine would make.
std::uint64_t rounded(double value, Type type) {
  return float_to_bits(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value, type);
}

template <typename Number>
bool compare(Op op, Number left, Number right) {
  switch (op) {
    case Op::Eq: return left == right;
    case Op::Ne: return left != right;
    case Op::Lt: return left < right;
    case Op::Le: return left <= right;
    case Op::Gt: return left > right;
    case Op::Ge: return left >= right;
    default: internal_error("not an operator on two scalars");
  }
}

/// A `double` has over twice the digits of the narrower floats, so rounding to it first changes none of these results.
std::uint64_t float_binary(Op op, Type type, double left, double right) {
  switch (op) {
    case Op::Add: return rounded(left + right, type);
    case Op::Sub: return rounded(left - right, type);
    case Op::Mul: return rounded(left * right, type);
    case Op::Div: return rounded(left / right, type);
    case Op::Rem: return rounded(std::fmod(left, right), type);
    default: return compare(op, left, right) ? 1 : 0;
  }
}

std::uint64_t integer_binary(Op op, Type type, std::uint64_t left, std::uint64_t right) {
  const std::uint64_t shift = right & (type->bits() - 1);
  switch (op) {
    case Op::Add: return left + right;
    case Op::Sub: return left - right;
    case Op::Mul: return left * right;
    case Op::Div: return right == 0 ? 0 : static_cast<std::uint64_t>(widen(left, type) / widen(right, type));
    case Op::Rem: return right == 0 ? 0 : static_cast<std::uint64_t>(widen(left, type) % widen(right, type));
    case Op::BitAnd: return left & right;
    case Op::BitOr: return left | right;
    case Op::BitXor: return left ^ right;
    case Op::Shl: return left << shift;
    case Op::Shr: return static_cast<std::uint64_t>(widen(left, type) >> shift);
    default: return compare(op, widen(left, type), widen(right, type)) ? 1 : 0;
  }
}

/// Given the `double` nearest to a number and the rest of that number, the neighbour whose last digit is odd, unless
/// it is exact. Rounding that to a narrower float is the same as rounding the number itself.
double round_to_odd(double nearest, double rest) {
  if (rest == 0 || !std::isfinite(nearest) || (std::bit_cast<std::uint64_t>(nearest) & 1) != 0) return nearest;
  return std::nextafter(nearest, std::copysign(std::numeric_limits<double>::infinity(), rest));
}

std::uint64_t integer_to_float(Wide value, Type to) {
  const auto nearest = static_cast<double>(value);
  if (to->is(TypeKind::F64)) return float_to_bits(nearest, to);
  return float_to_bits(round_to_odd(nearest, static_cast<double>(value - static_cast<Wide>(nearest))), to);
}

std::uint64_t float_to_integer(double value, Type to) {
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(widen(min_bits(to), to))) return min_bits(to);
  if (value >= static_cast<double>(max_bits(to))) return max_bits(to);
  return truncate(static_cast<std::uint64_t>(static_cast<Wide>(value)), to);
}

double fused_multiply_add(Type type, double a, double b, double c) {
  if (type->is(TypeKind::F64)) return std::fma(a, b, c);
  const double exact_product = a * b;
  const double sum = exact_product + c;
  const double c_in_sum = sum - exact_product;
  return round_to_odd(sum, (exact_product - (sum - c_in_sum)) + (c - c_in_sum));
}

std::optional<std::uint64_t> float_intrinsic(Intrinsic intrinsic, Type type, std::span<const std::uint64_t> args) {
  const auto arg = [&](std::size_t i) { return float_from_bits(args[i], type); };
  switch (intrinsic) {
    case Intrinsic::abs: return args[0] & ~sign_bit(type);
    case Intrinsic::copysign: return (args[0] & ~sign_bit(type)) | (args[1] & sign_bit(type));
    case Intrinsic::sqrt: return rounded(std::sqrt(arg(0)), type);
    case Intrinsic::mul_add: return rounded(fused_multiply_add(type, arg(0), arg(1), arg(2)), type);
    case Intrinsic::floor: return rounded(std::floor(arg(0)), type);
    case Intrinsic::ceil: return rounded(std::ceil(arg(0)), type);
    case Intrinsic::trunc: return rounded(std::trunc(arg(0)), type);
    case Intrinsic::round: return rounded(std::round(arg(0)), type);
    case Intrinsic::round_ties_even: return rounded(std::nearbyint(arg(0)), type);
    // Of two zeros, the negative one is the less.
    case Intrinsic::min: return arg(0) == arg(1) ? args[0] | args[1] : rounded(std::fmin(arg(0), arg(1)), type);
    case Intrinsic::max: return arg(0) == arg(1) ? args[0] & args[1] : rounded(std::fmax(arg(0), arg(1)), type);
    default: return std::nullopt;
  }
}

std::uint64_t reverse_bits(std::uint64_t bits, unsigned width) {
  std::uint64_t reversed = 0;
  for (unsigned i = 0; i < width; ++i) reversed = (reversed << 1) | ((bits >> i) & 1);
  return reversed;
}

std::optional<std::uint64_t> integer_intrinsic(Intrinsic intrinsic, Type type, std::span<const std::uint64_t> args) {
  const auto arg = [&](std::size_t i) { return widen(args[i], type); };
  const unsigned width = type->bits();
  switch (intrinsic) {
    case Intrinsic::min: return arg(0) < arg(1) ? args[0] : args[1];
    case Intrinsic::max: return arg(0) < arg(1) ? args[1] : args[0];
    case Intrinsic::in_slice: return args[0];
    case Intrinsic::count_ones: return std::popcount(args[0]);
    case Intrinsic::leading_zeros: return std::countl_zero(args[0]) - (kWordBits - width);
    case Intrinsic::trailing_zeros: return args[0] == 0 ? width : std::countr_zero(args[0]);
    case Intrinsic::reverse_bits: return reverse_bits(args[0], width);
    case Intrinsic::mul_high: return truncate(static_cast<std::uint64_t>(product(arg(0), arg(1)) >> width), type);
    case Intrinsic::add_overflows: return overflows(Op::Add, type, args[0], args[1]);
    case Intrinsic::sub_overflows: return overflows(Op::Sub, type, args[0], args[1]);
    case Intrinsic::mul_overflows: return overflows(Op::Mul, type, args[0], args[1]);
    default: return std::nullopt;
  }
}

}  // namespace

std::uint64_t apply_unary(Op op, Type type, std::uint64_t operand) {
  if (type->is_float()) return operand ^ sign_bit(type);
  if (type->is(TypeKind::Bool)) return operand ^ 1;
  return truncate(op == Op::Neg ? 0 - operand : ~operand, type);
}

std::uint64_t apply_binary(Op op, Type type, std::uint64_t left, std::uint64_t right) {
  if (type->is_float()) return float_binary(op, type, float_from_bits(left, type), float_from_bits(right, type));
  return truncate(integer_binary(op, type, left, right), type);
}

std::uint64_t apply_cast(Type from, Type to, std::uint64_t bits) {
  if (from == to) return bits;
  if (from->is_float()) {
    const double value = float_from_bits(bits, from);
    return to->is_float() ? float_to_bits(value, to) : float_to_integer(value, to);
  }
  const Wide value = widen(bits, from);
  return to->is_float() ? integer_to_float(value, to) : truncate(static_cast<std::uint64_t>(value), to);
}

bool overflows(Op op, Type type, std::uint64_t left, std::uint64_t right) {
  const Wide a = widen(left, type);
  const Wide b = widen(right, type);
  const Wide wrapped = widen(apply_binary(op, type, left, right), type);
  if (op == Op::Mul) return product(a, b) != static_cast<UnsignedWide>(wrapped);
  return (op == Op::Add ? a + b : a - b) != wrapped;
}

std::optional<std::uint64_t> apply_intrinsic(Intrinsic intrinsic, Type type, std::span<const std::uint64_t> args) {
  if (intrinsic == Intrinsic::bit_cast) return args[0];
  return type->is_float() ? float_intrinsic(intrinsic, type, args) : integer_intrinsic(intrinsic, type, args);
}

}  // namespace polyc::ir
