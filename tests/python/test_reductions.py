"""Kernels that reduce over their launch, or append."""

import numpy as np
import pytest

import polyc

SOURCE = """
#[kernel]
fn relax(goal: &f32, x: &mut f32, #[max] residual: &mut f32, #[sum] moved: &mut i32, #[append] far: &mut Option<f32>) {
    let step = 0.5 * (*goal - *x);
    *x += step;
    *residual = step.abs();
    *moved += (step != 0.0) as i32;
    if step.abs() > 1.0 { *far = Some(*x); }
}

fn last<T>(_: T, right: T) -> T { right }

#[kernel(T = [u8, f16, f64])]
fn ends<T: poly::num::Num>(x: &T, #[reduce(last)] latest: &mut T, #[sum] pair: &mut [T; 2], #[min] all: &mut bool) {
    (*latest, *pair, *all) = (*x, [*x, T::ONE], *x > T::ZERO);
}

#[kernel]
fn repeat(#[row] row: &[i32], #[append] out: &mut ArrayVec<i32, 12>) { out.extend(row.iter().copied()); }
"""


@pytest.fixture(scope="module")
def joins():
    return polyc.compile(SOURCE)


@pytest.mark.parametrize("cells", [0, 1, 4097, 2_000_001])
def test_results_overwrite_what_was_there(joins, xp, cells):
    goal = np.arange(cells, dtype=np.float32) % 7
    x, far = xp.put(np.zeros(cells, np.float32)), xp.put(np.full(cells, -1, np.float32))
    residual, moved, count = (xp.put(np.array([99], dtype)) for dtype in (np.float32, np.int32, np.int64))
    joins.relax.run(xp.put(goal), x, residual, moved, (far, count))
    expected = goal[goal > 2] / 2
    assert xp.get(residual)[0] == np.max(goal / 2, initial=-np.inf)
    assert xp.get(moved)[0] == np.count_nonzero(goal)
    assert xp.get(count)[0] == len(expected)
    assert np.array_equal(xp.get(far), np.pad(expected, (0, cells - len(expected)), constant_values=-1))


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float64])
def test_a_generic_kernel_takes_scalars(joins, dtype):
    latest, every = polyc.Scalar(0, dtype, device="cpu"), np.zeros(1, bool)
    pair = np.zeros(2, dtype)
    joins.ends.run(np.array([3, 1, 4, 1, 5], dtype), latest, pair, every)
    assert (latest.read(), pair.tolist(), every[0]) == (5, [14, 5], True)


def test_ragged_rows_are_appended(joins):
    values, out, count = np.arange(20, dtype=np.int32), np.zeros(20, np.int32), np.zeros(1, np.uint64)
    joins.repeat.run((values, np.array([2, 2, 14, 17])), (out, count))
    assert out[: count[0]].tolist() == list(range(2, 17))


def test_wrong_arguments_are_refused(joins):
    rows, out, count = np.ones((3, 2), np.int32), np.zeros(6, np.int32), np.zeros(1, np.int64)
    with pytest.raises(polyc.Fault, match="`out` has room for 5 items, but the cells appended 6"):
        joins.repeat.run(rows, (out[:5], count))
    with pytest.raises(TypeError, match="count"):
        joins.repeat.run(rows, out)
    with pytest.raises(polyc.Error, match="overlaps"):
        joins.repeat.run(rows, (rows, count))
    with pytest.raises(polyc.Error, match="one value"):
        joins.ends.run(np.ones(3), np.zeros(3), np.zeros(2), np.zeros(1, bool))


def test_signatures_show_the_attributes(joins):
    assert "#[append] out: &mut ArrayVec<i32, N>" in repr(joins.repeat)
