"""Seeded random shapes, strides and types, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from frameworks import FRAMEWORKS
from numpy.testing import assert_array_equal

import polyc

SOURCE = Path(__file__).with_name("strides.poly")
ROUNDS = 40


@pytest.fixture(params=["numpy", "cupy"])
def xp(request):
    return FRAMEWORKS[request.param]()


@pytest.fixture(scope="module")
def module():
    return polyc.load(SOURCE)


def random_shapes(random):
    yield (1030, 1040)
    for _ in range(ROUNDS):
        shape = random.choice([1, 2, 3, 4, 5, 8, 16, 33, 64, 100], random.integers(1, 7))
        while shape.prod() > 40_000:
            shape = shape[1:]
        yield tuple(shape.tolist())


class View:
    """Of an array of its own, whose axes are in a random order, and now and then padded, stepped or reversed."""

    def __init__(self, xp, random, shape, dtype, may_broadcast=False):
        order = random.permutation(len(shape)) if random.random() < 0.7 else np.arange(len(shape))
        extents, slices = [], []
        for extent in np.take(shape, order).tolist():
            choices = [
                (extent + 4, slice(extent)),
                (extent + 1, slice(1, None)),
                (2 * extent, slice(None, None, 2)),
                (extent, slice(None, None, -1)),
                (1 if may_broadcast else extent, slice(None)),
                (extent, slice(None)),
            ]
            whole, part = choices[min(random.integers(16), 5)]
            extents.append(whole)
            slices.append(part)

        def cut(array):
            view = array[tuple(slices)].transpose(np.argsort(order).tolist())
            return view if view.shape == shape else np.broadcast_to(view, shape)

        self._xp, self._wanted = xp, random.integers(0, 100, extents).astype(dtype)
        self._found = xp.put(self._wanted)
        self.given, self.wanted = cut(self._found), cut(self._wanted)

    def check(self):
        assert_array_equal(self._xp.get(self._found), self._wanted)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.float64])
def test_scalars(module, xp, dtype):
    random = np.random.default_rng(np.dtype(dtype).itemsize)
    for shape in random_shapes(random):
        a, b, total = (View(xp, random, shape, dtype, may_broadcast=i < 2) for i in range(3))
        module.add.run(a.given, b.given, total.given)
        total.wanted[...] = a.wanted + b.wanted
        total.check()


def test_a_cell_keeps_its_number_and_coordinates(module, xp):
    random = np.random.default_rng(10)
    for shape in random_shapes(random):
        own = View(xp, random, shape, np.uint32)
        cells = np.arange(np.prod(shape), dtype=np.uint32).reshape(shape)
        limit = int(random.integers(cells.size + 1)) if random.random() < 0.3 else None
        module.number.run(own.given, limit=None if limit is None else xp.put(np.int64([limit])))
        height, width = (1, *shape)[-2:]
        added = cells + 3 * (cells % width) + 5 * (cells // width % height) + 7 * (cells // width // height)
        own.wanted += added if limit is None else added * (cells < limit)
        own.check()


def test_the_axes_inside_an_element(module, xp):
    random = np.random.default_rng(11)
    for shape in random_shapes(random):
        velocity = View(xp, random, (*shape, 3), np.float32, may_broadcast=True)
        position = View(xp, random, (*shape, 3), np.float32)
        module.advance.run(velocity.given, position.given)
        position.wanted += velocity.wanted[..., ::-1]
        position.check()

        rgb, bgr = (View(xp, random, (*shape, 3), np.uint8) for _ in range(2))
        module.to_bgr.run(rgb.given, bgr.given)
        bgr.wanted[...] = rgb.wanted[..., ::-1]
        bgr.check()

        matrix = View(xp, random, (*shape[-1:], 3, 2), np.int16, may_broadcast=True)
        flipped = View(xp, random, (*shape[-1:], 2, 3), np.int16)
        module.flip.run(matrix.given, flipped.given)
        flipped.wanted[...] = matrix.wanted.swapaxes(-1, -2)
        flipped.check()


@pytest.mark.filterwarnings("ignore::polyc.CompileWarning")
@pytest.mark.parametrize("schedule", ["auto", "split", "merged", "regroup", "refill", "pool"])
def test_every_schedule(xp, schedule):
    shrink = polyc.load(SOURCE, schedule=schedule).shrink
    random = np.random.default_rng(12)
    for shape in list(random_shapes(random))[1:]:
        start, state = View(xp, random, shape, np.uint32, may_broadcast=True), View(xp, random, (*shape, 2), np.uint32)
        shrink.run(start.given, state.given)
        x = np.where(start.wanted % 2 == 0, start.wanted // 2, start.wanted - 1)
        while (goes_on := x > 1).any():
            x = np.where(goes_on, np.where(x % 2 == 0, x // 2, x - 1), x)
            state.wanted[..., 0] += goes_on
        state.wanted[..., 1] += x
        state.check()


def test_joins_keep_the_order_of_the_cells(module, xp):
    random = np.random.default_rng(13)
    for shape in random_shapes(random):
        pairs = View(xp, random, (*shape, 2), np.uint32)
        wanted = pairs.wanted[..., 1][pairs.wanted[..., 0] % 2 == 1]
        totals = []
        for given in (pairs.given, xp.put(np.ascontiguousarray(pairs.wanted))):
            kept, count, total = xp.zeros(np.prod(shape), np.uint32), xp.zeros(1, np.uint64), xp.zeros(1)
            module.keep_odd.run(given, (kept, count), total)
            assert_array_equal(xp.get(kept)[: int(xp.get(count)[0])], wanted)
            totals.append(xp.get(total))
        assert totals[0] == totals[1]
        pairs.wanted[..., 0] += 1
        pairs.check()


@pytest.mark.parametrize("is_transposed", [(True, True), (True, False), (False, True)])
def test_a_fault_names_the_cell_in_the_order_of_the_space(module, xp, is_transposed):
    at, out = (xp.zeros((70, 50), np.uint32).T if each else xp.zeros((50, 70), np.uint32) for each in is_transposed)
    at[20, 33] = 9
    with pytest.raises(polyc.Fault) as raised:
        module.look_up.run(at, xp.zeros(9, np.uint32), out)
        polyc.synchronize()
    assert raised.value.cell == 20 * 70 + 33


def test_a_view_fills_a_flat_space(module, xp):
    own = xp.zeros((4, 6), np.uint32)
    module.number.run(own.T, space=24)
    assert_array_equal(xp.get(own).T.ravel(), 4 * np.arange(24))


@pytest.mark.parametrize("count", [1, 32, 1000])
@pytest.mark.parametrize("cut", [slice(None), slice(1, None), slice(None, None, 2)])
def test_structs(module, xp, count, cut):
    fields = np.random.default_rng(count).integers(100, size=(count, 11)).astype(np.float32)
    particles, was = xp.put(fields.view(np.uint8)), xp.zeros((count, 12), np.uint8)
    module.fall.run(particles[cut], was[cut])
    assert_array_equal(xp.get(was).view(np.float32)[cut], fields[cut, :3])
    fields[cut, :3] += fields[cut, 3:6]
    fields[cut, 10] += fields[cut, 9]
    assert_array_equal(xp.get(particles).view(np.float32), fields)

    oldest = xp.zeros(1)
    module.age.run(particles[cut], oldest)
    fields[cut, 6:9] = fields[cut, 3:6]
    fields[cut, 10] += 1
    assert_array_equal(xp.get(particles).view(np.float32), fields)
    assert xp.get(oldest)[0] == fields[cut, 10].max(initial=-np.inf)


def test_an_aligned_struct(module, xp):
    assert module.Wide.size == module.Wide.dtype.itemsize == 64
    values = module.Wide.array([module.Wide(values=[i] * 9) for i in range(100)])
    given = values if xp.device == "cpu" else xp.put(module.Wide.to_bytes(values))
    module.add_wide.run(module.Wide(values=list(range(9))), given)
    found = xp.get(given).view(np.float32).reshape(100, 16)[:, :9]
    assert_array_equal(found, np.add.outer(np.arange(100), np.arange(9)))
    with pytest.raises(polyc.Error, match="`own` is misaligned: its elements need an alignment of 64 bytes"):
        module.add_wide.run(values[0], given.view(np.uint8).reshape(-1)[32:-32].reshape(99, 64))


def test_what_no_launch_can_follow_is_refused(module):
    windows = np.lib.stride_tricks.as_strided(np.zeros(9, np.float32), (4, 3), (8, 4))
    with pytest.raises(polyc.Error, match="`position` overlaps itself"):
        module.advance.run(np.zeros((4, 3), np.float32), windows)
    packed = np.zeros(4, [("x", np.float32), ("flag", np.uint8)])["x"]
    with pytest.raises(polyc.Error, match="`a` is misaligned"):
        module.add.run(packed, packed, np.zeros(4, np.float32))
    with pytest.raises(polyc.Error, match="`own` has more than 8 axes that don't run together"):
        module.number.run(np.zeros((2,) * 9, np.uint32).T)
    with pytest.raises(polyc.Error, match="`was` must be contiguous along its last axis"):
        module.fall.run(np.zeros((4, 44), np.uint8), np.zeros((12, 4), np.uint8).T)
    a, b = np.zeros((2, 3), np.float32).T, np.zeros((3, 2), np.float32).T
    with pytest.raises(polyc.Error, match="don't fit 8 common axes"):
        module.add.run(a, b, np.zeros(6, np.float32), space=6)
