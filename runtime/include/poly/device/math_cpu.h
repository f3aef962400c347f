// The CPU's functions whose last bits differ from a GPU's. All but the calls of the C library can be vectorised.
#pragma once

#include "poly/device/floats.h"
#include "poly/device/series.h"
#include "poly/device/types.h"

namespace poly::device {

POLY_INLINE f32 exp(f32 x) { return series::exp(x); }
POLY_INLINE f64 exp(f64 x) { return series::exp(x); }
POLY_INLINE f32 exp2(f32 x) { return f32(series::Power(x).value()); }
POLY_INLINE f32 exp_m1(f32 x) { return copysign(f32(series::power_of_e(x).less_one()), x); }

POLY_INLINE f32 ln(f32 x) { return series::ln(x); }
POLY_INLINE f64 ln(f64 x) { return series::ln(x); }
POLY_INLINE f32 log2(f32 x) { return f32(series::log2(x)); }
POLY_INLINE f32 log10(f32 x) { return f32(fmul(series::log2(x), 0.3010299956639812)); }
POLY_INLINE f32 ln_1p(f32 x) {
  return series::choose(abs(x) < 0x1p-25F, x, f32(fmul(series::log2(1.0 + x), series::kLn2)));
}

POLY_INLINE f32 cbrt(f32 x) { return copysign(f32(series::Power(fmul(series::log2(abs(x)), 1.0 / 3)).value()), x); }

POLY_INLINE f32 powf(f32 base, f32 exponent) {
  // 1 to any power is 1, and so is anything to the power 0, even a NaN.
  using series::choose;
  const f32 size = choose(exponent == 0, 1.0F, abs(base));
  const f32 magnitude = f32(series::Power(fmul(series::log2(size), f64(choose(size == 1, 0.0F, exponent)))).value());
  // The larger floats are all even.
  const f32 small = choose(abs(exponent) >= 0x1p24F, 0.0F, exponent);
  const i32 whole = i32(choose(small == small, small, 0.0F));
  const f32 power = bit_cast<f32>(bit_cast<u32>(magnitude) | (bit_cast<u32>(base) & u32(whole) << 31));
  const f32 of_fraction = choose(base < 0, choose(size < series::kInfinity, series::kNan, magnitude), magnitude);
  return choose(f32(whole) == small, power, of_fraction);
}

POLY_INLINE f32 hypot(f32 a, f32 b) {
  const f32 length = f32(sqrt(fmul(f64(a), f64(a)) + fmul(f64(b), f64(b))));
  return series::choose(max(abs(a), abs(b)) == series::kInfinity, series::kInfinity, length);
}

POLY_INLINE f32 sin(f32 x) { return fmul(copysign(1.0F, x), f32(series::of_radians(abs(x)).sin())); }
POLY_INLINE f32 cos(f32 x) { return f32(series::of_radians(abs(x)).cos()); }
POLY_INLINE f32 tan(f32 x) {
  const series::Angle angle = series::of_radians(abs(x));
  return fmul(copysign(1.0F, x), f32(angle.sin() / angle.cos()));
}

// Adding 0 makes a zero positive.
POLY_INLINE f32 sin_pi(f32 x) { return fmul(copysign(1.0F, x), f32(series::of_half_turns(abs(x)).sin()) + 0.0F); }
POLY_INLINE f32 cos_pi(f32 x) { return f32(series::of_half_turns(abs(x)).cos()) + 0.0F; }

POLY_INLINE f32 atan2(f32 y, f32 x) { return copysign(f32(series::atan2(y, x)), y); }
POLY_INLINE f32 atan(f32 x) { return atan2(x, 1.0F); }
POLY_INLINE f32 asin(f32 x) { return copysign(f32(series::atan2(x, series::other_side(x))), x); }
POLY_INLINE f32 acos(f32 x) { return f32(series::atan2(series::other_side(x), x)); }

POLY_INLINE f32 sinh(f32 x) {
  const f64 grown = series::power_of_e(abs(x)).less_one();
  return copysign(f32(0.5 * (grown + fdiv(grown, grown + 1))), x);
}
POLY_INLINE f32 cosh(f32 x) {
  const f64 power = series::power_of_e(x).value();
  return f32(0.5 * (power + fdiv(1.0, power)));
}
POLY_INLINE f32 tanh(f32 x) {
  const f64 grown = series::Power(fmul(f64(x), 2 * series::kLog2E)).less_one();
  return copysign(f32(grown / (grown + 2)), x);
}

POLY_INLINE f32 erf(f32 x) {
  const f32 size = abs(x);
  if (size < 1) {
    return x + fmul(x, series::polynomial(fmul(x, x), 0.12837917F, -0.37612626F, 0.11283594F, -0.026854211F,
                                          0.0051890872F, -0.00080168643F, 7.875875e-05F));
  }
  // The fourth root of erfc, from 1 to 4, is near enough to a polynomial, and that saves an `exp`.
  const f32 past = size - 1;
  const f32 root =
      0.6297695F + fmul(past, series::polynomial(past, -0.41548535F, 0.004323115F, 0.05081652F, -0.0037466649F,
                                                 -0.0054668384F, 0.0013091529F, 2.8939345e-05F, -2.605278e-05F));
  const f32 square = fmul(root, root);
  return copysign(1 - series::choose(size > 4, 0.0F, fmul(square, square)), x);
}

POLY_INLINE f32 erfc(f32 x) {
  const f64 t = fdiv(2.0, 2.0 + abs(x));
  // erfc(x) e^(x^2) / t, up to the x of 10.2 at which an `f32` runs out.
  const f64 scaled =
      series::polynomial(t, 0.28209978304004496, 0.28194157837976674, 0.2489114502423539, 0.15984101337869194,
                         0.16848554269561763, -0.3015852988349113, 0.665365824857834, -1.2557165918045272,
                         1.3007572803628844, -0.7563682978419799, 0.2384121237058156, -0.032144408249061215);
  const f64 tail = fmul(fmul(t, scaled), series::power_of_e(-fmul(f64(x), f64(x))).value());
  return series::choose(x == x, f32(series::choose(x < 0, 2 - tail, tail)), x);
}

POLY_INLINE f64 rsqrt(f64 x) { return 1 / sqrt(x); }
POLY_INLINE f32 rsqrt(f32 x) { return f32(rsqrt(f64(x))); }

// Under a name of its own, the compiler doesn't fold a call in one schedule, more exactly than the library would have
// computed it in another.
[[gnu::const]] f64 cbrt(f64 x) noexcept __asm__("cbrt");
[[gnu::const]] f64 exp2(f64 x) noexcept __asm__("exp2");
[[gnu::const]] f64 exp_m1(f64 x) noexcept __asm__("expm1");
[[gnu::const]] f64 ln_1p(f64 x) noexcept __asm__("log1p");
[[gnu::const]] f64 log2(f64 x) noexcept __asm__("log2");
[[gnu::const]] f64 log10(f64 x) noexcept __asm__("log10");
[[gnu::const]] f64 erf(f64 x) noexcept __asm__("erf");
[[gnu::const]] f64 erfc(f64 x) noexcept __asm__("erfc");
[[gnu::const]] f64 sin(f64 x) noexcept __asm__("sin");
[[gnu::const]] f64 cos(f64 x) noexcept __asm__("cos");
[[gnu::const]] f64 tan(f64 x) noexcept __asm__("tan");
[[gnu::const]] f64 asin(f64 x) noexcept __asm__("asin");
[[gnu::const]] f64 acos(f64 x) noexcept __asm__("acos");
[[gnu::const]] f64 atan(f64 x) noexcept __asm__("atan");
[[gnu::const]] f64 sinh(f64 x) noexcept __asm__("sinh");
[[gnu::const]] f64 cosh(f64 x) noexcept __asm__("cosh");
[[gnu::const]] f64 tanh(f64 x) noexcept __asm__("tanh");
[[gnu::const]] f64 powf(f64 a, f64 b) noexcept __asm__("pow");
[[gnu::const]] f64 hypot(f64 a, f64 b) noexcept __asm__("hypot");
[[gnu::const]] f64 atan2(f64 a, f64 b) noexcept __asm__("atan2");

namespace floats {

/// sin(pi x + quarter_turns pi / 2). The argument is reduced exactly, before pi is multiplied in.
inline f64 sin_pi_turned(f64 x, i32 quarter_turns) {
  const f64 within_turn = fmod(x, 2.0);
  if (__builtin_isnan(within_turn)) return within_turn;
  const f64 quarters = round_ties_even(2 * within_turn);
  const f64 angle = series::kPi * (within_turn - quarters / 2);
  const i32 quadrant = (i32(quarters) + quarter_turns) & 3;
  if (angle == 0 && quadrant % 2 == 0) return quarter_turns == 0 ? copysign(0.0, x) : 0.0;
  const f64 magnitude = quadrant % 2 == 0 ? sin(angle) : cos(angle);
  return quadrant < 2 ? magnitude : -magnitude;
}

}  // namespace floats

POLY_INLINE f64 sin_pi(f64 x) { return floats::sin_pi_turned(x, 0); }
POLY_INLINE f64 cos_pi(f64 x) { return floats::sin_pi_turned(x, 1); }

}  // namespace poly::device
