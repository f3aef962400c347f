// The functions whose last bits differ between devices, and the rougher ones that `fp = "fast"` allows.
#pragma once

#include "poly/device/floats.h"
#include "poly/device/halves.h"
#include "poly/device/types.h"

#ifndef __CUDACC__
#include "poly/device/math_cpu.h"
#endif

// Each `X(name, function)` pairs an intrinsic with the function of CUDA that computes it.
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

POLY_FUNCTIONS_1(POLY_DEFINE_1)
POLY_FUNCTIONS_2(POLY_DEFINE_2)
// That of an `f32` is one instruction, which needs no fence.
extern "C" __device__ f32 __nv_rsqrtf(f32 x);
namespace unfenced {
POLY_INLINE f32 rsqrt(f32 x) { return __nv_rsqrtf(x); }
POLY_INLINE f64 rsqrt(f64 x) { return ::rsqrt(x); }
}  // namespace unfenced
POLY_INLINE f32 rsqrt(f32 x) { return unfenced::rsqrt(x); }
POLY_INLINE f64 rsqrt(f64 x) { return __dadd_rn(unfenced::rsqrt(x), -0.0); }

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

namespace unfenced = poly::device;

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
