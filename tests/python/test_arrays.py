import array
import sys

import numpy as np
import pytest
from frameworks import KERNELS, OnlyDlpack, Torch, need, run_python
from numpy.testing import assert_array_equal

import polyc

VIEWS = {
    "whole": lambda a: a,
    "transposed": lambda a: a.swapaxes(0, 2),
    "stepped": lambda a: a[:, ::2, 1::2],
    "one column": lambda a: a[1, :, 2],
    "one plane": lambda a: a[:, 1:2, :],
    "reversed": lambda a: a[::-1, :, ::-2],
    "no axes": lambda a: a[1, 2, 3, ...],
    "empty": lambda a: a[:, :0],
    "five axes": lambda a: a.reshape(2, 1, 3, 2, 2)[..., :1],
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_is_read_and_written_where_it_lies(kernels, xp, ramp, view):
    if view == "reversed" and isinstance(xp, Torch):
        pytest.skip("PyTorch has no negative strides")
    cut, values = VIEWS[view], ramp.reshape(2, 3, 4) + 1
    x, y = xp.put(values), xp.zeros(values.shape)
    kernels.scale.run(cut(x), 2.0, cut(y))
    wanted = np.zeros_like(values)
    cut(wanted)[...] = 2 * cut(values)
    assert_array_equal(xp.get(y), wanted)


def test_arguments_have_strides_of_their_own(kernels, xp, ramp):
    y = xp.zeros((6, 4))
    kernels.scale.run(xp.put(ramp).reshape(4, 6).T, 1.0, y)
    assert_array_equal(xp.get(y), ramp.reshape(4, 6).T)


def test_a_broadcast_can_only_be_read(kernels, xp, ramp):
    x, y = xp.broadcast(xp.put(ramp), (3, 24)), xp.zeros((3, 24))
    kernels.scale.run(x, 1.0, y)
    assert_array_equal(xp.get(y), np.tile(ramp, (3, 1)))
    with pytest.raises(polyc.Error, match="`y` overlaps itself"):
        kernels.scale.run(y, 1.0, x)


def test_only_a_true_overlap_is_refused(kernels, xp, ramp):
    x = xp.put(ramp)
    with pytest.raises(polyc.Error, match="`x` overlaps `y`"):
        kernels.scale.run(x[1:], 2.0, x[:-1])
    kernels.scale.run(x[::2], 1.0, x[1::2])
    assert_array_equal(xp.get(x), ramp[::2].repeat(2))


@pytest.mark.parametrize("space", [None, (2, 3, 4), [2, 3, np.int64(4)]])
def test_the_last_axis_is_x(kernels, space):
    xyz = np.zeros((2, 3, 4, 3), np.uint32)
    kernels.place.run(xyz, space=space)
    assert_array_equal(xyz, np.stack(np.indices((2, 3, 4))[::-1], axis=-1))


def test_a_flat_array_fills_a_given_space(kernels):
    xyz = np.zeros((6, 3), np.uint32)
    kernels.place.run(xyz, space=(2, 3))
    assert xyz[4].tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("shape", "space", "message"),
    [
        ((6, 4), None, r"`y` has the shape \(6, 4\), but the space has the shape \(4, 6\), from `x`"),
        ((24,), None, r"`y` has the shape \(24,\)"),
        ((4, 6), (6, 4), r"`x` has the shape \(4, 6\), but the space has the shape \(6, 4\)"),
        ((4, 6), 25, r"`x` has the shape \(4, 6\), but the space has the shape \(25,\)"),
        ((4, 6), -1, "`space` is -1"),
        ((4, 6), 24.0, "`space` is 24.0"),
        ((4, 6), 2**63, "`space` is"),
        ((4, 6), 2**70, "`space` is"),
        ((4, 6), (1, 1, 4, 6), "up to three axes"),
    ],
)
def test_a_wrong_shape_is_refused(kernels, xp, ramp, shape, space, message):
    with pytest.raises(polyc.Error, match=message):
        kernels.scale.run(xp.put(ramp).reshape(4, 6), 1.0, xp.zeros(shape), space=space)


