// The functions whose last bits differ between devices, and the rougher ones that `fp = "fast"` allows.
#pragma once

#include "poly/device/floats.h"
#include "poly/device/halves.h"
#include "poly/device/types.h"

// Each `X(name, function)` pairs an intrinsic with the function of the C library that computes it.
// clang-format off
#define POLY_FUNCTIONS_1(X)                                                                                    \
  X(cbrt, cbrt) X(exp, exp) X(exp2, exp2) X(exp_m1, expm1) X(ln, log) X(ln_1p, log1p) X(log2, log2)            \
  X(log10, log10) X(erf, erf) X(erfc, erfc) X(sin, sin) X(cos, cos) X(tan, tan) X(asin, asin) X(acos, acos)    \
  X(atan, atan) X(sinh, sinh) X(cosh, cosh) X(tanh, tanh)
#define POLY_FUNCTIONS_2(X) X(powf, pow) X(hypot, hypot) X(atan2, atan2)
// clang-format on

namespace poly::device {

#ifdef __CUDACC__

// CUDA's functions may end in a product, which must not be fused with the caller's sum in one schedule and not in
// another. Adding -0 changes no value. Under their names in libdevice, `--use_fast_math` doesn't swap them for rougher
// ones.
#define POLY_DEFINE_1(name, function)                                         \
  extern "C" __device__ f32 __nv_##function##f(f32 x);                        \
  namespace unfenced {                                                        \
  POLY_INLINE f32 name(f32 x) { return __nv_##function##f(x); }               \
  POLY_INLINE f64 name(f64 x) { return ::function(x); }                       \
  }                                                                           \
  POLY_INLINE f32 name(f32 x) { return __fadd_rn(unfenced::name(x), -0.0F); } \
  POLY_INLINE f64 name(f64 x) { return __dadd_rn(unfenced::name(x), -0.0); }
#define POLY_DEFINE_2(name, function)                                                   \
  extern "C" __device__ f32 __nv_##function##f(f32 a, f32 b);                           \
  namespace unfenced {                                                                  \
  POLY_INLINE f32 name(f32 a, f32 b) { return __nv_##function##f(a, b); }               \
  POLY_INLINE f64 name(f64 a, f64 b) { return ::function(a, b); }                       \
  }                                                                                     \
  POLY_INLINE f32 name(f32 a, f32 b) { return __fadd_rn(unfenced::name(a, b), -0.0F); } \
  POLY_INLINE f64 name(f64 a, f64 b) { return __dadd_rn(unfenced::name(a, b), -0.0); }

// The operands of these need no such fence. The usual two would vanish where a factor turns out to be 1.
namespace unfenced {
POLY_INLINE f32 mul_add(f32 a, f32 b, f32 c) {
  asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
  return c;
}
POLY_INLINE f64 mul_add(f64 a, f64 b, f64 c) {
  asm("fma.rn.f64 %0, %1, %2, %0;" : "+d"(c) : "d"(a), "d"(b));
  return c;
}
POLY_INLINE f32 fmul(f32 a, f32 b) { return mul_add(a, b, -0.0F); }
POLY_INLINE f64 fmul(f64 a, f64 b) { return mul_add(a, b, -0.0); }
}  // namespace unfenced

#else

namespace unfenced = poly::device;

// Under a name of its own, the compiler doesn't fold a call in one schedule, more exactly than the library would have
// computed it in another.
#define POLY_DEFINE_1(name, function)                             \
  [[gnu::const]] f32 name(f32 x) noexcept __asm__(#function "f"); \
  [[gnu::const]] f64 name(f64 x) noexcept __asm__(#function);
#define POLY_DEFINE_2(name, function)                                    \
  [[gnu::const]] f32 name(f32 a, f32 b) noexcept __asm__(#function "f"); \
  [[gnu::const]] f64 name(f64 a, f64 b) noexcept __asm__(#function);

#endif

POLY_FUNCTIONS_1(POLY_DEFINE_1)
POLY_FUNCTIONS_2(POLY_DEFINE_2)

#ifdef __CUDACC__

POLY_DEFINE_1(rsqrt, rsqrt)
POLY_DEFINE_1(sin_pi, sinpi)
POLY_DEFINE_1(cos_pi, cospi)

POLY_INLINE f32 fast_div(f32 a, f32 b) { return __fdividef(a, b); }
POLY_INLINE f32 fast_exp(f32 x) { return __expf(x); }
POLY_INLINE f32 fast_ln(f32 x) { return __logf(x); }
POLY_INLINE f32 fast_log2(f32 x) { return __log2f(x); }
POLY_INLINE f32 fast_log10(f32 x) { return __log10f(x); }
POLY_INLINE f32 fast_sin(f32 x) { return __sinf(x); }
POLY_INLINE f32 fast_cos(f32 x) { return __cosf(x); }
POLY_INLINE f32 fast_tan(f32 x) { return __tanf(x); }
/// The rough form goes through a logarithm, which only a positive base has.
POLY_INLINE f32 fast_powf(f32 a, f32 b) { return a > 0 ? __powf(a, b) : ::powf(a, b); }
POLY_INLINE f32 fast_sqrt(f32 x) {
  f32 root;
  asm("sqrt.approx.f32 %0, %1;" : "=f"(root) : "f"(x));
  return root;
}

#else

namespace floats {

/// sin(pi x + quarter_turns pi / 2). The argument is reduced exactly, before pi is multiplied in.
inline f64 sin_pi_turned(f64 x, i32 quarter_turns) {
  constexpr f64 kPi = 3.141592653589793;
  const f64 within_turn = fmod(x, 2.0);
  if (__builtin_isnan(within_turn)) return within_turn;
  const f64 quarters = round_ties_even(2 * within_turn);
  const f64 angle = kPi * (within_turn - quarters / 2);
  const i32 quadrant = (i32(quarters) + quarter_turns) & 3;
  if (angle == 0 && quadrant % 2 == 0) return quarter_turns == 0 ? copysign(0.0, x) : 0.0;
  const f64 magnitude = quadrant % 2 == 0 ? sin(angle) : cos(angle);
  return quadrant < 2 ? magnitude : -magnitude;
}

/// sin(pi x) for an `x` within a half of zero, by Taylor's series, and far more exact than an `f32` is.
POLY_INLINE f64 sin_pi_near_zero(f64 x) {
  const f64 x2 = x * x;
  const f64 x4 = x2 * x2;
  const auto pair = [x2](f64 a, f64 b) { return a + fmul(b, x2); };
  const f64 low = pair(3.141592653589793, -5.167712780049969) + fmul(x4, pair(2.550164039877345, -0.5992645293207919));
  const f64 high =
      pair(0.08214588661112819, -0.007370430945714348) + fmul(x4, pair(4.663028057676123e-4, -2.1915353447830204e-5));
  return x * (low + fmul(x4 * x4, high));
}

/// A number that isn't negative, as the nearest integer and the rest. It has no branches, so loops can be vectorised.
struct HalfTurns {
  f64 rest;
  u64 sign;  ///< A float's sign bit, if the integer is odd.

  POLY_INLINE explicit HalfTurns(f32 x) {
    // The larger floats are all even. An infinity gives a NaN.
    const f64 small = fmul(x, x < 0x1p24F ? 1.0F : 0.0F);
    const f64 shifted = small + 0x1p52;
    rest = small - (shifted - 0x1p52);
    sign = bit_cast<u64>(shifted) << 63;
  }

  /// A zero comes out positive.
  POLY_INLINE f32 signed_sine(f64 x) const {
    return f32(bit_cast<f64>(bit_cast<u64>(sin_pi_near_zero(x)) ^ sign)) + 0.0F;
  }
};

}  // namespace floats

POLY_INLINE f64 rsqrt(f64 x) { return 1 / sqrt(x); }
POLY_INLINE f32 rsqrt(f32 x) { return f32(rsqrt(f64(x))); }
POLY_INLINE f64 sin_pi(f64 x) { return floats::sin_pi_turned(x, 0); }
POLY_INLINE f32 sin_pi(f32 x) {
  const floats::HalfTurns turns(abs(x));
  return copysign(1.0F, x) * turns.signed_sine(turns.rest);
}
POLY_INLINE f64 cos_pi(f64 x) { return floats::sin_pi_turned(x, 1); }
POLY_INLINE f32 cos_pi(f32 x) {
  const floats::HalfTurns turns(abs(x));
  return turns.signed_sine(0.5 - abs(turns.rest));
}

POLY_INLINE f32 fast_div(f32 a, f32 b) { return a / b; }
POLY_INLINE f32 fast_exp(f32 x) { return exp(x); }
POLY_INLINE f32 fast_ln(f32 x) { return ln(x); }
POLY_INLINE f32 fast_log2(f32 x) { return log2(x); }
POLY_INLINE f32 fast_log10(f32 x) { return log10(x); }
POLY_INLINE f32 fast_sin(f32 x) { return sin(x); }
POLY_INLINE f32 fast_cos(f32 x) { return cos(x); }
POLY_INLINE f32 fast_tan(f32 x) { return tan(x); }
POLY_INLINE f32 fast_powf(f32 a, f32 b) { return powf(a, b); }
POLY_INLINE f32 fast_sqrt(f32 x) { return sqrt(x); }

#endif

#define POLY_FOR_HALVES_1(name, function) POLY_HALF_FUNCTION_1(name)
#define POLY_FOR_HALVES_2(name, function) POLY_HALF_FUNCTION_2(name)
POLY_FUNCTIONS_1(POLY_FOR_HALVES_1)
POLY_FUNCTIONS_2(POLY_FOR_HALVES_2)
POLY_HALF_FUNCTION_1(rsqrt)
POLY_HALF_FUNCTION_1(sin_pi)
POLY_HALF_FUNCTION_1(cos_pi)

}  // namespace poly::device

#undef POLY_FOR_HALVES_1
#undef POLY_FOR_HALVES_2
#undef POLY_DEFINE_1
#undef POLY_DEFINE_2
#undef POLY_FUNCTIONS_1
#undef POLY_FUNCTIONS_2
