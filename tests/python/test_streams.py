"""Order on a GPU. Slow work stands before each copy, so that a copy that doesn't wait gets the old value."""

import contextlib
import gc
import time
import weakref

import numpy as np
import pytest
from frameworks import OnlyDlpack, need

import polyc

ROUNDS = 10_000_000


class OnlyInterface:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


class BothProtocols(OnlyInterface, OnlyDlpack):
    pass


@pytest.fixture
def torch():
    return need("torch", on_gpu=True)


@pytest.fixture
def cupy():
    return need("cupy", on_gpu=True)


@pytest.fixture(autouse=True)
def compiled(kernels, cupy):
    """Compiling takes longer than the slow work."""
    x, y = cupy.zeros((2, 1), np.float32)
    kernels.slow_copy.run(1, x, y)
    kernels.scale.run(x, 1.0, y)
    kernels.shift.run(x, y)
    polyc.synchronize()


@pytest.fixture
def tensors(torch):
    made = [torch.full([4], float(value), device="cuda") for value in (7, 0, 0)]
    made[2].copy_(made[1])
    torch.cuda.synchronize()
    return made


@pytest.fixture
def arrays(cupy):
    made = [cupy.full(4, value, np.float32) for value in (7, 0, 0)]
    cupy.copyto(made[2], made[1])
    polyc.synchronize()
    return made


def test_the_current_stream_of_torch(kernels, torch, tensors):
    a, b, c = tensors
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        kernels.slow_copy.run(ROUNDS, a, b)
        assert not stream.query()
        assert torch.cuda.default_stream().query()
        assert c.copy_(b).tolist() == [7] * 4


def test_the_current_stream_of_cupy(kernels, cupy, arrays):
    a, b, c = arrays
    with cupy.cuda.Stream(non_blocking=True) as stream:
        kernels.slow_copy.run(ROUNDS, a, b)
        assert not stream.done
        cupy.copyto(c, b)
        assert c.tolist() == [7] * 4


@pytest.mark.parametrize("form", ["torch", "cupy", "address"])
def test_a_given_stream_waits_for_the_current_one(kernels, torch, cupy, tensors, form):
    a, b, c = tensors
    stream = cupy.cuda.Stream(non_blocking=True) if form == "cupy" else torch.cuda.Stream()
    kernels.slow_copy.run(ROUNDS, a, b)
    kernels.scale.run(b, 1.0, c, stream=stream.cuda_stream if form == "address" else stream)
    stream.synchronize()
    assert c.tolist() == [7] * 4


def test_the_current_stream_does_not_wait_for_a_given_one(kernels, torch, tensors):
    kernels.slow_copy.run(ROUNDS, *tensors[:2], stream=(stream := torch.cuda.Stream()))
    torch.cuda.current_stream().synchronize()
    assert not stream.query()
    stream.synchronize()


