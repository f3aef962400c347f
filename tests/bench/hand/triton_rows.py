"""Softmax, RMSNorm and cross-entropy in Triton. A program takes a tile of `height` rows by `width` columns.

If that holds whole rows, it reads them once. Otherwise it walks along them, and reads them again to write."""

from functools import partial

import torch
import triton
import triton.language as tl

from ..devices import Launch


@triton.jit
def own_rows(rows: tl.constexpr, height: tl.constexpr) -> tl.tensor:
    tl.static_assert(rows % height == 0)
    return tl.program_id(0) * height + tl.arange(0, height)


@triton.jit
def top_and_total(x: tl.tensor, columns: tl.constexpr, width: tl.constexpr) -> tuple[tl.tensor, tl.tensor]:
    """Each row's greatest value, and the sum of the exponentials less that, in one pass."""
    top = tl.full(x.shape, -float("inf"), tl.float32)
    total = tl.zeros(x.shape, tl.float32)
    for start in range(0, columns, width):
        at = start + tl.arange(0, width)[None, :]
        values = tl.load(x + at, mask=at < columns, other=-float("inf"))
        higher = tl.maximum(top, tl.max(values, 1, keep_dims=True))
        total = total * tl.exp(top - higher) + tl.sum(tl.exp(values - higher), 1, keep_dims=True)
        top = higher
    return top, total


@triton.jit
def softmax(
    x: tl.tensor, y: tl.tensor, rows: tl.constexpr, columns: tl.constexpr, height: tl.constexpr, width: tl.constexpr
) -> None:
    first, at = own_rows(rows, height)[:, None] * columns, tl.arange(0, width)[None, :]
    if columns <= width:
        values = tl.load(x + first + at, mask=at < columns, other=-float("inf"))
        powers = tl.exp(values - tl.max(values, 1, keep_dims=True))
        tl.store(y + first + at, powers / tl.sum(powers, 1, keep_dims=True), mask=at < columns)
    else:
        top, total = top_and_total(x + first, columns, width)
        for start in range(0, columns, width):
            values = tl.load(x + first + start + at, mask=start + at < columns)
            tl.store(y + first + start + at, tl.exp(values - top) / total, mask=start + at < columns)


@triton.jit
def rms_norm(
    x: tl.tensor,
    gain: tl.tensor,
    epsilon: tl.tensor,
    y: tl.tensor,
    rows: tl.constexpr,
    columns: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
) -> None:
    first = own_rows(rows, height)[:, None] * columns
    values = tl.zeros((height, width), tl.float32)
    squares = tl.zeros((height, width), tl.float32)
    for start in range(0, columns, width):
        at = start + tl.arange(0, width)[None, :]
        values = tl.load(x + first + at, mask=at < columns, other=0.0).to(tl.float32)
        squares += values * values
    scale = tl.rsqrt(tl.sum(squares, 1, keep_dims=True) / columns + epsilon)
    for start in range(0, columns, width):
        at = start + tl.arange(0, width)[None, :]
        if columns > width:
            values = tl.load(x + first + at, mask=at < columns).to(tl.float32)
        tl.store(y + first + at, values * scale * tl.load(gain + at, mask=at < columns), mask=at < columns)


@triton.jit
def cross_entropy(
    logits: tl.tensor,
    labels: tl.tensor,
    loss: tl.tensor,
    rows: tl.constexpr,
    columns: tl.constexpr,
    height: tl.constexpr,
    width: tl.constexpr,
) -> None:
    row = own_rows(rows, height)
    chosen = tl.load(logits + row * columns + tl.load(labels + row))
    top, total = top_and_total(logits + row[:, None] * columns, columns, width)
    tl.store(loss + row, tl.reshape(top + tl.log(total), (height,)) - chosen)


def launches(kernel: triton.KernelInterface, x: torch.Tensor, *others: object) -> list[Launch]:
    """One for each of a few tiles and numbers of warps that suit the shape of `x`."""
    rows, columns = x.shape
    whole = triton.next_power_of_2(columns)
    tiles = {(max(size, whole), whole, warps) for size, warps in ((1024, 4), (2048, 4), (4096, 8))}
    if whole > 2048:
        tiles = {(whole, whole, min(whole // 32 // each, 32)) for each in (8, 16, 32) if whole <= 1 << 16}
    if whole > 8192:
        tiles |= {(4096, 4096, 8), (8192, 8192, 16), (16384, 16384, 32)}
    return [
        partial(kernel[(rows * width // size,)], x, *others, rows, columns, size // width, width, num_warps=warps)
        for size, width, warps in sorted(tiles)
    ]
