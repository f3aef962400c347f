"""Views with strides, and arrays of structs."""

from functools import partial

import torch

from ..workers import POLY
from .contest import KERNELS, Contest, load

load_layouts = partial(load, KERNELS.with_name("layouts.poly"))

PLAIN_COPY = "A plain copy"


def transposed_views(contest: Contest, side: int) -> None:
    x, y = contest.normal(side, side).T, contest.output(side, side).T
    contest.wants(x)
    contest.add("PyTorch", partial(y.copy_, x))
    contest.add(POLY, partial(load_layouts().copy.run, x, y), y)


def transposing(contest: Contest, side: int) -> None:
    x, y = contest.normal(side, side).T, contest.output(side, side)
    contest.add_copy(x, y, name=PLAIN_COPY)
    contest.wants(x)
    contest.add(POLY, partial(load_layouts().copy.run, x, y), y)


def broadcast_row(contest: Contest, side: int) -> None:
    x, row, y = contest.normal(side, side), contest.normal(side), contest.output(side, side)
    contest.wants(x + row)
    contest.add("PyTorch", partial(torch.add, x, row, out=y))
    contest.add(POLY, partial(load_layouts().add.run, x, row.expand_as(x), y), y)


def particles(contest: Contest, count: int) -> None:
    """Each launch moves them on, so one is checked here, and the timed ones only for what they leave alone."""
    fields, dt = 1 + torch.rand(count, 11, device=contest.device), 0.5
    position, velocity, force, mass, age = fields.clone().split([3, 3, 3, 1, 1], dim=1)
    launch = partial(load_layouts().advance.run, dt, fields.view(torch.uint8))
    launch()
    velocity += force * (dt / mass)
    torch.testing.assert_close(fields, torch.cat([position + velocity * dt, velocity, 0 * force, mass, age + dt], 1))
    contest.add_copy(fields, fields, name=PLAIN_COPY)
    contest.wants((velocity, mass), rtol=1e-6)
    contest.add(POLY, launch, (fields[:, 3:6], fields[:, 9:10]))