def test_two_frameworks_on_two_streams(kernels, torch, cupy, tensors, arrays):
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        kernels.slow_copy.run(ROUNDS, tensors[0], tensors[1])
        kernels.slow_copy.run(ROUNDS // 2, tensors[1], arrays[1])
        tensors[1].zero_()
        assert arrays[1].tolist() == [7] * 4


@pytest.mark.parametrize("wrap", [OnlyDlpack, OnlyInterface])
def test_a_producer_is_waited_for(kernels, cupy, arrays, wrap):
    a, b, c = arrays
    other = cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.Stream(non_blocking=True):
        kernels.slow_copy.run(ROUNDS, a, b)
        kernels.scale.run(wrap(b), 1.0, wrap(c), stream=other)
    other.synchronize()
    assert c.tolist() == [7] * 4


@pytest.mark.parametrize("wrap", [OnlyDlpack, OnlyInterface, BothProtocols])
def test_a_producer_goes_on_after_the_launch(kernels, cupy, tensors, arrays, wrap):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        kernels.slow_copy.run(ROUNDS, tensors[0], wrap(arrays[1]))
        assert stream.done == (wrap is OnlyDlpack)  # Only there must the host wait.
        assert arrays[1].tolist() == [7] * 4


@pytest.mark.parametrize("wrap", [OnlyDlpack, OnlyInterface, BothProtocols])
def test_an_array_that_names_no_stream(kernels, torch, cupy, tensors, arrays, wrap):
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        kernels.slow_copy.run(ROUNDS, tensors[0], tensors[1])
        silent = wrap(tensors[1]) if wrap is OnlyDlpack else wrap(tensors[1], version=2, stream=None)
        kernels.slow_copy.run(ROUNDS, silent, arrays[1])
        tensors[1].zero_()
        assert arrays[1].tolist() == [7] * 4


def test_a_scalar_passes_between_frameworks(kernels, torch, cupy, tensors, arrays):
    by = polyc.Scalar(0, np.float32, "cuda")
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        kernels.slow_copy.run(ROUNDS, tensors[0][:1], by)
        kernels.shift.run(by, arrays[1])
        assert arrays[1].tolist() == [7] * 4


@pytest.fixture(params=["context", "stream"])
def green(request, torch):
    """Has PyTorch work in a green context. Other frameworks' own calls would make the primary one current again."""
    context = need("torch.cuda.green_contexts").GreenContext.create(num_sms=16, device_id=0)

    @contextlib.contextmanager
    def as_context():
        context.set_context()
        yield
        context.pop_context()

    yield as_context if request.param == "context" else lambda: torch.cuda.stream(context.Stream())
    polyc.synchronize()


def test_a_green_context(kernels, torch, tensors, green):
    a, b, c = tensors
    with green():
        b.copy_(c)  # Loading a kernel may wait.
        torch.cuda._sleep(200_000_000)
        b.copy_(a)
        kernels.slow_copy.run(ROUNDS, b, c)
        assert c.tolist() == [7] * 4


def test_a_green_context_is_ordered_with_cupy(kernels, cupy, tensors, arrays, green):
    with cupy.cuda.Stream(non_blocking=True):
        with green():
            kernels.slow_copy.run(ROUNDS, tensors[0], tensors[1])
            kernels.slow_copy.run(ROUNDS // 2, tensors[1], arrays[1])
            tensors[1].zero_()
        assert arrays[1].tolist() == [7] * 4


def test_a_green_context_is_ordered_with_jax(kernels, tensors, green):
    jax = need("jax")
    slowly = jax.jit(lambda x: jax.numpy.linalg.matrix_power(x, 255)[0, :4])
    for factor in (1, 2, 3):  # The first round compiles.
        x = slowly(jax.numpy.eye(8192)) * factor
        with green():
            kernels.scale.run(x, 1.0, tensors[1])
            assert tensors[1].tolist() == [factor, 0, 0, 0]


def test_a_later_launch_raises_a_fault(kernels, torch, tensors):
    a, b, c = tensors
    kernels.gather.run(torch.full([4], 50, dtype=torch.int32, device="cuda"), a, b)
    b.cpu()
    with pytest.raises(polyc.Fault, match="50"):
        kernels.scale.run(a, 2.0, c)
    assert c.tolist() == [0] * 4
    kernels.scale.run(a, 2.0, c)
    polyc.synchronize()
    assert c.tolist() == [14] * 4


def test_the_cuda_array_interface(kernels, cupy, ramp):
    x, y = cupy.array(ramp).reshape(4, 6), cupy.zeros((6, 4), np.float32)
    kernels.scale.run(OnlyInterface(x.T), 1.0, OnlyInterface(y))
    assert (y == x.T).all()
    with pytest.raises(polyc.Error, match="`y` is read-only"):
        kernels.scale.run(x.T, 1.0, OnlyInterface(y, data=(y.data.ptr, True)))


def test_an_array_outlasts_a_launch_on_another_stream(kernels, torch, tensors):
    x = OnlyInterface(tensors[0].clone())
    watched = weakref.ref(x)
    kernels.slow_copy.run(ROUNDS, x, tensors[1], stream=torch.cuda.Stream())
    del x
    gc.collect()
    assert watched() is not None
    polyc.synchronize()
    assert watched() is None


def test_a_freed_tensor_is_not_reused_under_a_launch(kernels, torch, tensors):
    kernels.slow_copy.run(ROUNDS, tensors[0].clone(), tensors[1], stream=torch.cuda.Stream())
    torch.zeros_like(tensors[0])
    polyc.synchronize()
    assert tensors[1].tolist() == [7] * 4


def test_a_graph_is_replayed_with_a_new_scalar(torch):
    """The kernel is first compiled and loaded under capture."""
    fresh = polyc.compile("#[kernel] fn raise(by: &Scalar<f32>, x: &mut f32) { *x += 2.0 * by.get(); }")
    by, x = polyc.Scalar(1, torch.float32, "cuda"), torch.zeros(3, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        fresh.raise_.run(by, x)
    graph.replay()
    by.write(10, stream=torch.cuda.current_stream())
    graph.replay()
    by.write(100)
    graph.replay()
    assert x.tolist() == [222] * 3


def test_a_launch_on_scalars_alone_takes_the_current_stream(kernels, torch):
    by, x = polyc.Scalar(2, np.float32, "cuda"), polyc.Scalar(0, np.float32, "cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        kernels.shift.run(by, x)
    for _ in range(3):
        graph.replay()
    assert x.read() == 6


def test_a_graph_reports_its_fault(kernels, torch, tensors):
    at = torch.zeros(4, dtype=torch.int32, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        kernels.gather.run(at, tensors[0], tensors[1])
    at[2] = 50
    graph.replay()
    with pytest.raises(polyc.Fault, match="cell 2"):
        polyc.synchronize()


def test_capture_on_a_given_stream(kernels, cupy, arrays):
    stream = cupy.cuda.Stream(non_blocking=True)
    stream.begin_capture()
    kernels.scale.run(arrays[0], 2.0, arrays[1], stream=stream)
    graph = stream.end_capture()
    assert arrays[1].tolist() == [0] * 4
    graph.launch(stream)
    stream.synchronize()
    assert arrays[1].tolist() == [14] * 4


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDlpack, OnlyInterface, BothProtocols])
@pytest.mark.parametrize("is_input_torch", [True, False])
def test_a_capture_by_torch_has_a_launch_on_any_arrays(kernels, torch, tensors, arrays, wrap, is_input_torch):
    x = tensors[0] if is_input_torch else arrays[0]
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        tensors[0].add_(1)
        kernels.scale.run(x, 2.0, wrap(arrays[1]))
    polyc.synchronize()
    assert arrays[1].tolist() == [0] * 4
    graph.replay()
    polyc.synchronize()
    assert arrays[1].tolist() == [16 if is_input_torch else 14] * 4


@pytest.mark.parametrize("non_blocking", [True, False])
def test_a_capture_by_cupy_has_a_launch_on_tensors(kernels, cupy, tensors, arrays, non_blocking):
    with cupy.cuda.Stream(non_blocking=non_blocking) as stream:
        stream.begin_capture()
        kernels.scale.run(arrays[0], 2.0, tensors[1])
        kernels.scale.run(tensors[1], 2.0, tensors[2])
        graph = stream.end_capture()
        assert tensors[2].tolist() == [0] * 4
        graph.launch()
        stream.synchronize()
    assert tensors[2].tolist() == [28] * 4


def test_a_capture_has_a_launch_on_arrays_from_dlpack(kernels, torch, tensors):
    x = need("jax.numpy").full(4, 3, np.float32)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        kernels.scale.run(x, 2.0, tensors[1])
        kernels.scale.run(OnlyDlpack(tensors[1]), 2.0, OnlyDlpack(tensors[2]))
    assert tensors[2].tolist() == [0] * 4
    graph.replay()
    assert tensors[2].tolist() == [12] * 4


def test_a_refusal_leaves_a_capture_whole(kernels, torch, tensors, arrays):
    a, b, _ = tensors
    other = torch.cuda.Stream()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        with pytest.raises(polyc.Error, match="can't join a graph's capture"):
            kernels.scale.run(a, 2.0, b, stream=0)
        for x, y, stream in [(a, b, None), (a, b, other), (a, arrays[1], None), (OnlyDlpack(a), b, None)]:
            with pytest.raises(polyc.Error, match="can't be tuned while a CUDA graph"):
                kernels.scale.tune(x, 2.0, y, stream=stream)
        kernels.scale.run(a, 2.0, b)
    graph.replay()
    assert b.tolist() == [14] * 4


def test_a_graph_keeps_what_its_framework_knows_nothing_of(kernels, torch, cupy, tensors):
    by, x = polyc.Scalar(2, np.float32, "cuda"), OnlyInterface(cupy.full(4, 5, np.float32))
    watched = weakref.ref(x)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        kernels.scale.run(x, 1.0, tensors[1])
        kernels.shift.run(by, tensors[1])
    del by, x
    polyc.synchronize()
    usurpers = polyc.Scalar(100, np.float32, "cuda"), cupy.full(4, 100, np.float32)
    graph.replay()
    assert tensors[1].tolist() == [7] * 4
    del graph, usurpers
    for _ in range(1000):  # CUDA's own thread tells of a graph's end.
        polyc.synchronize()
        if watched() is None:
            break
        time.sleep(0.01)
    assert watched() is None


def test_a_capture_has_the_writes_of_a_scalar(kernels, torch, tensors):
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        by = polyc.Scalar(1, np.float32, "cuda")
        kernels.shift.run(by, tensors[1])
        by.write(10)
        kernels.shift.run(by, tensors[1])
    graph.replay()
    assert tensors[1].tolist() == [11] * 4


def test_what_is_no_stream_is_refused(kernels, arrays):
    for stream in ("default", -1, True):
        with pytest.raises(polyc.Error, match="`stream` must be"):
            kernels.scale.run(arrays[0], 1.0, arrays[1], stream=stream)
