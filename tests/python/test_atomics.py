"""Atomic updates that are combined on chip, against NumPy's."""

import numpy as np
import pytest

import polyc

SOURCE = """
use core::sync::atomic::Ordering::Relaxed;
use poly::par::*;

fn bump(bin: &AtomicU32) { bin.fetch_add(1, Relaxed); }

#[kernel]
fn histogram(key: &i32, bins: &[AtomicU32]) { bump(&bins[*key as usize]); }

#[kernel]
fn by_rows(#[row] keys: &[i32], bins: &[AtomicU32]) { keys.par_iter().for_each(|key| bump(&bins[*key as usize])); }

#[kernel]
fn total(x: &f32, sum: &[AtomicF32]) { sum[0].fetch_add(*x, Relaxed); }

#[kernel]
fn figures(x: &i64, whole: &[AtomicI64], real: &[AtomicF64]) {
    whole[0].fetch_add(*x, Relaxed);
    whole[1].fetch_min(*x, Relaxed);
    whole[2].fetch_max(*x, Relaxed);
    whole[4].fetch_and(*x | 0xff00, Relaxed);
    whole[5].fetch_or(*x & 0xff00, Relaxed);
    whole[6].fetch_xor(*x, Relaxed);
    let x = if *x % 2 == 0 { f64::NAN } else { *x as f64 };
    real[0].fetch_min(x, Relaxed);
    real[1].fetch_max(x, Relaxed);
}

#[kernel]
fn by_key(key: &i32, x: &i32, sums: &[AtomicF32], least: &[AtomicI32], wide: &[AtomicI64]) {
    sums[*key as usize % sums.len()].fetch_sub(*x as f32, Relaxed);
    least[*key as usize % least.len()].fetch_min(*x, Relaxed);
    wide[*key as usize % wide.len()].fetch_add((*x as i64) << 30, Relaxed);
}

#[kernel]
fn joined(key: &i32, bins: &[AtomicU32], odd: &[AtomicI32], #[sum] sum: &mut i32) {
    bump(&bins[*key as usize]);
    odd[0].fetch_add(*key % 2, Relaxed);
    *sum = *key;
}

#[kernel]
fn places(key: &i32, wanted: &i32, ends: &[AtomicI64], start: &mut i64) {
    if *wanted != 0 { *start = ends[*key as usize].fetch_add(*wanted as i64, Relaxed); }
}
"""
UNEVEN = """
use core::sync::atomic::Ordering::Relaxed;

#[kernel({})]
fn tally(key: &i32, bins: &[AtomicI32], rounds: &[AtomicI64]) {{
    {}
    let mut x = 1.0f32;
    for round in 0..*key % 32 {{
        x = x.sin() + x.cos();
        bins[round as usize].fetch_add((x < 2.0) as i32, Relaxed);
        rounds[0].fetch_add(1, Relaxed);
    }}
}}
"""
HINT = "poly::hint::regroup_by(*key);"
PLANS = {
    "auto": ("", ""),
    "in turn": ('schedule = "split", cells = 16', ""),
    "odd block": ('schedule = "split", block = 100', ""),
    "regroup": ('schedule = "regroup"', ""),
    "refill": ('schedule = "refill"', ""),
    "pool": ('schedule = "pool"', ""),
    "sorted launch": ('sort = "launch"', HINT),
}


@pytest.fixture(scope="module")
def atomics():
    return polyc.compile(SOURCE)


def integers(least, most, count, dtype=np.int32):
    return np.random.default_rng(count).integers(least, most, count, dtype)


@pytest.mark.parametrize("bins", [1, 256, 4097, 12031, 12032])
def test_a_histogram_of_any_size_is_added_to(atomics, xp, bins):
    for cells, skip in [(1, 0), (1001, 0), (600_003, 0), (600_003, 1)]:
        keys = integers(0, bins, cells)
        counts = xp.put(np.full(bins, 7, np.uint32))
        atomics.histogram.run(xp.put(keys)[skip:], counts)
        np.testing.assert_array_equal(xp.get(counts), 7 + np.bincount(keys[skip:], minlength=bins))


def test_a_parallel_loop_may_count(atomics, xp):
    keys, counts = integers(0, 9, 100_000), xp.zeros(9, np.uint32)
    atomics.by_rows.run(xp.put(keys.reshape(100, 1000)), counts)
    np.testing.assert_array_equal(xp.get(counts), np.bincount(keys))


def test_a_limit_holds(atomics, xp):
    keys, counts = integers(0, 9, 100_000), xp.zeros(9, np.uint32)
    for limit in (0, 50_001):
        atomics.histogram.run(xp.put(keys), counts, limit=xp.put(np.int32([limit])))
    np.testing.assert_array_equal(xp.get(counts), np.bincount(keys[:50_001]))


