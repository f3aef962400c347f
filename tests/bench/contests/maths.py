"""Kernels that spend their time on arithmetic."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from ..session import ROOT
from ..workers import POLY
from .contest import KERNELS, Contest, load

PEERS = "hand/maths.cu"
# As in maths.poly.
NUCLIDES, POLES_OF_NUCLIDE = 32, 1000

load_maths = partial(load, KERNELS.with_name("maths.poly"))


def gelu(contest: Contest, length: int, element: str) -> None:
    dtype = getattr(torch, element)
    x, y = contest.normal(length).to(dtype), contest.output(length, dtype=dtype)
    contest.wants(torch.nn.functional.gelu(x), rtol=2 * torch.finfo(dtype).eps, atol=1e-5)
    contest.add("PyTorch", partial(torch.ops.aten.gelu.out, x, out=y))
    contest.add(POLY, partial(load_maths().gelu.run, x, y), y)


def softmax(contest: Contest, *shape: int) -> None:
    x, y = contest.normal(*shape), contest.output(*shape)
    contest.wants(x.softmax(1), rtol=1e-4)
    contest.add("PyTorch", partial(torch.ops.aten._softmax.out, x, 1, False, out=y))
    contest.add(POLY, partial(load(ROOT / "examples" / "python_rows" / "rows.poly").softmax.run, x, y), y)


def noise(contest: Contest, length: int) -> None:
    out = contest.output(length)
    contest.wants((1.0, 0.0), atol=5 * length**-0.5, summary=lambda found: [float(v) for v in torch.std_mean(found)])
    contest.add("PyTorch", out.normal_)
    contest.add(POLY, partial(load_maths().noise.run, 7, out), out)


def _beside_cuda(
    contest: Contest, entry: str, tensors: list[Tensor], run: Callable[[], object], tolerance: float
) -> None:
    """The last tensor is the output."""
    by_hand = contest.by_hand(PEERS, entry, len(tensors[0]), tensors)
    by_hand()
    contest.wants(tensors[-1].clone(), rtol=tolerance, atol=tolerance * float(tensors[-1].abs().median()))
    contest.add("CUDA", by_hand, tensors[-1])
    contest.add(POLY, run, tensors[-1])


def resonances(contest: Contest, count: int) -> None:
    uniform = partial(torch.rand, dtype=torch.float64, device=contest.device)
    poles = 20 + 100 * uniform(NUCLIDES * POLES_OF_NUCLIDE, 8)
    orders = torch.randint(4, [len(poles)], dtype=torch.int32, device=contest.device)
    tensors = [uniform(count), uniform(4 * NUCLIDES), poles, orders, contest.output(count, 4, dtype=torch.float64)]
    _beside_cuda(contest, "resonances", tensors, partial(load_maths().resonances.run, *tensors), 1e-9)


def all_pairs(contest: Contest, count: int) -> None:
    bodies, pulls = torch.rand(count, 4, device=contest.device), contest.output(count, 3)
    _beside_cuda(
        contest, "all_pairs", [bodies, pulls], partial(load_maths().all_pairs.run, bodies, bodies, pulls), 1e-3
    )
