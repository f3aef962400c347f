use super::poly::num::Num;

/// An `f64` has a function of its own; the narrower floats go through `f32`'s.
macro_rules! of_floats {
    ($($name:ident($($arg:ident),*))*) => {$(
        pub fn $name<T: Num>($($arg: T),*) -> T {
            if size_of::<T>() == 8 { T::from_f64(f64::$name($($arg.to_f64()),*)) } else { T::from_f32(f32::$name($($arg.to_f32()),*)) }
        }
    )*};
}
of_floats! {
    abs(x) floor(x) ceil(x) trunc(x) round(x) sqrt(x) cbrt(x) exp(x) exp2(x) exp_m1(x) ln(x) ln_1p(x) log2(x) log10(x)
    sin(x) cos(x) tan(x) asin(x) acos(x) atan(x) sinh(x) cosh(x) tanh(x)
    copysign(x, y) powf(x, y) hypot(x, y) atan2(x, y) mul_add(x, y, z)
}

pub fn min<T: Num>(a: T, b: T) -> T { if b < a || a != a { b } else { a } }
pub fn max<T: Num>(a: T, b: T) -> T { if b > a || a != a { b } else { a } }

/// For unsigned integers of up to 64 bits.
pub const fn mul_high<T: Copy>(a: T, b: T) -> T {
    union Wide<T: Copy> { all: u128, low: T }
    let (mut x, mut y) = (Wide::<T> { all: 0 }, Wide::<T> { all: 0 });
    (x.low, y.low) = (a, b);
    // Every byte of the unions has been written, and the machine is little-endian.
    unsafe { Wide::<T> { all: x.all * y.all >> (8 * size_of::<T>()) }.low }
}

// The library takes each element once, from a slice that outlives the result. Unlike Poly's, these check their indices.
pub fn element<'a, T>(slice: &[T], index: usize) -> &'a T { unsafe { &*(&raw const slice[index]) } }
pub fn element_mut<'a, T>(slice: &mut [T], index: usize) -> &'a mut T { unsafe { &mut *(&raw mut slice[index]) } }
pub fn subslice<'a, T>(slice: &[T], start: usize, end: usize) -> &'a [T] { unsafe { &*(&raw const slice[start..end]) } }
pub fn subslice_mut<'a, T>(slice: &mut [T], start: usize, end: usize) -> &'a mut [T] { unsafe { &mut *(&raw mut slice[start..end]) } }
pub fn in_slice(index: usize) -> usize { index }
pub fn check_index(index: usize, len: usize) { assert!(index < len, "index out of bounds: the len is {len} but the index is {index}"); }

pub fn is_on_cpu() -> bool { true }

mod libm {
    unsafe extern "C" {
        pub safe fn erf(x: f64) -> f64;
        pub safe fn erff(x: f32) -> f32;
        pub safe fn erfc(x: f64) -> f64;
        pub safe fn erfcf(x: f32) -> f32;
    }
}

pub fn erf<T: Num>(x: T) -> T { if size_of::<T>() == 8 { T::from_f64(libm::erf(x.to_f64())) } else { T::from_f32(libm::erff(x.to_f32())) } }
pub fn erfc<T: Num>(x: T) -> T { if size_of::<T>() == 8 { T::from_f64(libm::erfc(x.to_f64())) } else { T::from_f32(libm::erfcf(x.to_f32())) } }
pub fn rsqrt<T: Num>(x: T) -> T { T::from_f64(1.0 / x.to_f64().sqrt()) }
pub fn sin_pi<T: Num>(x: T) -> T { T::from_f64(sin_pi_turned(x.to_f64(), 0)) }
pub fn cos_pi<T: Num>(x: T) -> T { T::from_f64(sin_pi_turned(x.to_f64(), 1)) }

/// `sin(π x + quarter_turns π / 2)`, reduced exactly before π is multiplied in.
fn sin_pi_turned(x: f64, quarter_turns: i32) -> f64 {
    let quarters = (x % 2.0 * 2.0).round_ties_even();
    let angle = core::f64::consts::PI * (x % 2.0 - quarters / 2.0);
    match (quarters as i32 + quarter_turns) & 3 {
        0 | 2 if angle == 0.0 => if quarter_turns == 0 { 0f64.copysign(x) } else { 0.0 },
        0 => angle.sin(),
        1 => angle.cos(),
        2 => -angle.sin(),
        _ => -angle.cos(),
    }
}
