#![no_std]
#![allow(improper_ctypes_definitions)]

#[repr(C)]
pub struct Point {
    x: f32,
    y: f32,
}

#[repr(C)]
pub struct Body {
    at: Point,
    id: u64,
    is_fixed: bool,
    sides: [Side; 3],
}

#[repr(C)]
pub struct Colour(u8, u8, u8);

#[repr(i8)]
#[derive(Clone, Copy)]
pub enum Side {
    Left = -1,
    Right = 1,
}

static SQUARES: [u32; 4] = [0, 1, 4, 9];

extern "C" {
    fn expf(x: f32) -> f32;
}

mod private {
    #[no_mangle]
    pub extern "C" fn drag(speed: f32, area: f32) -> f32 {
        0.5 * units::AIR_DENSITY * speed * speed * area
    }
}

#[no_mangle]
pub extern "C" fn unfused(a: f32, b: f32, c: f32) -> f32 {
    a * b + c
}

#[no_mangle]
pub extern "C" fn remainder(a: f32, b: f32) -> f32 {
    a % b
}

#[no_mangle]
pub extern "C" fn decay(time: f32) -> f32 {
    unsafe { expf(-time) }
}

#[no_mangle]
pub extern "C" fn moved(mut body: Body, by: Point, side: Side, is_fixed: bool) -> Body {
    body.at = Point { x: body.at.x + by.x, y: body.at.y + by.y };
    body.sides[1] = side;
    Body { is_fixed, ..body }
}

#[no_mangle]
pub extern "C" fn rotated(colour: Colour, small: i8) -> Colour {
    Colour(colour.1, colour.2, (i32::from(small) + 200) as u8)
}

#[no_mangle]
pub extern "C" fn sort(values: &mut [i32], same_as: &[i32]) -> bool {
    for end in 1..values.len() {
        let at = values[..end].partition_point(|&value| value <= values[end]);
        (at..end).rev().for_each(|i| values.swap(i, i + 1));
    }
    values == same_as
}

/// # Safety
/// `values` leads to `count` numbers.
#[no_mangle]
pub unsafe extern "C" fn add_up(values: *const f64, count: usize, total: &mut f64) {
    *total += core::slice::from_raw_parts(values, count).iter().sum::<f64>();
}

#[no_mangle]
#[inline(never)]
pub extern "C" fn square(root: usize) -> u32 {
    assert!(root != 7, "seven is unlucky");
    SQUARES[root]
}

#[no_mangle]
pub extern "C" fn root(mut x: f64) -> f64 {
    #[cfg(target_arch = "x86_64")]
    unsafe { core::arch::asm!("sqrtsd {x}, {x}", x = inout(xmm_reg) x, options(nostack, nomem, pure)) };
    #[cfg(not(target_arch = "x86_64"))]
    (0..8).fold(x, |square, _| { x = (x + square / x) / 2.0; square });
    x
}

#[no_mangle]
pub fn native(point: Point) -> f32 {
    point.x
}

#[no_mangle]
pub extern "C" fn recurse(depth: u32) -> u32 {
    assert!(depth < 100);
    if depth < 2 { depth } else { recurse(depth - 1) * recurse(depth - 2) + 1 }
}

#[no_mangle]
pub extern "C" fn spilled(a: &[u64], b: &[u64], c: &[u64], d: &[u64], e: &mut [u64], f: &u64, g: Colour) -> usize {
    e[0] = a[0] + b[0] + c[0] + d[2] + f + g.1 as u64;
    d.len() * 10 + e.len()
}

#[no_mangle]
pub extern "C" fn negated(x: i16) -> i64 {
    x.wrapping_neg().into()
}

#[no_mangle]
pub extern "C" fn magnitude(x: i32) -> f32 {
    x.unsigned_abs() as f32
}

#[no_mangle]
pub extern "C" fn largest(a: i32, b: i32, c: i32) -> i32 {
    a.max(b.wrapping_neg()).max(c)
}
