"""What a whole launch gives: sums, extremes, lists and histograms."""

from functools import partial

import torch
from torch import Tensor

from ..devices import Launch
from ..session import ROOT
from ..workers import POLY
from .contest import KERNELS, Contest, load

PEERS = "hand/joins.cu"
CAVITY = ROOT / "examples" / "python_flow" / "cavity.poly"

load_cavity = partial(load, CAVITY, KERNELS.with_name("after_cavity.poly"))


def _cub(contest: Contest, entry: str, x: Tensor, *others: Tensor) -> Launch:
    scratch = x.new_empty(1 << 20)
    return contest.by_hand(PEERS, entry, len(x), [scratch, x, *others])


def _from_zero(out: Tensor, launch: Launch) -> Launch:
    return lambda: (out.zero_(), launch())


def total(contest: Contest, length: int) -> None:
    x, out = contest.normal(length), contest.output(1)
    contest.wants(x.double().sum(0, keepdim=True), atol=2e-5 * length**0.5)
    if x.is_cuda:
        contest.add("CUB", _cub(contest, "sum", x, out), out)
    contest.add("PyTorch", partial(x.sum, 0, keepdim=True))
    contest.add(POLY, partial(load(KERNELS).sum.run, x, out), out)


def row_totals(contest: Contest, rows: int, columns: int) -> None:
    x, out = contest.normal(rows, columns), contest.output(rows)
    contest.wants(x.double().sum(1), atol=2e-5 * columns**0.5)
    contest.add("PyTorch", partial(torch.sum, x, 1, out=out))
    contest.add(POLY, partial(load(KERNELS).row_sums.run, x, out), out)


def maximum(contest: Contest, length: int) -> None:
    x, out = contest.normal(length), contest.output(1)
    contest.wants(x.max()[None])
    contest.add("CUB", _cub(contest, "maximum", x, out), out)
    contest.add("PyTorch", partial(x.amax, 0, keepdim=True))
    contest.add(POLY, partial(load(KERNELS).maximum.run, x, out), out)


def compaction(contest: Contest, length: int, share: float) -> None:
    x, least = torch.rand(length, device=contest.device), torch.tensor(1 - share)
    kept, count, wanted = contest.output(length), contest.output(1, dtype=torch.int64), x[x > least]
    contest.wants((wanted, count.new_tensor([len(wanted)])))
    result = kept[: len(wanted)], count
    contest.add("CUB", _cub(contest, "keep_above", x, least, kept, count), result)
    contest.add(POLY, partial(load(KERNELS).keep_above.run, x, least.item(), (kept, count)), result)
    contest.wants(wanted)
    contest.add("PyTorch", lambda: x[x > least])


def histogram(contest: Contest, length: int, is_even: bool) -> None:
    """Of bytes. In the uneven one, nine in ten are the same."""
    data = torch.randint(256, [length], dtype=torch.uint8, device=contest.device)
    if not is_even:
        data *= torch.randint_like(data, 10) == 0
    bins = contest.output(256, dtype=torch.int32)
    contest.wants(data.bincount(minlength=256))
    contest.add("CUDA, privatised", _from_zero(bins, contest.by_hand(PEERS, "histogram", length, [data, bins])), bins)
    contest.add(POLY, _from_zero(bins, partial(load(KERNELS).histogram.run, data, bins.view(torch.uint32))), bins)


def atomic_total(contest: Contest, length: int) -> None:
    x, out = torch.rand(length, device=contest.device), contest.output(1)
    contest.wants(x.double().sum(0, keepdim=True), rtol=1e-4)
    contest.add("`#[sum]`", partial(load(KERNELS).sum.run, x, out), out)
    contest.add(POLY, _from_zero(out, partial(load(KERNELS).atomic_sum.run, x, out)), out)


def _velocity(sites: Tensor) -> Tensor:
    directions = sites.new_tensor([[0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]])
    return sites @ directions.T / sites.sum(-1, keepdim=True)


def residual(contest: Contest, side: int, is_planar: bool) -> None:
    """The example checks the flow itself. Here a step must give the same with a residual as without."""
    kernels, axis = load_cavity(), 0 if is_planar else -1
    shape = (9, side, side) if is_planar else (side, side, 9)
    old, new, most = 0.1 + 0.01 * contest.normal(*shape), contest.output(*shape), contest.output(1)
    if is_planar:
        alone, step, arguments = kernels.planar_step_alone, kernels.planar_step, [old, 1.5, *new]
    else:
        alone, step, arguments = kernels.step_alone, kernels.step, [old, 0.1, 1.5, new]
    alone.run(*arguments)
    wanted = new.clone()
    change = (_velocity(new.movedim(axis, -1)) - _velocity(old.movedim(axis, -1))).abs().sum(-1)

    contest.add_copy(old, new)
    contest.wants(wanted)
    contest.add("Poly, no residual", partial(alone.run, *arguments), new)
    contest.wants((wanted, change.max()[None]), rtol=1e-5)
    contest.add(POLY, partial(step.run, *arguments, most), (new, most))
