/// Rounds `magnitude * 2^exponent` to the nearest 16-bit float with that many bits of fraction, ties to even.
const fn round_to_half(is_negative: bool, magnitude: u64, exponent: i32, fraction_bits: i32) -> u16 {
    let sign = (is_negative as u16) << 15;
    if magnitude == 0 { return sign; }
    let bias = (1 << (14 - fraction_bits)) - 1;
    let top = 63 - magnitude.leading_zeros() as i32 + exponent;
    let binade = if top < 1 - bias { 1 - bias } else { top };
    let dropped = binade - fraction_bits - exponent;
    let wide = magnitude as u128;
    let units = match dropped {
        ..=0 => wide << -dropped,
        1..=100 => (wide + (1 << (dropped - 1)) - 1 + (wide >> dropped & 1)) >> dropped,
        _ => 0,
    };
    let bits = (((binade + bias - 1) as u128) << fraction_bits) + units;
    let infinity = ((2 * bias + 1) as u128) << fraction_bits;
    sign | (if bits < infinity { bits } else { infinity }) as u16
}

macro_rules! half_operators {
    ($half:ident: $($Op:ident $op:ident $Assign:ident $assign:ident)*) => {$(
        impl ops::$Op for $half { type Output = $half; fn $op(self, rhs: $half) -> $half { $half::from_f64(ops::$Op::$op(self.to_f64(), rhs.to_f64())) } }
        impl ops::$Op<&$half> for $half { type Output = $half; fn $op(self, rhs: &$half) -> $half { ops::$Op::$op(self, *rhs) } }
        impl ops::$Op<$half> for &$half { type Output = $half; fn $op(self, rhs: $half) -> $half { ops::$Op::$op(*self, rhs) } }
        impl ops::$Op<&$half> for &$half { type Output = $half; fn $op(self, rhs: &$half) -> $half { ops::$Op::$op(*self, *rhs) } }
        impl ops::$Assign for $half { fn $assign(&mut self, rhs: $half) { *self = ops::$Op::$op(*self, rhs); } }
        impl ops::$Assign<&$half> for $half { fn $assign(&mut self, rhs: &$half) { *self = ops::$Op::$op(*self, *rhs); } }
    )*};
}

/// Methods that work in `f32`, and round its result.
macro_rules! half_methods {
    ($($name:ident($($arg:ident),*))*) => {$(
        pub fn $name(self $(, $arg: Self)*) -> Self { Self::from_f32(self.to_f32().$name($($arg.to_f32()),*)) }
    )*};
}

