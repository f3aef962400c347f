// Follows an expansion of programs with parallel loops. It does what `parallel.h` does, with one cell after another.
use common::{join, Value};
use poly_support::{AtomicU32, Space};

type Kernel<X, Y> = fn(&Space, &u64, &[X], &mut [Y], &mut u64, &[u32], &[AtomicU32], usize, u64);

trait Element: Value { fn of(bits: u64) -> Self; }
macro_rules! elements {
    ($($int:ty)*; $($float:ty)*) => {
        $(impl Element for $int { fn of(bits: u64) -> $int { bits as $int } })*
        $(impl Element for $float { fn of(bits: u64) -> $float { bits as i16 as $float / 48.0 } })*
    };
}
elements!(u8 u16 u32 u64; f32 f64);

fn noise<T: Element>(count: usize, salt: u64) -> Vec<T> { (0..count as u64).map(|at| T::of(join(at, salt))).collect() }
fn digest<T: Value>(values: impl IntoIterator<Item = T>) -> u64 { values.into_iter().map(T::digest).fold(0, join) }

fn launch<X: Element, Y: Element>(kernel: Kernel<X, Y>, counters: usize, sizes: [usize; 6]) {
    let [cells, x_length, y_length, all_length, n, trap] = sizes;
    std::panic::set_hook(Box::new(|_| {}));
    let run = std::panic::AssertUnwindSafe(|| {
        let (salts, x, mut y) = (noise(cells, 1), noise(cells * x_length, 2), noise(cells * y_length, 3));
        let (mut out, all) = (noise(cells, 4), noise(all_length, 5));
        let counts: Vec<_> = (0..counters + cells).map(|_| AtomicU32::new(0)).collect();
        for cell in 0..cells {
            let (x, y) = (&x[cell * x_length..][..x_length], &mut y[cell * y_length..][..y_length]);
            kernel(&Space::at([cell, 0, 0], [cells, 1, 1]), &salts[cell], x, y, &mut out[cell], &all, &counts, n, trap as u64);
        }
        format!("out={},y={},counts={}", digest(out), digest(y), digest(counts.into_iter().map(AtomicU32::into_inner)))
    });
    println!("{}", std::panic::catch_unwind(run).as_deref().unwrap_or("fault"));
}
