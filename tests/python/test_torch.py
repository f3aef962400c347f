import pytest
from frameworks import OnlyDlpack, need

import polyc


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    need("torch", on_gpu=request.param == "cuda")
    return request.param


def test_bfloat16(kernels, torch, device):
    a, b = torch.randn(2, 100, dtype=torch.bfloat16, device=device)
    total = torch.empty_like(a)
    kernels.add.run(a, b, total)
    assert torch.equal(total, a + b)


def test_no_gradient_is_dropped_silently(kernels, torch, device):
    x, y = torch.nn.Parameter(torch.ones(3, device=device)), torch.zeros(3, device=device)
    with pytest.raises(polyc.Error, match="`x` requires grad"):
        kernels.scale.run(x, 2.0, y)
    kernels.scale.run(x.detach(), 2.0, y)
    with torch.no_grad():
        kernels.scale.run(y, 2.0, x)
    assert x.tolist() == [4, 4, 4]


def test_autograd_sees_that_a_saved_tensor_was_written(kernels, torch, device):
    weight, saved = torch.ones(3, device=device, requires_grad=True), torch.ones(3, device=device)
    loss = (weight * saved).sum()
    kernels.scale.run(weight.detach(), 2.0, saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_mode(kernels, torch, device):
    with torch.inference_mode():
        x = torch.ones(3, device=device)
        kernels.shift.run(polyc.Scalar(2, torch.float32, x.device), x)
    assert x.tolist() == [3, 3, 3]


def test_autograd_sees_what_a_launch_wrote_before_its_fault(kernels, torch):
    out = torch.zeros(2)
    with pytest.raises(polyc.Fault):
        kernels.gather.run(torch.tensor([0, 9], dtype=torch.int32), torch.ones(1), out)
    assert out._version == 1


def with_storage_of(size):
    def shrink(torch, whole):
        view = whole[1:]
        whole.untyped_storage().resize_(size)
        return view

    return shrink


def fake(torch, whole):
    return need("torch._subclasses").FakeTensorMode().from_tensor(whole)[1:]


def wrapper(torch, whole):
    """As DTensor is made."""

    class Sharded(torch.Tensor):
        __torch_dispatch__ = classmethod(lambda *_: NotImplemented)

    return torch.Tensor._make_wrapper_subclass(Sharded, [3], strides=[1], storage_offset=1, device=whole.device)


NOT_THEIR_MEMORY = {
    "freed": (with_storage_of(0), "has no memory"),
    "shrunk": (with_storage_of(15), "needs 16 bytes of its storage, which has only 15"),
    "fake": (fake, "a `FakeTensor` is not its memory"),
    "wrapper": (wrapper, "a `Sharded` is not its memory"),
    "meta": (lambda _, whole: whole.to("meta")[1:], "is a meta tensor"),
    "sparse": (lambda _, whole: whole[1:].to_sparse(), "has the layout `torch.sparse_coo`"),
    "nested": (lambda torch, whole: torch.nested.nested_tensor([whole]), "is a nested tensor"),
    "zeros": (lambda torch, whole: torch._efficientzerotensor(4, device=whole.device)[1:], "has no memory"),
    "negated": (lambda torch, whole: whole.to(torch.complex64).conj().imag[1:], "is negated lazily"),
    "conjugated": (lambda torch, whole: whole.to(torch.complex64).conj()[1:], "has the dtype complex64"),
}


@pytest.mark.filterwarnings("ignore:.*prototype stage")
@pytest.mark.parametrize("kind", NOT_THEIR_MEMORY)
def test_a_tensor_that_is_not_its_memory_is_refused(kernels, torch, device, kind):
    make, reason = NOT_THEIR_MEMORY[kind]
    odd, plain = make(torch, torch.ones(4, device=device)), torch.zeros(3, device=device)
    # pytest would print a failure's arguments, and crash on some of these.
    for name, launch in [
        ("x", lambda: kernels.scale.run(odd, 1, plain)),
        ("y", lambda: kernels.scale.run(plain, 1, odd)),
    ]:
        with pytest.raises(polyc.Error, match=f"`{name}` .*{reason}"):
            launch()


def test_a_freed_tensor_is_refused_behind_dlpack(kernels, torch, device):
    freed = OnlyDlpack(with_storage_of(0)(torch, torch.ones(4, device=device)))
    with pytest.raises(polyc.Error, match=r"`x` points to memory that (can't be read|is on no GPU)"):
        kernels.scale.run(freed, 1, torch.zeros(3, device=device))


def test_a_storage_need_hold_only_the_view(kernels, torch, device):
    class Tagged(torch.Tensor):
        pass

    whole, y = torch.arange(8.0, device=device), torch.zeros(2, device=device)
    view, empty = whole[1:4:2].as_subclass(Tagged), whole[6:6]
    whole.untyped_storage().resize_(16)
    kernels.scale.run(view, 2.0, y)
    kernels.scale.run(empty, 2.0, y[:0])
    assert y.tolist() == [2, 6]


def test_cuda_is_the_current_gpu(kernels, torch, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 70)
    for device in ("cuda", torch.device("cuda")):
        with pytest.raises(polyc.Error, match="no CUDA device 70"):
            polyc.Scalar(1, torch.float32, device)
    monkeypatch.setenv("POLY_DEVICE", "cuda")
    with pytest.raises(polyc.Error, match="no CUDA device 70"):
        kernels.greet.run(space=1)