def test_layouts_that_no_launch_has_are_refused(kernels, ramp):
    with pytest.raises(polyc.Error, match=r"`xyz` has the shape \(3, 4\), which must end with \(3,\)"):
        kernels.place.run(np.zeros((3, 4), np.uint32))
    with pytest.raises(polyc.Error, match="`x` is misaligned"):
        kernels.scale.run(np.frombuffer(bytes(97), np.float32, offset=1), 1.0, ramp)


def test_a_slice_is_whole_and_contiguous(kernels, xp, ramp):
    at, table, out = xp.put(np.int32([23, 5])), xp.put(ramp).reshape(4, 6), xp.zeros(2)
    kernels.gather.run(at, table, out)
    assert xp.get(out).tolist() == [23, 5]
    with pytest.raises(polyc.Error, match="`table` is not contiguous"):
        kernels.gather.run(at, table.T, out)


def test_rows_run_along_the_last_axis(kernels, xp, ramp):
    rows = xp.put(ramp).reshape(4, 6)
    kernels.running_sums.run(rows)
    assert_array_equal(xp.get(rows), ramp.reshape(4, 6).cumsum(axis=1))
    flat = xp.put(ramp)
    kernels.running_sums.run(flat, space=2)
    assert_array_equal(xp.get(flat), ramp.reshape(2, 12).cumsum(axis=1).ravel())
    with pytest.raises(polyc.Error, match="`row` has the shape"):
        kernels.running_sums.run(rows, space=6)
    kernels.running_sums.run(rows.reshape(2, 3, 4), space=(2, 3))
    with pytest.raises(polyc.Error, match="`row` has the shape"):
        kernels.running_sums.run(rows.reshape(2, 3, 4), space=(3, 2))


def test_atomics_need_a_space(kernels, xp):
    total = xp.zeros(1, np.int32)
    with pytest.raises(polyc.Error, match="needs `space=`"):
        kernels.count.run(total)
    kernels.count.run(total, space=(100, 70))
    assert xp.get(total)[0] == 7000


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.float16])
def test_the_dtype_picks_the_overload(kernels, xp, dtype):
    a = (np.arange(10) / 3).astype(dtype)
    total = xp.zeros(10, dtype)
    kernels.add.run(xp.put(a), xp.put(a[::-1].copy()), total)
    assert_array_equal(xp.get(total), a + a[::-1])


def test_bfloat16_in_numpy(kernels):
    a = np.array([1.5, 256, -3], need("ml_dtypes").bfloat16)
    total = np.zeros_like(a)
    kernels.add.run(a, a.view("V2"), total)
    assert total.tolist() == [3, 512, -6]


def test_no_array_is_converted(kernels, xp, ramp):
    x = xp.put(ramp)
    with pytest.raises(polyc.ArgumentError, match="`x` has the dtype float64, but must hold `f32`"):
        kernels.scale.run(xp.zeros(24, np.float64), 1.0, x)
    with pytest.raises(polyc.ArgumentError, match=r"`b` has the dtype int32, but must hold `f32`.*before it"):
        kernels.add.run(x, xp.zeros(24, np.int32), xp.zeros(24))
    with pytest.raises(polyc.ArgumentError, match="`a` has the dtype complex64, but must hold `f32` or `f64` or"):
        kernels.add.run(xp.zeros(24, np.complex64), x, xp.zeros(24))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.zeros(24, ">f4"), "`x` has the dtype >f4"),
        (np.zeros(24, object), "`x` has the dtype object"),
        (np.ma.zeros(24, np.float32), "`x` can't be shared: a kernel can't see its mask"),
        ([0.0] * 24, "`x` must be an array, but is of type list"),
        (None, "`x` must be an array"),
    ],
)
def test_what_is_no_plain_array_is_refused(kernels, ramp, x, message):
    with pytest.raises(polyc.Error, match=message):
        kernels.scale.run(x, 1.0, ramp)


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDlpack, memoryview])
def test_a_read_only_array_is_not_written(kernels, ramp, wrap):
    frozen = np.ones(24, np.float32)
    frozen.flags.writeable = False
    with pytest.raises(polyc.Error, match="`y` is read-only"):
        kernels.scale.run(ramp, 2.0, wrap(frozen))
    kernels.scale.run(wrap(frozen), 2.0, wrap(ramp))
    assert ramp.tolist() == [2] * 24


