// The operations on `f32` and `f64` that give the same bits on every device.
#pragma once

#include "poly/device/integers.h"
#include "poly/device/strict.h"
#include "poly/device/types.h"

// Defines `name` for both types by a function of the C library, which CUDA has too.
#ifdef __CUDACC__
#define POLY_LIBM(function) ::function
#else
#define POLY_LIBM(function) __builtin_##function
#endif
#define POLY_EXACT_1(name, function)                                \
  POLY_INLINE f32 name(f32 x) { return POLY_LIBM(function##f)(x); } \
  POLY_INLINE f64 name(f64 x) { return POLY_LIBM(function)(x); }
#define POLY_EXACT_2(name, function)                                          \
  POLY_INLINE f32 name(f32 a, f32 b) { return POLY_LIBM(function##f)(a, b); } \
  POLY_INLINE f64 name(f64 a, f64 b) { return POLY_LIBM(function)(a, b); }

namespace poly::device {

#if defined(__CUDACC__) && defined(__clang__)
// Clang's `sqrtf` is approximate.
POLY_INLINE f32 sqrt(f32 x) { return __fsqrt_rn(x); }
POLY_INLINE f64 sqrt(f64 x) { return __dsqrt_rn(x); }
#else
POLY_EXACT_1(sqrt, sqrt)
#endif
POLY_EXACT_1(abs, fabs)
POLY_EXACT_1(floor, floor)
POLY_EXACT_1(ceil, ceil)
POLY_EXACT_1(trunc, trunc)
POLY_EXACT_1(round, round)
POLY_EXACT_1(round_ties_even, rint)
POLY_EXACT_2(copysign, copysign)
POLY_EXACT_2(fmod, fmod)

POLY_INLINE f32 mul_add(f32 a, f32 b, f32 c) { return POLY_LIBM(fmaf)(a, b, c); }
POLY_INLINE f64 mul_add(f64 a, f64 b, f64 c) { return POLY_LIBM(fma)(a, b, c); }

// `fmul` and `fdiv` are rounded by themselves: nvcc would fuse a plain `*`, or a `/` by a power of two, with a sum.
// `min` and `max` ignore a NaN, and put -0 below +0.
#ifdef __CUDACC__

POLY_INLINE f32 fmul(f32 a, f32 b) { return __fmul_rn(a, b); }
POLY_INLINE f64 fmul(f64 a, f64 b) { return __dmul_rn(a, b); }
POLY_INLINE f32 fdiv(f32 a, f32 b) { return __fdiv_rn(a, b); }
/// nvcc takes `__ddiv_rn` for a plain `/`. Adding -0 changes no value.
POLY_INLINE f64 fdiv(f64 a, f64 b) { return __dadd_rn(__ddiv_rn(a, b), -0.0); }
// By their instructions, since nvcc folds `fmin` and `fmax` of two zeros to the first.
#define POLY_EXTREME(name, Float, constraint)                                 \
  POLY_INLINE Float name(Float a, Float b) {                                  \
    asm(#name "." #Float " %0, %0, %1;" : "+" constraint(a) : constraint(b)); \
    return a;                                                                 \
  }
POLY_EXTREME(min, f32, "f")
POLY_EXTREME(max, f32, "f")
POLY_EXTREME(min, f64, "d")
POLY_EXTREME(max, f64, "d")
#undef POLY_EXTREME

#else

POLY_INLINE f32 fmul(f32 a, f32 b) { return unfused<u32>(a * b); }
POLY_INLINE f64 fmul(f64 a, f64 b) { return unfused<u64>(a * b); }
POLY_INLINE f32 fdiv(f32 a, f32 b) { return unfused<u32>(a / b); }
POLY_INLINE f64 fdiv(f64 a, f64 b) { return unfused<u64>(a / b); }

namespace floats {

/// The two orders of a comparison pick the same number, unless one is a NaN or they are zeros of two signs. There are
/// no branches, which data would make hard to predict.
template <bool kIsMin, class Float>
POLY_INLINE Float extreme(Float a, Float b) {
  using Bits = traits::Word<Float>;
  const Bits one = bit_cast<Bits>((kIsMin ? a < b : a > b) ? a : b);
  const Bits other = bit_cast<Bits>((kIsMin ? b < a : b > a) ? b : a);
  const Float ordered = bit_cast<Float>(kIsMin ? one | other : one & other);
  const Float unless_b_is_nan = __builtin_isnan(a) ? b : ordered;
  return __builtin_isnan(b) ? a : unless_b_is_nan;
}

}  // namespace floats

POLY_INLINE f32 min(f32 a, f32 b) { return floats::extreme<true>(a, b); }
POLY_INLINE f64 min(f64 a, f64 b) { return floats::extreme<true>(a, b); }
POLY_INLINE f32 max(f32 a, f32 b) { return floats::extreme<false>(a, b); }
POLY_INLINE f64 max(f64 a, f64 b) { return floats::extreme<false>(a, b); }

#endif

namespace floats {

/// `x / divisor`, rounded as it should be, by Markstein's correction of a product. The remainder must be exact, and the
/// quotient no tie. `limit` keeps an infinity from becoming a NaN.
template <class Float, class Limit>
POLY_INLINE Float corrected_product(Float x, Float divisor, Limit limit) {
  const Float reciprocal = 1 / divisor;
  const Float near = fmul(x, reciprocal);
  return mul_add(-limit(mul_add(near, divisor, -x)), reciprocal, near);
}

/// For an odd whole divisor from 3 to 2^20. Even a subnormal `x` then has an exact remainder, and no tie.
POLY_INLINE f32 over_odd(f32 x, f32 divisor) {
  return corrected_product(x, divisor, [](f32 excess) { return min(excess, 0x1p127F); });
}

/// For a divisor within 2^100 of 1.
POLY_INLINE f64 over_constant(f64 x, f64 divisor) {
  const u32 exponent = u32(bit_cast<u64>(x) >> 32) & 0x7ff00000U;
  if (exponent - (256U << 20) >= 1536U << 20) return x / divisor;
  return corrected_product(x, divisor, [](f64 excess) { return excess; });
}

}  // namespace floats

// Quotients by constants. A GPU has no instruction that divides, and would work out the reciprocal each time.
#ifdef __CUDACC__
using floats::over_constant;
using floats::over_odd;
#else
POLY_INLINE f32 over_odd(f32 x, f32 divisor) { return x / divisor; }
POLY_INLINE f64 over_constant(f64 x, f64 divisor) { return x / divisor; }
#endif

// `-x` and `abs(x)` that keep a NaN's other bits, as Rust's do. A GPU's own are free inside another operation, but
// give one fixed NaN.
template <class Float>
POLY_INLINE Float flip_sign(Float x) {
  using Bits = traits::Word<Float>;
  return bit_cast<Float>(opaque(bit_cast<Bits>(x)) ^ ~(~Bits{0} >> 1));
}

template <class Float>
POLY_INLINE Float clear_sign(Float x) {
  using Bits = traits::Word<Float>;
  return bit_cast<Float>(opaque(bit_cast<Bits>(x)) & ~Bits{0} >> 1);
}

/// Rust's `as` from a float to an integer.
template <class Integer, class Float>
POLY_INLINE Integer saturate(Float x) {
  // Each limit is exact as a float, or else rounds up to the first value that is too large.
  if (x >= Float(traits::kMax<Integer>)) return traits::kMax<Integer>;
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
  // GCC 12 turns `Float(Integer(x))` into a truncation, which keeps the sign of a zero.
  if (traits::kMin<Integer> != 0 && abs(x) < 1) return 0;
#endif
  if (x > Float(traits::kMin<Integer>)) return Integer(x);
  return x < 0 ? traits::kMin<Integer> : Integer(0);
}

#ifdef __CUDACC__

// These two instructions saturate and turn a NaN into zero by themselves.
template <>
POLY_INLINE i32 saturate<i32>(f32 x) {
  i32 result;
  asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(result) : "f"(x));
  return result;
}

template <>
POLY_INLINE u32 saturate<u32>(f32 x) {
  u32 result;
  asm("cvt.rzi.u32.f32 %0, %1;" : "=r"(result) : "f"(x));
  return result;
}

#endif

}  // namespace poly::device

#undef POLY_EXACT_1
#undef POLY_EXACT_2
#undef POLY_LIBM
