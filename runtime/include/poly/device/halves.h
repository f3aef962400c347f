// `f16` and `bf16`. An operation is done in `f32` and rounded again, which gives the same as rounding once, because an
// `f32` has more than twice their precision. Where it doesn't, the first rounding is to odd, which keeps ties apart.
#pragma once

#include "poly/device/floats.h"
#include "poly/device/integers.h"
#include "poly/device/types.h"

// Clang vectorises the processor's conversions. GCC does them one at a time, which is slower than vectors of integer
// operations are.
#if defined(__F16C__) && defined(__clang__) && __clang_major__ >= 15
#define POLY_CONVERTS_F16
#endif

namespace poly::device {

POLY_INLINE f32 widen(bf16 x) { return bit_cast<f32>(u32{x.bits} << 16); }

POLY_INLINE f32 widen(f16 x) {
#ifdef __CUDACC__
  f32 wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
#elif defined(POLY_CONVERTS_F16)
  return f32(bit_cast<_Float16>(x.bits));
#else
  // With no branches, and no operation on a subnormal `f32`, which takes Intel's processors a hundred cycles.
  const u32 sign = u32{x.bits} >> 15 << 31;
  const i32 magnitude = (x.bits & 0x7fff) << 13;
  const i32 is_tiny = -i32{magnitude < 0x400 << 13};
  const i32 subnormal = bit_cast<i32>(f32(magnitude) * 0x1p-37F);
  const i32 normal = magnitude + (112 << 23);
  const i32 special = magnitude >= 0x7c00 << 13 ? 0x7f800000 : 0;
  return bit_cast<f32>(sign | special | (subnormal & is_tiny) | (normal & ~is_tiny));
#endif
}

namespace halves {

POLY_INLINE bf16 rounded(f32 x, bf16 /*kind*/) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  // The conversion of a pair is quicker than that of one.
  u32 pair;
  asm("cvt.rn.bf16x2.f32 %0, 0f00000000, %1;" : "=r"(pair) : "f"(x));
  return {u16(pair)};
#else
  const u32 bits = bit_cast<u32>(x);
  if ((bits & 0x7fffffffU) > 0x7f800000U) return {u16(bits >> 16 | 0x40U)};
  return {u16((bits + 0x7fffU + (bits >> 16 & 1U)) >> 16)};
#endif
}

POLY_INLINE f16 rounded(f32 x, f16 /*kind*/) {
#ifdef __CUDACC__
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return {bits};
#elif defined(POLY_CONVERTS_F16)
  return {bit_cast<u16>(_Float16(x))};
#else
  // With no branches, so that a loop over it can be vectorised.
  const u32 sign = bit_cast<u32>(x) >> 31 << 15;
  // Not by `abs`, which a compiler drops from a square, though a NaN's may have a sign.
  const i32 bits = bit_cast<i32>(x) & 0x7fffffff;
  // Adding a half leaves just the bits of a subnormal, rounded.
  const i32 subnormal = bit_cast<i32>(abs(x) + 0.5F) & 0x7ff;
  const i32 normal = (bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
  const i32 is_tiny = -i32{bits < 113 << 23};
  const i32 nan = bits > 0x7f800000 ? 0x200 : 0;
  return {u16(sign | nan | min((subnormal & is_tiny) | (normal & ~is_tiny), 0x7c00))};
#endif
}

/// `nearest` missed a value by `error`. Gives the one of that value's two neighbours whose last bit is set.
template <class Float>
POLY_INLINE Float made_odd(Float nearest, f64 error) {
  auto bits = bit_cast<traits::Word<Float>>(nearest);
  if (!(error < 0 || error > 0)) return nearest;
  const bool is_negative = bits >> (traits::kWidth<Float> - 1) != 0;
  if ((error < 0) != is_negative) --bits;
  return bit_cast<Float>(bits | 1U);
}

POLY_INLINE f32 to_odd(f32 x) { return x; }
POLY_INLINE f32 to_odd(f64 x) { return made_odd(f32(x), x - f64(f32(x))); }
POLY_INLINE f64 sum_to_odd(f64 a, f64 b) {
  const f64 sum = a + b;
  const f64 b_part = sum - a;
  return made_odd(sum, (a - (sum - b_part)) + (b - b_part));
}

template <class Integer>
POLY_INLINE f32 to_odd(Integer x) {
  if constexpr (sizeof(Integer) < 8) {
    return to_odd(f64(x));
  } else {
    const Integer low = x & 0xffffffff;
    return to_odd(sum_to_odd(f64(x - low), f64(low)));
  }
}

/// What a sum is made in.
template <class Half>
POLY_INLINE f32 term(Half x) {
  return widen(x);
}

#if defined(__AVX512FP16__) && !defined(__CUDACC__)
POLY_INLINE _Float16 term(f16 x) { return bit_cast<_Float16>(x.bits); }
POLY_INLINE _Float16 to_odd(_Float16 x) { return x; }
POLY_INLINE f16 rounded(_Float16 x, f16 /*kind*/) { return {bit_cast<u16>(x)}; }
#endif

}  // namespace halves

/// Rust's `as` from an integer, an `f32` or an `f64`.
template <class Half, class Number>
POLY_INLINE Half narrow(Number x) {
  return halves::rounded(halves::to_odd(x), Half{});
}

#define POLY_HALF_FUNCTION_1(name)                                    \
  POLY_INLINE f16 name(f16 x) { return narrow<f16>(name(widen(x))); } \
  POLY_INLINE bf16 name(bf16 x) { return narrow<bf16>(name(widen(x))); }
#define POLY_HALF_FUNCTION_2(name)                                                     \
  POLY_INLINE f16 name(f16 a, f16 b) { return narrow<f16>(name(widen(a), widen(b))); } \
  POLY_INLINE bf16 name(bf16 a, bf16 b) { return narrow<bf16>(name(widen(a), widen(b))); }

#define POLY_HALF_OPERATIONS(Half)                                                                       \
  POLY_INLINE Half operator-(Half x) { return {u16(x.bits ^ 0x8000U)}; }                                 \
  POLY_INLINE Half operator+(Half a, Half b) { return narrow<Half>(halves::term(a) + halves::term(b)); } \
  POLY_INLINE Half operator-(Half a, Half b) { return narrow<Half>(halves::term(a) - halves::term(b)); } \
  POLY_INLINE bool operator==(Half a, Half b) { return widen(a) == widen(b); }                           \
  POLY_INLINE bool operator!=(Half a, Half b) { return widen(a) != widen(b); }                           \
  POLY_INLINE bool operator<(Half a, Half b) { return widen(a) < widen(b); }                             \
  POLY_INLINE bool operator<=(Half a, Half b) { return widen(a) <= widen(b); }                           \
  POLY_INLINE bool operator>(Half a, Half b) { return widen(a) > widen(b); }                             \
  POLY_INLINE bool operator>=(Half a, Half b) { return widen(a) >= widen(b); }                           \
  POLY_INLINE Half abs(Half x) { return {u16(x.bits & 0x7fffU)}; }                                       \
  POLY_INLINE Half copysign(Half a, Half b) { return {u16(abs(a).bits | (b.bits & 0x8000U))}; }          \
  POLY_INLINE Half mul_add(Half a, Half b, Half c) {                                                     \
    return narrow<Half>(halves::sum_to_odd(fmul(f64(widen(a)), f64(widen(b))), widen(c)));               \
  }

POLY_HALF_OPERATIONS(f16)
POLY_HALF_OPERATIONS(bf16)
POLY_HALF_FUNCTION_1(sqrt)
POLY_HALF_FUNCTION_1(floor)
POLY_HALF_FUNCTION_1(ceil)
POLY_HALF_FUNCTION_1(trunc)
POLY_HALF_FUNCTION_1(round)
POLY_HALF_FUNCTION_1(round_ties_even)
POLY_HALF_FUNCTION_2(fmul)
POLY_HALF_FUNCTION_2(fdiv)
POLY_HALF_FUNCTION_2(fmod)
POLY_HALF_FUNCTION_2(min)
POLY_HALF_FUNCTION_2(max)

#undef POLY_CONVERTS_F16
#undef POLY_HALF_OPERATIONS

}  // namespace poly::device
