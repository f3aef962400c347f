"""Runs the flow in a cavity until it is steady, checks it against a published one, and draws it in cavity.png."""

from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor

import polyc

SIDE = 64
LID = 0.1
REYNOLDS = 100
RATE = 1 / (3 * LID * SIDE / REYNOLDS + 0.5)
TOLERANCE = 1e-5 * LID
# Ghia, Ghia and Shin (1982), table I: by height, the speed across the middle of the box, as a share of the lid's.
PUBLISHED = {0.1719: -0.10150, 0.4531: -0.21090, 0.6172: -0.13641, 0.8516: 0.23151, 0.9531: 0.68717}

cavity = polyc.load(Path(__file__).with_name("cavity.poly"))


def settle(device: str) -> Tensor:
    sites, spare = torch.empty(2, SIDE, SIDE, 9, device=device)
    residual = torch.empty(1, device=device)
    cavity.start.run(sites)
    for steps in range(1, 50_000):
        cavity.step.run(sites, LID, RATE, spare, residual)
        sites, spare = spare, sites
        # Only a look at the residual waits for the device. A flow that blew up has a NaN there, which isn't small.
        if steps % 100 == 0 and residual.item() < TOLERANCE:
            print(f"Steady after {steps} steps on {device}, with a residual of {residual.item():.1e}")
            return sites
    raise SystemExit(f"The flow didn't settle: its residual is {residual.item()}")


def main() -> None:
    sites = settle("cuda" if torch.cuda.is_available() else "cpu")
    velocity = sites.new_empty(2, SIDE, SIDE)
    cavity.observe.run(sites, *velocity)
    polyc.synchronize()
    across, up = velocity.cpu().numpy() / LID

    places = (np.arange(SIDE) + 0.5) / SIDE
    middle = across[:, SIDE // 2 - 1 : SIDE // 2 + 1].mean(axis=1)
    np.testing.assert_allclose(np.interp(list(PUBLISHED), places, middle), list(PUBLISHED.values()), atol=0.01)

    figure = Figure(figsize=(5, 4), layout="constrained")
    axes = figure.subplots(subplot_kw={"aspect": "equal"})
    figure.colorbar(axes.contourf(places, places, np.hypot(across, up), levels=20), label="speed / the lid's")
    axes.streamplot(places, places, across, up, color="white", linewidth=0.6)
    figure.savefig("cavity.png", dpi=100)
    print("It agrees with the published flow; the picture is in cavity.png")


if __name__ == "__main__":
    main()