def test_any_buffer_will_do(kernels):
    y = array.array("f", [0, 0])
    kernels.scale.run(array.array("f", [1, 2]), 3.0, y)
    assert y.tolist() == [3, 6]


def test_any_dlpack_array_will_do(kernels, xp, ramp):
    y = xp.zeros(48)
    kernels.scale.run(OnlyDlpack(xp.put(ramp)), 2.0, OnlyDlpack(y[::2]))
    assert_array_equal(xp.get(y)[::2], 2 * ramp)


def test_a_jax_array_is_read_only(kernels, xp, ramp):
    jax = need("jax")
    x = jax.device_put(ramp, jax.devices("cpu" if xp.device == "cpu" else "gpu")[0]) + 1
    y = xp.zeros(24)
    kernels.scale.run(x, 2.0, y)
    assert_array_equal(xp.get(y), 2 * (ramp + 1))
    with pytest.raises(polyc.Error, match=r"`y` is a JAX array, so read-only"):
        kernels.scale.run(y, 2.0, x)


def test_a_jax_array_can_be_donated_and_is_then_refused(kernels, xp):
    jax = need("jax")
    step = jax.jit(lambda x: x + 1, donate_argnums=0)
    x, y = step(jax.device_put(np.float32([6]), jax.devices("cpu" if xp.device == "cpu" else "gpu")[0])), xp.zeros(1)
    kernels.slow_copy.run(5_000_000, x, y)
    assert step(x).tolist() == [8]
    assert xp.get(y).tolist() == [7]
    with pytest.raises(polyc.Error, match="`x` is a JAX array that has been deleted or donated"):
        kernels.scale.run(x, 1.0, y)


def test_a_sharded_jax_array_is_refused():
    need("jax")
    script = f"""
import jax, numpy as np, polyc, pytest
mesh = jax.sharding.Mesh(jax.devices(), "axis")
x, y = jax.device_put(np.float32([1, 2]), jax.NamedSharding(mesh, jax.P("axis"))), np.zeros(2, np.float32)
scale = polyc.load({KERNELS!r}).scale
pytest.raises(polyc.Error, scale.run, x, 3.0, y).match("`x` is spread over several devices")
scale.run(x.addressable_shards[1].data, 3.0, y[1:])
print(y)"""
    assert run_python("-c", script, JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="2").stdout == "[0. 6.]\n"


@pytest.mark.parametrize("wrap", [np.asarray, OnlyDlpack, memoryview])
def test_a_launch_keeps_no_reference(kernels, ramp, wrap):
    y = np.zeros_like(ramp)
    before = sys.getrefcount(y)
    kernels.scale.run(ramp, 1.0, wrap(y))
    with pytest.raises(polyc.Error):
        kernels.scale.run(ramp[1:], 1.0, wrap(y))
    assert sys.getrefcount(y) == before


def test_arrays_share_one_device(kernels, ramp):
    cupy = need("cupy", on_gpu=True)
    with pytest.raises(polyc.Error, match="`y` is on the device cuda:0, but `x` is on cpu"):
        kernels.scale.run(ramp, 1.0, cupy.zeros(24, np.float32))


def test_a_stream_or_device_must_suit_the_arrays(kernels, ramp):
    with pytest.raises(polyc.Error, match="got a `stream`, but runs on the CPU"):
        kernels.scale.run(ramp, 1.0, ramp.copy(), stream=0)
    with pytest.raises(polyc.Error, match=r"but the launch is on cuda:0|no CUDA device 0"):
        kernels.scale.run(ramp, 1.0, ramp.copy(), device="cuda")
