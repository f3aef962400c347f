"""Grids against NumPy, and structs of buffers."""

import inspect
from types import SimpleNamespace

import numpy as np
import pytest
from frameworks import need

import polyc

SOURCE = """
use core::sync::atomic::Ordering::Relaxed;
type Colour = [f32; 3];

#[kernel(T = [u8, f64, Colour])]
fn gather<T: Copy>(grid: &Grid<T, 4>, at: &[u32; 4], out: &mut T) { *out = grid[at.map(|i| i as usize)]; }

#[kernel]
fn sample(grid: &Grid<f64, 2>, at: &[f64; 2], out: &mut f64) { *out = grid.interpolate(*at); }

#[kernel]
fn scatter(space: &Space, x: &u32, turned: &mut Grid<u32, 2>, counts: &Grid<AtomicU32, 2>) {
    turned[[space.x(), space.y()]] = *x;
    counts[[space.y() % 2, *x as usize % 3]].fetch_add(1, Relaxed);
}

struct Scale(f32, u8);
struct Lookup<'a> { table: &'a Grid<'a, f32, 2>, r#in: Scale }
/// What a cell may look up.
struct Tables<'a, T> { offsets: &'a [T], lookup: Lookup<'a>, visits: &'a [AtomicU32] }

#[kernel(T = [u8, i32])]
fn look_up<T: poly::num::Num>(space: &Space, tables: &Tables<T>, out: &mut f32) {
    tables.visits[0].fetch_add(1, Relaxed);
    *out = tables.lookup.table[[space.x(), tables.offsets[space.x()].to_usize()]] * tables.lookup.r#in.0;
}
"""


@pytest.fixture(scope="module")
def grids():
    return polyc.compile(SOURCE)


def random_view(xp, rng, shape, dtype, element=(), may_repeat=True):
    """The same random elements in a NumPy array, and in a view that is sliced, reversed, turned or broadcast."""
    order, has_negative_strides = rng.permutation(len(shape)), not hasattr(xp, "torch")
    steps = rng.choice([1, 1, 2, -1, -2] if has_negative_strides else [1, 1, 2], len(shape))
    is_repeated = (rng.random(len(shape)) < 0.15) & may_repeat
    kept = np.where(is_repeated, 1, shape)
    whole = rng.integers(0, 200, (*(kept * abs(steps) + 1)[order], *element)).astype(dtype)

    def view_of(array, turn, repeat):
        array = turn(array, (*map(int, np.argsort(order)), *range(len(shape), array.ndim)))
        array = array[tuple(slice(None, None, int(step)) for step in steps)][tuple(slice(int(n)) for n in kept)]
        return repeat(array, (*map(int, shape), *element)) if is_repeated.any() else array

    library = getattr(xp, "torch", getattr(xp, "cupy", np))
    turn = library.permute if hasattr(xp, "torch") else library.transpose
    return view_of(whole, np.transpose, np.broadcast_to), view_of(xp.put(whole), turn, library.broadcast_to)


@pytest.mark.parametrize(("dtype", "element"), [(np.uint8, ()), (np.float64, ()), (np.float32, (3,))])
def test_any_shape_and_strides(grids, xp, dtype, element):
    rng = np.random.default_rng(1)
    for _ in range(40):
        shape = rng.integers(1, 6, 4)
        expected, grid = random_view(xp, rng, shape, dtype, element)
        at, out = rng.integers(0, shape, (50, 4), np.uint32), xp.zeros((50, *element), dtype)
        grids.gather.run(grid, xp.put(at), out)
        np.testing.assert_array_equal(xp.get(out), expected[tuple(at.T)])


