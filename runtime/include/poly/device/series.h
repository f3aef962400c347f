// The approximations that the CPU's functions are made of. They have no calls, tables or loops, so a compiler can
// vectorise them, and no fused operations, so every processor gives the same bits. Each polynomial is a near-minimax
// fit over the range that its comment names.
#pragma once

#include "poly/device/floats.h"
#include "poly/device/types.h"

namespace poly::device::series {

inline constexpr f64 kPi = 3.141592653589793;
inline constexpr f64 kLn2 = 0.6931471805599453;
inline constexpr f64 kLog2E = 1.4426950408889634;
inline constexpr f32 kInfinity = __builtin_inff();
inline constexpr f32 kNan = __builtin_nanf("");

template <class Float>
inline constexpr u32 kFractionBits = sizeof(Float) == 4 ? 23 : 52;
template <class Float>
inline constexpr u32 kBias = sizeof(Float) == 4 ? 127 : 1023;

/// All ones or all zeros. GCC copies the code after a branch that yields a constant, and gives up vectorising a loop in
/// which more than four ways meet. So the few branches here yield no constants.
template <class Float>
POLY_INLINE traits::Word<Float> mask(bool holds) {
  return 0 - traits::Word<Float>{holds};
}

template <class Float>
POLY_INLINE Float choose(bool holds, Float if_so, Float otherwise) {
  using Bits = traits::Word<Float>;
  const Bits difference = bit_cast<Bits>(if_so) ^ bit_cast<Bits>(otherwise);
  return bit_cast<Float>(bit_cast<Bits>(otherwise) ^ (difference & mask<Float>(holds)));
}

/// From the constant term up. Terms go in pairs, which halves the chain that a scalar call waits for.
template <class Float, class... Rest>
POLY_INLINE Float polynomial(Float x, Float constant, Float linear, Rest... rest) {
  const Float pair = constant + fmul(linear, x);
  if constexpr (sizeof...(rest) == 0) {
    return pair;
  } else if constexpr (sizeof...(rest) == 1) {
    return pair + fmul(fmul(x, x), rest...);
  } else {
    return pair + fmul(fmul(x, x), polynomial(x, rest...));
  }
}

/// The integer nearest to a number that is below half of `2^kFractionBits` in size.
template <class Float, u32 kOffset = 0>
struct Nearest {
  using Bits = traits::Word<Float>;
  static constexpr Float kShift = Float((Bits{3} << (kFractionBits<Float> - 1)) + kOffset);

  Float value;
  Bits low_bits;  ///< Those of the integer plus `kOffset`, in two's complement.

  POLY_INLINE explicit Nearest(Float x) : value((x + kShift) - kShift), low_bits(bit_cast<Bits>(x + kShift)) {}
};

/// Only the low bits count, of an exponent that has its bias.
template <class Float>
POLY_INLINE Float power_of_two(traits::Word<Float> exponent) {
  return bit_cast<Float>(exponent << kFractionBits<Float>);
}

/// ln 2 in two parts. The first is so short that its product with an exponent is exact.
template <class Float>
inline constexpr Float kLn2High = sizeof(Float) == 4 ? 0x1.62e4p-1 : 0x1.62e42feep-1;
template <class Float>
inline constexpr Float kLn2Low = sizeof(Float) == 4 ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33;

/// (e^r - 1 - r) / r^2, within ln 2 / 2 of zero.
POLY_INLINE f32 exp_tail(f32 r) { return polynomial(r, 0.5F, 0.16666576F, 0.041666552F, 0.008363233F, 0.001392625F); }
POLY_INLINE f64 exp_tail(f64 r) {
  return polynomial(r, 0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333326084, 0.0013888888888883711,
                    0.0001984126987500228, 2.480158732567746e-05, 2.755725517000089e-06, 2.755727347871858e-07,
                    2.5105312729622103e-08, 2.09147553258932e-09);
}

template <class Float>
POLY_INLINE Float exp(Float x) {
  constexpr Float kVanishes = sizeof(Float) == 4 ? 104 : 746;
  if (abs(x) > kVanishes) return choose<Float>(x < 0, 0, kInfinity);
  const Nearest<Float, 2 * kBias<Float>> n(fmul(x, Float(kLog2E)));
  const Float high = x - fmul(n.value, kLn2High<Float>);
  const Float low = fmul(n.value, kLn2Low<Float>);
  const Float r = high - low;
  const Float near_one = 1 + (high + (fmul(fmul(r, r), exp_tail(r)) - low));
  // In two steps, since 2^n itself may be out of range.
  const auto half = n.low_bits >> 1;
  return fmul(fmul(near_one, power_of_two<Float>(half)), power_of_two<Float>(n.low_bits - half));
}

/// A positive number, as `2^exponent * (1 + excess)`, with the second factor between sqrt(1/2) and sqrt(2).
template <class Float>
struct Factors {
  using Bits = traits::Word<Float>;

