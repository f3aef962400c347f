import pytest
from frameworks import need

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


def test_tensors_that_are_not_their_memory_are_refused(kernels, torch, device):
    y = torch.zeros(3, device=device)
    negated = torch.ones(3, dtype=torch.complex64, device=device).conj().imag
    for x in (negated, y.to_sparse(), y.to("meta")):
        with pytest.raises(polyc.Error, match="`x`"):
            kernels.scale.run(x, 1.0, y)
