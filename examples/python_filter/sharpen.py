"""Sharpens a channels-last tensor where it lies, and checks that against PyTorch's convolution."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

import polyc

SHARPEN = [[0.0, -1.0, 0.0], [-1.0, 5.0, -1.0], [0.0, -1.0, 0.0]]

kernels = polyc.load(Path(__file__).with_name("filter.poly"))


def sharpen(pictures: Tensor) -> Tensor:
    """Takes and gives (batch, 3, height, width). With the channels as the last axis, a pixel is one element."""
    out = torch.empty_like(pictures)
    kernels.filter.run(pictures.permute(0, 2, 3, 1), SHARPEN, out.permute(0, 2, 3, 1))
    return out


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    batch = torch.rand(4, 3, 120, 160, device=device).contiguous(memory_format=torch.channels_last)
    weights = torch.tensor(SHARPEN, dtype=torch.float64, device=device).expand(3, 1, 3, 3)
    for name, pictures in (("the batch", batch), ("a crop", batch[1:, :, 10:90, 25:125])):
        wanted = functional.conv2d(functional.pad(pictures.double(), [1] * 4, "replicate"), weights, groups=3)
        torch.testing.assert_close(sharpen(pictures), wanted.float())
        print(f"On {device}, {name} agrees with PyTorch's convolution")
    polyc.synchronize()


if __name__ == "__main__":
    main()