  Float exponent;
  Float excess;

  POLY_INLINE explicit Factors(Float x, bool may_be_subnormal = true) {
    constexpr Bits kUnit = Bits{1} << kFractionBits<Float>;
    // Those of x 2^54, whose exponent may run into the sign's place.
    const bool is_subnormal = may_be_subnormal && x < bit_cast<Float>(kUnit);
    const Bits raised = is_subnormal ? bit_cast<Bits>(fmul(x, Float(0x1p54))) : bit_cast<Bits>(x) + 54 * kUnit;
    const Bits least = bit_cast<Bits>(Float(0.7071067811865476));
    const Bits moved = raised + (kBias<Float> * kUnit - least);
    // AVX2 can't convert a 64-bit integer.
    exponent = bit_cast<Float>(bit_cast<Bits>(Float(kUnit)) | moved / kUnit) - Float(kUnit + kBias<Float> + 54);
    excess = bit_cast<Float>(moved % kUnit + least) - 1;
  }
};

/// The logarithm, to any base, of a number that isn't both positive and finite.
template <class Float>
POLY_INLINE Float special_log(Float x) {
  return choose<Float>(x == 0, -kInfinity, choose<Float>(x < 0, kNan, x));
}

/// (2 atanh(s) / s - 2) / s^2, of s^2, for the s = excess / (2 + excess) of `Factors`.
POLY_INLINE f32 ln_tail(f32 s2) { return polynomial(s2, 0.66666687F, 0.3998877F, 0.295804F); }
POLY_INLINE f64 ln_tail(f64 s2) {
  return polynomial(s2, 0.666666666666667, 0.3999999999989924, 0.2857142862609589, 0.2222221111514416,
                    0.18182890556695602, 0.1533167403016786, 0.1461703754879165);
}

template <class Float>
POLY_INLINE Float ln(Float x) {
  if (!(x > 0 && x < kInfinity)) return special_log(x);
  const Factors<Float> factors(x);
  const Float f = factors.excess;
  const Float s = fdiv(f, 2 + f);
  const Float s2 = fmul(s, s);
  const Float half_square = fmul(fmul(f, f), Float(0.5));
  const Float small = fmul(s, half_square + fmul(s2, ln_tail(s2))) + fmul(factors.exponent, kLn2Low<Float>);
  return fmul(factors.exponent, kLn2High<Float>) + (f - (half_square - small));
}

// The rest work in `f64`, and are exact to about 30 bits: enough for a result that is then rounded to an `f32`.

/// 2^x, as `scale * (1 + excess)`.
struct Power {
  f64 scale;
  f64 excess;

  POLY_INLINE explicit Power(f64 x) {
    // This is far beyond what an `f32` holds.
    const f64 bounded = abs(x) > 256 ? copysign(256.0, x) : x;
    const Nearest<f64, kBias<f64>> n(bounded);
    const f64 r = bounded - n.value;
    scale = power_of_two<f64>(n.low_bits);
    excess = fmul(r, polynomial(r, kLn2, 0.24022650922288757, 0.055504108839096185, 0.009618056678524637,
                                0.001333350238616277, 0.0001546144469856913, 1.5297323760701075e-05));
  }

