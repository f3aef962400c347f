"""A seven-point stencil on a cube."""

from functools import partial

from torch.nn import functional

from ..workers import POLY
from .contest import KERNELS, Contest, load

RATE = 0.125

load_stencils = partial(load, KERNELS.with_name("stencils.poly"))


def seven_points(contest: Contest, side: int, kernel: str) -> None:
    old, out = contest.normal(side, side, side), contest.output(side, side, side)
    padded, inside = functional.pad(old[None], [1] * 6, "replicate")[0], (slice(1, -1),) * 3
    around = sum(padded.roll(shift, axis)[inside] for axis in range(3) for shift in (1, -1))
    wanted = old + RATE * (around - 6 * old)
    if kernel == "guarded":
        wanted, stepped = old.clone(), wanted
        wanted[inside] = stepped[inside]

    contest.add_copy(old, out)
    contest.wants(wanted, atol=1e-5)
    for width in (32, 64, 128):
        contest.add(
            "CUDA, 16 planes to a thread", contest.by_hand("hand/stencil.cu", kernel, side, [old, out], width), out
        )
    contest.add(POLY, partial(load_stencils()[kernel].run, old, RATE, out), out)
