"""Particles that are born and die, with no wait for the host, checked against the same in plain PyTorch."""

from pathlib import Path

import torch
from torch import Tensor

import polyc

ROCKETS = 1000
GRAVITY = 0.05
FUSE = 12
STEPS = 96
CAPACITY = ROCKETS * 2 ** (STEPS // FUSE)

advance = polyc.load(Path(__file__).with_name("sparks.poly")).advance


def simulate(rockets: Tensor) -> Tensor:
    # A launch can't read what it appends to, so there are two buffers and two counts. Structs pass as their bytes.
    sparks = rockets.new_zeros(2, CAPACITY, 5)
    even, odd = sparks.view(torch.uint8)
    even_count, odd_count = (torch.tensor([count], device=rockets.device) for count in (len(rockets), 0))
    sparks[0, : len(rockets)] = rockets

    def two_steps() -> None:
        advance.run(even, GRAVITY, FUSE, (odd, odd_count), limit=even_count)
        advance.run(odd, GRAVITY, FUSE, (even, even_count), limit=odd_count)

    run = two_steps
    if rockets.is_cuda:
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            two_steps()
        run = graph.replay
    for _ in range(STEPS // 2):
        run()
    polyc.synchronize()  # The only wait. It raises if the sparks ever outgrew their buffer.
    return sparks[0, : even_count.item()]


def reference(sparks: Tensor) -> Tensor:
    for _ in range(STEPS):
        x, y, vx, vy, fuse = sparks.T
        moved = [x + vx, y + vy, vx, vy - GRAVITY, fuse - 1]
        children = [[*moved[:2], vx - turn * vy, vy + turn * vx, torch.full_like(x, FUSE)] for turn in (-0.5, 0.5)]
        fates = torch.stack([torch.stack(fields, -1) for fields in (moved, *children)], 1)
        sparks = fates[torch.stack([fuse > 1, fuse <= 1, fuse <= 1], 1) & (y + vy >= 0)[:, None]]
    return sparks


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    low, high = torch.tensor([[0, 0, -0.5, 1, 0], [100, 0, 0.5, 2, FUSE]])
    rockets = low + (high - low) * torch.rand(ROCKETS, 5)
    sparks = simulate(rockets.to(device)).cpu()
    assert ROCKETS < len(sparks) < CAPACITY, "some must have been born, and some have died"
    torch.testing.assert_close(sparks, reference(rockets), rtol=0, atol=0)
    print(f"{ROCKETS} rockets became {len(sparks)} sparks on {device}: the same as in PyTorch, and in the same order")


if __name__ == "__main__":
    main()