  POLY_INLINE f64 value() const { return scale + fmul(scale, excess); }
  POLY_INLINE f64 less_one() const { return (scale - 1) + fmul(scale, excess); }
};

POLY_INLINE Power power_of_e(f64 x) { return Power(fmul(x, kLog2E)); }

/// `x` isn't subnormal. A power multiplies this one's error, so it has 37 bits.
POLY_INLINE f64 log2(f64 x) {
  if (!(x > 0 && x < kInfinity)) return special_log(x);
  const Factors<f64> factors(x, /*may_be_subnormal=*/false);
  const f64 s = fdiv(factors.excess, 2 + factors.excess);
  return factors.exponent + fmul(s, polynomial(fmul(s, s), 2.8853900817900136, 0.9617966734154973, 0.5770835733636933,
                                               0.41167329914115813, 0.3407211149549295));
}

/// sin(pi x), for an `x` within a little over a half of zero. This one is Taylor's series.
POLY_INLINE f64 sin_pi(f64 x) {
  return fmul(x, polynomial(fmul(x, x), kPi, -5.167712780049969, 2.550164039877345, -0.5992645293207919,
                            0.08214588661112819, -0.007370430945714348, 4.663028057676123e-4, -2.1915353447830204e-5));
}

/// An angle of `high + low` half turns, give or take whole turns. `high` is exact, so nothing is lost near a zero.
struct Angle {
  f64 high;
  f64 low;

  POLY_INLINE f64 sin() const { return sin_after(0.0); }
  POLY_INLINE f64 cos() const { return sin_after(0.5); }

 private:
  POLY_INLINE f64 sin_after(f64 lead) const {
    const Nearest<f64> n(high + low + lead);
    return bit_cast<f64>(bit_cast<u64>(sin_pi((high - (n.value - lead)) + low)) ^ n.low_bits << 63);
  }
};

/// `x` isn't negative.
POLY_INLINE Angle of_half_turns(f32 x) {
  // The larger floats are all even. An infinity gives a NaN.
  return {fmul(x, choose(x < 0x1p24F, 1.0F, 0.0F)), 0.0};
}

/// `x` isn't negative. All its products with the leading parts of 1 / pi are exact.
POLY_INLINE Angle of_radians(f64 x) {
  if (x < 0x1p24) return {fmul(x, 0x1.45f306ep-2), fmul(x, -0x1.b1bbead603d8bp-33)};
  // Payne and Hanek's reduction: the bits of 1 / pi that would only add whole turns are left out.
  const auto times = [x](f64 from_24, f64 from_50, f64 from_76, f64 from_102) POLY_INLINE_LAMBDA {
    return fmul(x, choose(x < 0x1p76, choose(x < 0x1p50, from_24, from_50), choose(x < 0x1p102, from_76, from_102)));
  };
  const f64 first = times(0x1.45f307p-2, 0x1.b939108p-27, 0x1.529fc28p-53, 0x1.d5f47d8p-79);
  const f64 second = times(-0x1.1b1bbep-29, -0x1.5ac07bp-54, -0x1.505c14p-82, -0x1.96447ep-106);
  const f64 whole_turns = (first + 0x1p53) - 0x1p53;
  return {(first - whole_turns) + second,
          times(-0x1.5ac07b1505c16p-54, -0x1.505c1596447e5p-82, -0x1.96447e493ad4dp-106, -0x1.24eb53361de38p-132)};
}

/// The angle of the point (x, y), without its sign.
POLY_INLINE f64 atan2(f64 y, f64 x) {
  const bool is_steep = abs(y) > abs(x);
  const f64 lesser = choose(is_steep, abs(x), abs(y));
  const f64 greater = choose(is_steep, abs(y), abs(x));
  // Two zeros and two infinities have no quotient.
  const f64 t = lesser == greater ? choose(greater == 0, 0.0, 1.0) : fdiv(lesser, greater);
  const f64 flat =
      fmul(t, polynomial(fmul(t, t), 0.9999999995535376, -0.33333322488911593, 0.19999558100363982,
                         -0.14278576024807985, 0.1105077127584966, -0.08785043282362845, 0.06685281517877424,
                         -0.04392841073326746, 0.021912945865448393, -0.007030669470424213, 0.001057607438057242));
  const f64 acute = choose(is_steep, kPi / 2 - flat, flat);
  return choose(bit_cast<i64>(x) < 0, kPi - acute, acute);
}

/// The other side of a right triangle whose longest is 1.
POLY_INLINE f64 other_side(f64 x) { return sqrt(1 - fmul(x, x)); }

}  // namespace poly::device::series
