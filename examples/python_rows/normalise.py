"""Softmax and RMSNorm on PyTorch's tensors, checked against its own."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

import polyc

EPSILON = 1e-6

kernels = polyc.load(Path(__file__).with_name("rows.poly"))


def softmax(x: Tensor) -> Tensor:
    y = torch.empty_like(x)
    kernels.softmax.run(x, y)
    return y


def rms_norm(x: Tensor, gain: Tensor) -> Tensor:
    y = torch.empty_like(x)
    kernels.rms_norm.run(x, gain, EPSILON, y)
    return y


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    for shape in ((4096, 64), (4, 32, 1001), (3, 131072)):
        x = 4 * torch.randn(shape, device=device)
        torch.testing.assert_close(softmax(x), x.double().softmax(-1).float(), rtol=1e-5, atol=0)
        # A row has the same bits alone as in a batch, though it may then get other threads.
        assert torch.equal(softmax(x[:1]), softmax(x)[:1])

        x, gain = x.bfloat16(), torch.rand(shape[-1], device=device).bfloat16()
        wanted = functional.rms_norm(x.float(), gain.shape, gain.float(), EPSILON)
        torch.testing.assert_close(rms_norm(x, gain), wanted.bfloat16())
        print(f"{shape} on {device}: softmax and RMSNorm agree with PyTorch's")
    polyc.synchronize()


if __name__ == "__main__":
    main()