def test_a_fault_ends_the_launch(atomics, xp):
    keys = integers(0, 256, 600_003)
    keys[123_457] = 256
    with pytest.raises(polyc.Fault, match=r"index 256 is out of bounds for length 256 \(cell 123457\)"):
        atomics.histogram.run(xp.put(keys), xp.zeros(256, np.uint32))
        polyc.synchronize()
    with pytest.raises(polyc.Fault, match="index 4 is out of bounds for length 3"):
        atomics.figures.run(xp.put(np.arange(100_000)), xp.zeros(3, np.int64), xp.zeros(2, np.float64))
        polyc.synchronize()


def test_a_sum_of_floats_neither_stalls_nor_flushes(atomics, xp):
    def total(start, value, cells):
        result = xp.put(np.float32([start]))
        atomics.total.run(xp.broadcast(xp.put(np.float32([value])), (cells, 1)), result)
        return xp.get(result)[0]

    assert total(0, 1, 1 << 26) == 1 << 26
    assert total(0, 2.0**-149, 100_000) == np.float32(100_000 * 2.0**-149)
    assert np.signbit(total(-0.0, -0.0, 1000)) and not np.signbit(total(-0.0, 0.0, 1000))


def test_each_element_has_its_own_update(atomics, xp):
    x = integers(-(1 << 62), 1 << 62, 300_001, np.int64)
    whole, real = xp.put(np.int64([1, 0, 0, 99, -1, 1, 0])), xp.put(np.float64([np.nan, 0]))
    atomics.figures.run(xp.put(x), whole, real)
    assert xp.get(whole).tolist() == [1 + x.sum(), x.min(), x.max(), 99, 0xFF00, 0xFF01, np.bitwise_xor.reduce(x)]
    odd = x[x % 2 != 0].astype(np.float64)
    assert xp.get(real).tolist() == [odd.min(), odd.max()]


@pytest.mark.parametrize("lengths", [(3, 5, 2), (100, 70_000, 1000), (70_000, 70_001, 70_002)])
def test_short_and_long_buffers_side_by_side(atomics, xp, lengths):
    keys, x = integers(0, 1 << 20, 300_001), integers(-9, 9, 300_002)[1:]
    expected = [np.ones(length, dtype) for length, dtype in zip(lengths, (np.float32, np.int32, np.int64), strict=True)]
    found = [xp.put(each) for each in expected]
    atomics.by_key.run(xp.put(keys), xp.put(x), *found)
    np.subtract.at(expected[0], keys % lengths[0], x)
    np.minimum.at(expected[1], keys % lengths[1], x)
    np.add.at(expected[2], keys % lengths[2], x.astype(np.int64) << 30)
    for got, wanted in zip(found, expected, strict=True):
        np.testing.assert_array_equal(xp.get(got), wanted)


def test_a_kernel_may_also_reduce(atomics, xp):
    keys = integers(0, 100, 300_001)
    bins, odd, total = xp.zeros(100, np.uint32), xp.zeros(1, np.int32), xp.zeros(1, np.int32)
    atomics.joined.run(xp.put(keys), bins, odd, total)
    np.testing.assert_array_equal(xp.get(bins), np.bincount(keys))
    assert (xp.get(odd)[0], xp.get(total)[0]) == (np.sum(keys % 2), keys.sum())


@pytest.mark.parametrize(("counters", "most"), [(1, 1), (1, 5), (3, 1), (3, 5), (200, 5)])
def test_counters_hand_out_each_place_once(atomics, xp, counters, most):
    keys, wanted = integers(0, counters, 100_001), integers(0, most + 1, 100_002)[1:]
    ends, starts = xp.zeros(counters, np.int64), xp.zeros(keys.size, np.int64)
    atomics.places.run(xp.put(keys), xp.put(wanted), ends, starts)
    for key, end in enumerate(xp.get(ends)):
        cells = (keys == key) & (wanted != 0)
        order = np.argsort(xp.get(starts)[cells])
        np.testing.assert_array_equal([*xp.get(starts)[cells][order], end], [0, *np.cumsum(wanted[cells][order])])


@pytest.mark.parametrize("plan", PLANS)
def test_no_plan_changes_a_tally(xp, plan):
    keys = integers(0, 1 << 20, 400_001)
    bins, rounds = xp.zeros(32, np.int32), xp.zeros(1, np.int64)
    polyc.compile(UNEVEN.format(*PLANS[plan])).tally.run(xp.put(keys), bins, rounds)
    assert xp.get(bins).tolist() == [np.sum(keys % 32 > round) for round in range(32)]
    assert xp.get(rounds)[0] == np.sum(keys % 32)


def test_a_usize_has_its_atomic():
    kernel = polyc.compile("#[kernel] fn idle(_counts: &[AtomicUsize]) {}").idle
    assert str(kernel.parameters["_counts"]) == "_counts: &[AtomicUsize]"
