"""Kernels that reduce each row, beside PyTorch, torch.compile and Triton."""

from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

from ..devices import Launch
from ..hand import triton_rows
from ..session import ROOT
from ..workers import POLY
from .contest import KERNELS, Contest, load

EXAMPLE = ROOT / "examples" / "python_rows" / "rows.poly"
EPSILON = 1e-6

# Each shape is compiled for itself, which suits it best.
_compiled = cache(partial(torch.compile, dynamic=False, fullgraph=True))


def _softmax(x: Tensor) -> Tensor:
    return x.softmax(-1)


def _rms_norm(x: Tensor, gain: Tensor) -> Tensor:
    return functional.rms_norm(x, gain.shape, gain, EPSILON)


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels, reduction="none")


def _add_peers(
    contest: Contest,
    function: Callable[..., Tensor],
    inputs: list[Tensor],
    out: Tensor,
    triton: list[Launch],
    rtol: float,
) -> None:
    contest.add_copy(*inputs, out)
    contest.wants(function(*inputs), rtol)
    contest.add("PyTorch", partial(function, *inputs))
    contest.add("`torch.compile`", partial(_compiled(function), *inputs))
    for launch in triton:
        contest.add("Triton", launch, out)


def softmax(contest: Contest, *shape: int) -> None:
    x, y = contest.normal(*shape), contest.output(*shape)
    _add_peers(contest, _softmax, [x], y, triton_rows.launches(triton_rows.softmax, x, y), rtol=1e-4)
    contest.add(POLY, partial(load(EXAMPLE).softmax.run, x, y), y)


def rms_norm(contest: Contest, *shape: int) -> None:
    x, gain = contest.normal(*shape).bfloat16(), contest.normal(shape[1]).bfloat16()
    y = contest.output(*shape, dtype=torch.bfloat16)
    triton = triton_rows.launches(triton_rows.rms_norm, x, gain, EPSILON, y)
    _add_peers(contest, _rms_norm, [x, gain], y, triton, rtol=2 * torch.finfo(y.dtype).eps)
    contest.add(POLY, partial(load(EXAMPLE).rms_norm.run, x, gain, EPSILON, y), y)


def cross_entropy(contest: Contest, rows: int, columns: int) -> None:
    logits, labels = contest.normal(rows, columns), torch.randint(columns, [rows], device=contest.device)
    loss = contest.output(rows)
    triton = triton_rows.launches(triton_rows.cross_entropy, logits, labels, loss)
    _add_peers(contest, _cross_entropy, [logits, labels], loss, triton, rtol=1e-4)
    contest.add(POLY, partial(load(KERNELS).cross_entropy.run, logits, labels, loss), loss)
