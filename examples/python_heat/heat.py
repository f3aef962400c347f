"""Heat spreads through an insulated block, and is checked against the exact solution."""

from pathlib import Path

import torch
from torch import Tensor

import polyc

SHAPE = (40, 48, 56)
RATE, HEATING, STEPS = 0.15, 0.001, 200

kernels = polyc.load(Path(__file__).with_name("heat.poly"))


def exact(position: Tensor, steps: int) -> Tensor:
    """The slowest wave that insulated walls allow, as it fades while the whole block is heated."""
    waves = torch.pi / position.new_tensor(SHAPE)
    fading = torch.exp(-RATE * steps * waves.square().sum())
    return fading * torch.cos(waves * (position + 0.5)).prod(-1) + HEATING * steps


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    axes = [torch.arange(extent, dtype=torch.float32, device=device) for extent in SHAPE]
    cells = torch.stack(torch.meshgrid(axes, indexing="ij"), -1)
    old, new = exact(cells, 0), torch.empty(SHAPE, device=device)

    # A grid may be broadcast: every row of this one is the same memory.
    block = kernels.Block(source=torch.full(SHAPE[-1:], HEATING, device=device).expand(SHAPE), rate=RATE)
    for _ in range(STEPS):
        kernels.step.run(block, old, new)
        old, new = new, old
    torch.testing.assert_close(old, exact(cells, STEPS), rtol=0, atol=1e-3)

    thermometers, readings = torch.rand(5, 3, device=device) * cells[-1, -1, -1], torch.empty(5, device=device)
    kernels.probe.run(old, thermometers, readings)
    torch.testing.assert_close(readings, exact(thermometers, STEPS), rtol=0, atol=3e-3)
    polyc.synchronize()
    print(f"After {STEPS} steps on {device}, the thermometers read {readings.cpu().numpy().round(3)}, as they should")


if __name__ == "__main__":
    main()
