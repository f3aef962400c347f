pub use core::iter::*;

/// Rust's own is unstable.
pub trait Step: Copy { fn steps_forward(start: Self, count: usize) -> Self; }

macro_rules! steps {
    ($($int:ty)*) => {$(
        impl Step for $int { fn steps_forward(start: $int, count: usize) -> $int { start.wrapping_add(count as $int) } }
    )*};
}
steps!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

pub mod few {
    use core::iter::{empty, once, Product, Sum};

    pub fn sum_of_none<S: Sum>() -> S { empty::<S>().sum() }
    pub fn sum_of_one<S: Sum<A>, A>(item: A) -> S { once(item).sum() }
    pub fn sum_of_two<S: Sum>(left: S, right: S) -> S { [left, right].into_iter().sum() }

    pub fn product_of_none<P: Product>() -> P { empty::<P>().product() }
    pub fn product_of_one<P: Product<A>, A>(item: A) -> P { once(item).product() }
    pub fn product_of_two<P: Product>(left: P, right: P) -> P { [left, right].into_iter().product() }
}
