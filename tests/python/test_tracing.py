"""A framework that records or transforms a function can't see into a kernel, and must not go on without it."""

import numpy as np
import pytest
from frameworks import need

import polyc

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


def export(torch, function, x):
    class Layer(torch.nn.Module):
        def forward(self, x):
            return function(x)

    return torch.export.export(Layer(), (x,), strict=False).module()


def make_fx(**options):
    return lambda _, function, x: need("torch.fx.experimental.proxy_tensor").make_fx(function, **options)(x)


TRACERS = {
    "jit.trace": lambda torch, function, x: torch.jit.trace(function, x),
    "make_fx": make_fx(),
    "make_fx before dispatch": make_fx(pre_dispatch=True),
    "make_fx on fakes": make_fx(tracing_mode="fake"),
    "export": export,
}


@pytest.fixture
def jax():
    jax = need("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        yield jax


@pytest.fixture
def tripled(kernels, torch):
    def triple(x):
        y = torch.empty_like(x)
        kernels.scale.run(x, 3.0, y)
        return y

    return triple


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_trace_of_torch_refuses_a_launch(kernels, torch, tripled, ramp, tracer):
    out = np.zeros_like(ramp)

    def on_other_arrays(x):
        kernels.scale.run(ramp, 3.0, out)
        return x + 1

    for function in (tripled, on_other_arrays):
        with pytest.raises(polyc.Error, match="`scale` can't be launched while PyTorch traces"):
            TRACERS[tracer](torch, function, torch.ones(2))
    assert not out.any()
    assert tripled(torch.ones(2)).tolist() == [3, 3]


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_trace_of_torch_keeps_a_custom_operator(torch, tripled, tracer):
    operator = torch.library.custom_op("tests::triple", tripled, mutates_args=(), schema="(Tensor x) -> Tensor")
    operator.register_fake(torch.empty_like)
    traced = TRACERS[tracer](torch, lambda x: operator(x + 1), torch.ones(2))
    assert traced(torch.tensor([2.0, 3.0])).tolist() == [9, 12]


def test_a_symbolic_trace_refuses_a_launch(torch, tripled):
    with pytest.raises(polyc.Error, match=r"`x` can't be shared: `torch\.fx` is tracing it"):
        torch.fx.symbolic_trace(tripled)


def test_torch_compile_launches_between_its_graphs(torch, tripled):
    compiled = torch.compile(lambda x: tripled(x + 1) - 1, backend="aot_eager")
    assert [compiled(torch.tensor([x])).item() for x in (1.0, 2.0)] == [5, 8]


def test_a_mode_that_records_no_graph_allows_a_launch(torch, tripled):
    with need("torch.utils.flop_counter").FlopCounterMode(display=False), torch.device("cpu"):
        assert tripled(torch.ones(2)).tolist() == [3, 3]


TRANSFORMS = {
    "vmap": lambda func, function, x: func.vmap(function)(x),
    "grad": lambda func, function, x: func.grad(lambda x: function(x).sum())(x),
    "jvp": lambda func, function, x: func.jvp(function, (x,), (x,)),
    "functionalize": lambda func, function, x: func.functionalize(function)(x),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_transform_of_torch_is_refused(torch, tripled, transform):
    with pytest.raises(polyc.Error, match=r"`x` (belongs to a transform of `torch\.func`|.* autograd can't see)"):
        TRANSFORMS[transform](torch.func, lambda x: tripled(x[1:]), torch.ones(3, 3))


def test_no_tangent_is_dropped_silently(kernels, torch, tripled):
    forward_ad = torch.autograd.forward_ad

    class Triple(torch.autograd.Function):
        forward = jvp = staticmethod(lambda _, x: tripled(x))

    with forward_ad.dual_level(), torch.no_grad():
        plain, dual = torch.ones(2), forward_ad.make_dual(torch.ones(2), torch.full([2], 5.0))
        with pytest.raises(polyc.Error, match="`x` has a forward-mode tangent"):
            kernels.scale.run(dual[:], 3.0, plain)
        with pytest.raises(polyc.Error, match="`y` has a forward-mode tangent"):
            kernels.scale.run(plain, 3.0, dual)
        assert tripled(dual.detach()).tolist() == [3, 3]
        assert forward_ad.unpack_dual(Triple.apply(dual)).tangent.tolist() == [15, 15]


STAGERS = {
    "jit": lambda jax, function: jax.jit(function)(1.0),
    "jit of grad": lambda jax, function: jax.jit(jax.grad(function))(1.0),
    "loop": lambda jax, function: jax.lax.fori_loop(0, 3, lambda _, x: function(x), 1.0),
    "make_jaxpr": lambda jax, function: jax.make_jaxpr(function)(1.0),
}


@pytest.mark.parametrize("stager", STAGERS)
def test_a_trace_of_jax_refuses_a_launch(kernels, jax, ramp, stager):
    out = np.zeros_like(ramp)
    for closed_over in (ramp, jax.numpy.array(ramp)):
        with pytest.raises(polyc.Error, match="`scale` can't be launched while JAX traces"):
            STAGERS[stager](jax, lambda x, source=closed_over: kernels.scale.run(source, 3.0, out) or x)
    assert not out.any()


@pytest.mark.parametrize("transform", ["grad", "vmap"])
def test_a_tracer_of_jax_is_refused(kernels, jax, ramp, transform):
    with pytest.raises(polyc.Error, match="`x` is traced by JAX"):
        getattr(jax, transform)(lambda x: kernels.scale.run(x, 3.0, ramp[:1]))(jax.numpy.ones(1))


def test_jax_allows_a_launch_that_no_trace_leaves_out(kernels, jax):
    def triple(x):
        kernels.scale.run(x, 3.0, y := np.empty(x.shape, np.float32))
        return y

    def with_constant(x):
        with jax.ensure_compile_time_eval():
            constant = triple(ones)
        return x * constant

    ones = np.ones(2, np.float32)
    called_back = jax.jit(lambda x: jax.pure_callback(triple, x, x))
    assert [called_back(x * ones).tolist() for x in (1, 2)] == [[3, 3], [6, 6]]
    assert jax.jit(with_constant)(2.0).tolist() == [6, 6]
    assert jax.grad(lambda x: (x * triple(ones)).sum())(2.0) == 6