macro_rules! half {
    ($half:ident, $fraction:literal) => {
        #[derive(Clone, Copy, Default)]
        pub struct $half(u16);

        impl $half {
            const BIAS: i32 = (1 << (14 - $fraction)) - 1;
            pub const MANTISSA_DIGITS: u32 = $fraction + 1;
            pub const INFINITY: Self = Self(0x7fff >> $fraction << $fraction);
            pub const NEG_INFINITY: Self = Self(Self::INFINITY.0 | 0x8000);
            pub const NAN: Self = Self(Self::INFINITY.0 | 1 << ($fraction - 1));
            pub const MAX: Self = Self(Self::INFINITY.0 - 1);
            pub const MIN: Self = Self(Self::MAX.0 | 0x8000);
            pub const MIN_POSITIVE: Self = Self(1 << $fraction);
            pub const EPSILON: Self = Self(((Self::BIAS - $fraction) as u16) << $fraction);
            const ONE: Self = Self::from_int(1);

            pub const fn from_bits(bits: u16) -> Self { Self(bits) }
            pub const fn to_bits(self) -> u16 { self.0 }
            pub const fn from_le_bytes(bytes: [u8; 2]) -> Self { Self(u16::from_le_bytes(bytes)) }
            pub const fn to_le_bytes(self) -> [u8; 2] { self.0.to_le_bytes() }
            pub const fn from_be_bytes(bytes: [u8; 2]) -> Self { Self(u16::from_be_bytes(bytes)) }
            pub const fn to_be_bytes(self) -> [u8; 2] { self.0.to_be_bytes() }
            pub const fn from_int(value: i128) -> Self { Self(round_to_half(value < 0, value.unsigned_abs() as u64, 0, $fraction)) }
            pub const fn from_f32(value: f32) -> Self { Self::from_f64(value as f64) }
            pub const fn from_f64(value: f64) -> Self {
                if value.is_nan() { return Self::NAN; }
                let (exponent, fraction) = ((value.to_bits() >> 52 & 0x7ff) as i32, value.to_bits() & ((1 << 52) - 1));
                Self(round_to_half(value.is_sign_negative(), fraction | ((exponent != 0) as u64) << 52, exponent - 1075, $fraction))
            }
            pub const fn to_f32(self) -> f32 { self.to_f64() as f32 }
            pub const fn to_f64(self) -> f64 {
                let (exponent, fraction) = ((self.abs().0 >> $fraction) as i32, self.0 & ((1 << $fraction) - 1));
                let (units, exponent) = if exponent == 0 { (fraction, 1) } else { (fraction | 1 << $fraction, exponent) };
                let unit = f64::from_bits(((exponent - Self::BIAS - $fraction + 1023) as u64) << 52);
                let size = if self.is_nan() { f64::NAN } else if self.is_infinite() { f64::INFINITY } else { units as f64 * unit };
                if self.is_sign_negative() { -size } else { size }
            }

            pub const fn abs(self) -> Self { Self(self.0 & 0x7fff) }
            pub const fn is_nan(self) -> bool { self.abs().0 > Self::INFINITY.0 }
            pub const fn is_infinite(self) -> bool { self.abs().0 == Self::INFINITY.0 }
            pub const fn is_finite(self) -> bool { self.abs().0 < Self::INFINITY.0 }
            pub const fn is_normal(self) -> bool { self.is_finite() && self.abs().0 >= Self::MIN_POSITIVE.0 }
            pub const fn is_subnormal(self) -> bool { self.abs().0 != 0 && self.abs().0 < Self::MIN_POSITIVE.0 }
            pub const fn is_sign_negative(self) -> bool { self.0 >= 0x8000 }
            pub const fn is_sign_positive(self) -> bool { self.0 < 0x8000 }
            pub fn total_cmp(&self, other: &Self) -> core::cmp::Ordering { self.to_f64().total_cmp(&other.to_f64()) }
            pub fn mul_add(self, a: Self, b: Self) -> Self { Self::from_f64(self.to_f64().mul_add(a.to_f64(), b.to_f64())) }
            pub fn sin_cos(self) -> (Self, Self) { (self.sin(), self.cos()) }
            pub fn powi(self, exponent: i32) -> Self {
                let (mut rest, mut base, mut power) = (exponent.unsigned_abs(), self, Self::ONE);
                while rest != 0 {
                    if rest & 1 != 0 { power *= base; }
                    base *= base;
                    rest >>= 1;
                }
                if exponent < 0 { Self::ONE / power } else { power }
            }
            half_methods! {
                signum() floor() ceil() trunc() round() round_ties_even() fract() recip() sqrt() cbrt() exp() exp2()
                exp_m1() ln() ln_1p() log2() log10() sin() cos() tan() asin() acos() atan() sinh() cosh() tanh()
                copysign(a) min(a) max(a) powf(a) hypot(a) atan2(a) rem_euclid(a) clamp(a, b)
            }
        }

        half_operators!($half: Add add AddAssign add_assign Sub sub SubAssign sub_assign Mul mul MulAssign mul_assign
                               Div div DivAssign div_assign Rem rem RemAssign rem_assign);
        impl ops::Neg for $half { type Output = $half; fn neg(self) -> $half { Self(self.0 ^ 0x8000) } }
        impl ops::Neg for &$half { type Output = $half; fn neg(self) -> $half { -*self } }
        impl PartialEq for $half { fn eq(&self, other: &Self) -> bool { self.to_f64() == other.to_f64() } }
        impl PartialOrd for $half { fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> { self.to_f64().partial_cmp(&other.to_f64()) } }
        impl fmt::Debug for $half { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { fmt::Debug::fmt(&self.to_f32(), f) } }
        impl fmt::Display for $half { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { fmt::Display::fmt(&self.to_f32(), f) } }
        impl core::iter::Sum for $half { fn sum<I: Iterator<Item = Self>>(items: I) -> Self { items.fold(Self(0x8000), |a, b| a + b) } }
        impl<'a> core::iter::Sum<&'a $half> for $half { fn sum<I: Iterator<Item = &'a Self>>(items: I) -> Self { items.copied().sum() } }
        impl core::iter::Product for $half { fn product<I: Iterator<Item = Self>>(items: I) -> Self { items.fold(Self::ONE, |a, b| a * b) } }
        impl<'a> core::iter::Product<&'a $half> for $half { fn product<I: Iterator<Item = &'a Self>>(items: I) -> Self { items.copied().product() } }
        impl From<u8> for $half { fn from(value: u8) -> Self { Self::from_int(value as i128) } }
        impl From<i8> for $half { fn from(value: i8) -> Self { Self::from_int(value as i128) } }
        impl From<$half> for f32 { fn from(value: $half) -> f32 { value.to_f32() } }
        impl From<$half> for f64 { fn from(value: $half) -> f64 { value.to_f64() } }
    };
}
half!(f16, 10);
half!(bf16, 7);
