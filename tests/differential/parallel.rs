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

fn tree(values: &[u64]) -> u64 {
    let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
    if left.is_empty() { right[0] } else { join(tree(left), tree(right)) }
}

fn offsets(cells: usize, length: usize, is_ragged: bool) -> Vec<usize> {
    let mut offsets = vec![0];
    for cell in 0..cells {
        let bits = join(cell as u64, 6) as usize;
        offsets.push(offsets[cell] + if !is_ragged || bits % 4 == 0 { length } else { (length + 1) * (bits % 61) / 200 });
    }
    offsets
}

fn launch<X: Element, Y: Element>(kernel: Kernel<X, Y>, counters: usize, sizes: [usize; 8]) {
    let [cells, x_length, y_length, all_length, n, trap, is_ragged, is_joined] = sizes;
    let [x_at, y_at] = [x_length, y_length].map(|length| offsets(cells, length, is_ragged != 0));
    std::panic::set_hook(Box::new(|_| {}));
    let run = std::panic::AssertUnwindSafe(|| {
        let (salts, x, mut y) = (noise(cells, 1), noise(x_at[cells], 2), noise(y_at[cells], 3));
        let (mut out, all) = (if is_joined != 0 { vec![0; cells] } else { noise(cells, 4) }, noise(all_length, 5));
        let counts: Vec<_> = (0..counters + cells).map(|_| AtomicU32::new(0)).collect();
        for cell in 0..cells {
            let (x, y) = (&x[x_at[cell]..x_at[cell + 1]], &mut y[y_at[cell]..y_at[cell + 1]]);
            kernel(&Space::at([cell, 0, 0], [cells, 1, 1]), &salts[cell], x, y, &mut out[cell], &all, &counts, n, trap as u64);
        }
        if is_joined != 0 { out = vec![tree(&out)]; }
        format!("out={},y={},counts={}", digest(out), digest(y), digest(counts.into_iter().map(AtomicU32::into_inner)))
    });
    println!("{}", std::panic::catch_unwind(run).as_deref().unwrap_or("fault"));
}