def random_stencil(rng, rank):
    """Its source, and the same in NumPy. Each term reads a neighbour, and treats the edges in one of five ways."""
    names, ways = "zyx"[-rank:], ["clamped", "wrapped", "get", "guarded", "min"]
    terms = [(way, rng.integers(-2, 3, rank)) for way in ways + ways[:2]]
    lines = [f"let {name} = space.{name}() as isize;" for name in names] + ["let shape = u.shape();"]
    for way, offsets in terms:
        signed = [f"({name} + {offset})" for name, offset in zip(names, offsets, strict=True)]
        unsigned = ", ".join(f"{each} as usize" for each in signed)
        guard = " && ".join(f"{each} >= 0 && {each} < shape[{i}] as isize" for i, each in enumerate(signed))
        nearest = ", ".join(f"({each}.max(0) as usize).min(shape[{i}] - 1)" for i, each in enumerate(signed))
        value = {
            "get": f"u.get([{unsigned}]).copied().unwrap_or(0)",
            "guarded": f"if {guard} {{ u[[{unsigned}]] }} else {{ 0 }}",
            "min": f"u[[{nearest}]]",
        }.get(way, f"u.{way}([{', '.join(signed)}])")
        lines.append(f"*out = 3 * *out + {value};")

    def in_numpy(u, space):
        out, extents = np.zeros(space, np.int32), np.reshape(u.shape, (-1,) + (1,) * rank)
        for way, offsets in terms:
            at = np.indices(space) + offsets.reshape(extents.shape)
            value = u[tuple(at % extents if way == "wrapped" else at.clip(0, extents - 1))]
            out = 3 * out + (value * ((at >= 0) & (at < extents)).all(0) if way in ("get", "guarded") else value)
        return out

    return (
        f"#[kernel] fn stencil(space: &Space, u: &Grid<i32, {rank}>, out: &mut i32) {{ {' '.join(lines)} }}",
        in_numpy,
    )


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_random_stencils(xp, rank):
    rng = np.random.default_rng(rank)
    source, in_numpy = random_stencil(rng, rank)
    stencil = polyc.compile(source).stencil
    # A GPU takes columns only in a large launch.
    large = [] if xp.device == "cpu" else [[(1_200_000,), (1101, 1103), (101, 110, 109)][rank - 1]] * 2
    for trial, space in enumerate(large + [tuple(map(int, rng.integers(1, 24, rank))) for _ in range(30)]):
        shape = np.maximum(1, space + rng.integers(-3, 4, rank) * (trial % 3 == 0))
        expected, u = random_view(xp, rng, shape, np.int32)
        out = xp.zeros(space, np.int32)
        stencil.run(u if trial % 2 else xp.put(np.ascontiguousarray(expected)), out)
        np.testing.assert_array_equal(xp.get(out), in_numpy(expected, space))


def test_interpolation(grids, xp):
    rng = np.random.default_rng(2)
    expected, grid = random_view(xp, rng, (5, 7), np.float64)
    at, out = rng.uniform(-2, 9, (100, 2)), xp.zeros(100, np.float64)
    grids.sample.run(grid, xp.put(at), out)
    wanted = [np.interp(y, range(5), [np.interp(x, range(7), row) for row in expected]) for y, x in at]
    np.testing.assert_allclose(xp.get(out), wanted, rtol=1e-12)


def test_writing_and_atomics(grids, xp):
    rng = np.random.default_rng(3)
    x = rng.integers(0, 99, (6, 9), np.uint32)
    turned, counts = xp.zeros((9, 12), np.uint32), xp.zeros((3, 2), np.uint32)
    assert not hasattr(grids.scatter, "run")
    grids.scatter.run_unchecked(xp.put(x), turned[:, ::2], counts.T)
    np.testing.assert_array_equal(xp.get(turned), np.stack([x.T, 0 * x.T], -1).reshape(9, 12))
    assert xp.get(counts).T.tolist() == [np.bincount(x[first::2].ravel() % 3).tolist() for first in (0, 1)]


def test_the_axes_choose_an_overload():
    source = "#[kernel(N = [1, 2])] fn axes<const N: usize>(_: &Grid<f64, N>, out: &mut u64) { *out = N as u64; }"
    out = np.zeros(1, np.uint64)
    polyc.compile(source).axes.run(np.zeros((1, 3)), out)
    assert out.tolist() == [2]


