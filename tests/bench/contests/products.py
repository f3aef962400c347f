"""A matrix times a vector: dense, quantised and sparse."""

import warnings
from functools import cache, partial

import numpy as np
import torch

from .. import build
from ..parts.programs import quantised_matrix
from ..workers import POLY
from .contest import KERNELS, Contest, load

load_dequant = partial(load, build.DEQUANT, KERNELS.with_name("after_dequant.poly"))
_quantised_matrix = cache(quantised_matrix)


def dense(contest: Contest, rows: int, columns: int) -> None:
    matrix, x, y = contest.normal(rows, columns), contest.normal(columns), contest.output(rows)
    contest.wants(matrix.double() @ x.double(), atol=2e-5 * columns**0.5)
    contest.add("cuBLAS", partial(torch.mv, matrix, x, out=y))
    contest.add(POLY, partial(load(KERNELS).matvec.run, matrix, x, y), y)


def quantised(contest: Contest, kernel: str, count: int) -> None:
    row, scales, words, x, _ = map(np.asarray, _quantised_matrix(count).arguments.values())
    arrays = row.view(np.uint8).reshape(count, -1), scales.reshape(count, -1), words, x
    inputs, y = [torch.from_numpy(array).to(contest.device) for array in arrays], contest.output(count)
    by_thread, by_warp = (contest.by_hand("hand/dequant.cu", "matvec", count, [*inputs, y], way) for way in range(2))
    by_thread()
    contest.wants(y.clone(), rtol=1e-3, atol=1e-3)
    contest.add("CUDA, warp per row", by_warp, y)
    contest.add(POLY, partial(load_dequant()[kernel].run, *inputs, y), y)


def sparse(contest: Contest, side: int, is_even: bool) -> None:
    """A square matrix with about 16 values to a row. Each lies anywhere in its own stretch of the columns."""
    pareto = 3.5 * torch.rand(side, device=contest.device) ** -0.8
    lengths = (torch.full_like(pareto, 16) if is_even else pareto.clamp(max=side // 16)).long()
    offsets = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
    rows = torch.repeat_interleave(lengths)
    places, stretch = torch.arange(len(rows), device=contest.device) - offsets[rows], side // lengths[rows]
    columns = (places * stretch + torch.randint_like(rows, 1 << 30) % stretch).int()
    values, x, y, offsets = contest.normal(len(rows)), contest.normal(side), contest.output(side), offsets.int()
    with warnings.catch_warnings(action="ignore"):  # PyTorch says that this layout is new.
        matrix = torch.sparse_csr_tensor(offsets, columns, values, (side, side))

    contest.wants(torch.zeros_like(x).double().index_add_(0, rows, values.double() * x[columns]), 1e-4, 5e-3)
    contest.add("cuSPARSE", partial(torch.mv, matrix, x))
    contest.add(POLY, partial(load(KERNELS).sparse_matvec.run, (values, offsets), (columns, offsets), x, y), y)