def test_jax_arrays_are_read(grids):
    jax = need("jax")
    grid, out = np.arange(24, dtype=np.uint8).reshape(1, 2, 3, 4), np.zeros(1, np.uint8)
    grids.gather.run(jax.device_put(grid, jax.devices("cpu")[0]), np.uint32([[0, 1, 2, 1]]), out)
    assert out.tolist() == [21]


def test_refusals(grids):
    at, out, memory = np.zeros((2, 2)), np.zeros(2), np.zeros((4, 4), np.uint32)
    with pytest.raises(polyc.Error, match=r"`grid` has the shape \(6,\), but it is a grid of 2 axes"):
        grids.sample.run(np.zeros(6), at, out)
    with pytest.raises(polyc.Fault, match="index 0 is out of bounds for length 0"):
        grids.sample.run(np.zeros((3, 0)), at, out)
    with pytest.raises(polyc.Error, match="`grid` overlaps `out`"):
        grids.sample.run(at[::-1], at.copy(), at[0])
    with pytest.raises(polyc.Error, match="`turned` overlaps itself"):
        grids.scatter.run_unchecked(
            memory[:2, :2], np.lib.stride_tricks.as_strided(memory[2], (2, 2), (4, 4)), memory[3:]
        )
    with pytest.raises(polyc.Error, match="`grid` has a stride of 16 bytes, which is no multiple of its elements' 12"):
        pixels = np.zeros((1, 1, 1, 2, 4), np.float32)
        grids.gather.run(pixels[..., :3], memory[:1], np.zeros((1, 3), np.float32))


def make_tables(grids, xp):
    lookup = grids.Lookup(table=xp.put(np.float32([[1, 2], [3, 4]])).T, in_=grids.Scale(10, 0))
    return grids.Tables(xp.put(np.int32([1, 0])), lookup, xp.zeros(1, np.uint32))


def test_a_struct_of_buffers(grids, xp):
    tables, out = make_tables(grids, xp), xp.zeros(2)
    grids.look_up.run(tables, out)
    assert xp.get(out).tolist() == [30, 20]
    tables.offsets = xp.put(np.uint8([0, 1]))
    grids.look_up.run(out=out, tables=vars(tables))
    assert xp.get(out).tolist() == [10, 40] and xp.get(tables.visits).tolist() == [4]


def test_a_struct_is_described_and_its_errors_name_the_field(grids):
    kernel, out = grids.look_up["i32"], np.zeros(2, np.float32)
    assert list(inspect.signature(kernel.run).parameters)[:2] == ["tables", "out"]
    assert kernel.parameters["tables.lookup.table"].annotation() == "&Grid<f32, 2>"
    assert grids.Tables.__doc__ == "What a cell may look up."
    tables = make_tables(grids, SimpleNamespace(put=np.array, zeros=np.zeros))
    with pytest.raises(polyc.Error, match=r"`tables\.lookup\.table` overlaps `out`"):
        kernel.run(tables, tables.lookup.table[0])
    with pytest.raises(polyc.ArgumentError, match=r"`tables` must be a `Tables<i32>`.* no field `offsets`"):
        kernel.run(out, out)
    tables.offsets = np.zeros(2)
    with pytest.raises(polyc.ArgumentError, match=r"`tables\.offsets` has the dtype float64"):
        kernel.run(tables, out)


def test_tuning_leaves_a_struct_and_a_strided_grid_as_they_were(grids, xp):
    tables, out = make_tables(grids, xp), xp.zeros(2)
    grids.look_up.tune(tables, out, time_limit=0.5)
    turned, counts = xp.put(np.ones((2, 4), np.uint32)), xp.zeros((2, 3), np.uint32)
    grids.scatter.tune(xp.zeros((2, 2), np.uint32), turned[:, ::2], counts, time_limit=0.5)
    assert xp.get(turned).all() and not any(xp.get(each).any() for each in (tables.visits, out, counts))
