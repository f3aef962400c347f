"""Three of the workloads in Triton, which has no branch for one lane: each lane computes every variant, and selects.

They use the same functions of CUDA's library as the other contestants, and Triton tunes their blocks."""

from functools import partial

import numpy as np
import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice

from ..devices import Launch, Memory
from .arrays import DeviceArray

tuned = partial(
    triton.autotune,
    [triton.Config({"block": block}, num_warps=warps) for block, warps in ((128, 4), (256, 4), (1024, 8))],
    key=["n"],
)


@triton.jit
def mix(x: tl.tensor) -> tl.tensor:
    x = (x ^ (x >> 16)) * 0x7FEB352D
    x = (x ^ (x >> 15)) * tl.full((), 0x846CA68B, tl.uint32)
    return x ^ (x >> 16)


@triton.jit
def unit(x: tl.tensor) -> tl.tensor:
    return ((x >> 8).to(tl.float32) + 0.5) * (1.0 / 16777216.0)


@tuned()
@triton.jit
def rolling_kernel(data: tl.tensor, mean: tl.tensor, rand_mean: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    i = tl.program_id(0) * block + tl.arange(0, block)
    is_rand = tl.load(data + i, mask=i < n, other=0.0) > 5.0
    power = 0.5 + unit(mix((i // 3).to(tl.uint32)))
    total = tl.zeros((block,), tl.float32)
    rand_total = tl.zeros((block,), tl.float32)
    for offset in range(-10, 10):
        k = i + offset
        x = tl.load(data + k, mask=(k >= 0) & (k < n), other=0.0)
        total += x
        rand_total += libdevice.pow(x, power)
    count = (tl.minimum(i + 10, n) - tl.maximum(i - 10, 0)).to(tl.float32)
    tl.store(mean + i, total / count, mask=i < n)
    tl.store(rand_mean + i, rand_total / count, mask=is_rand)


@tuned()
@triton.jit
def payoffs_kernel(kinds: tl.tensor, out: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    i = tl.program_id(0) * block + tl.arange(0, block)
    kind = tl.load(kinds + i, mask=i < n, other=0)
    state = mix((i + 1).to(tl.uint32))
    price = tl.full((block,), 100.0, tl.float32)
    high = price
    low = price
    total = tl.zeros((block,), tl.float32)
    days_in_range = tl.zeros((block,), tl.float32)
    for _ in range(64):
        state = mix(state + 1)
        u1 = unit(state)
        state = mix(state + 1)
        normal = tl.sqrt_rn(-2.0 * libdevice.log(u1)) * libdevice.cospi(2.0 * unit(state))
        price *= libdevice.exp(0.0004 + 0.025 * normal)
        total += price
        high = tl.maximum(high, price)
        low = tl.minimum(low, price)
        days_in_range += tl.where((price > 95.0) & (price < 105.0), 1.0, 0.0)
    call = tl.maximum(price - 100.0, 0.0)
    put = tl.maximum(100.0 - price, 0.0)
    value = tl.where(kind == 0, call, put)
    value = tl.where(kind == 2, tl.maximum(total / 64 - 100.0, 0.0), value)
    value = tl.where(kind == 3, high - price, value)
    value = tl.where(kind == 4, price - low, value)
    value = tl.where(kind == 5, tl.where(high > 120.0, 0.0, call), value)
    value = tl.where(kind == 6, tl.where(low < 85.0, put, 0.0), value)
    tl.store(out + i, tl.where(kind == 7, days_in_range / 64, value), mask=i < n)


@triton.jit
def iterate(start: tl.tensor, kind: tl.constexpr) -> tl.tensor:
    x = start
    for _ in range(32):
        if kind == 0:
            x = 0.3 + 0.5 * libdevice.sin(x)
        elif kind == 1:
            x = libdevice.exp(-x)
        elif kind == 2:
            x = libdevice.log(1.5 + x)
        elif kind == 3:
            x = 0.2 + 0.7 * libdevice.tanh(x)
        elif kind == 4:
            x = 0.4 + 0.5 * libdevice.atan(x)
        elif kind == 5:
            x = libdevice.cbrt(1.0 + x)
        elif kind == 6:
            x = 0.1 + 0.6 * libdevice.erf(x)
        else:
            x = 1.0 / tl.sqrt_rn(1.0 + x * x)
    return x


@tuned()
@triton.jit
def maps_kernel(kinds: tl.tensor, data: tl.tensor, out: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    i = tl.program_id(0) * block + tl.arange(0, block)
    kind = tl.load(kinds + i, mask=i < n, other=0)
    start = tl.load(data + i, mask=i < n, other=0.0) * 0.1
    x = start
    for each in tl.static_range(8):
        x = tl.where(kind == each, iterate(start, each), x)
    tl.store(out + i, x, mask=i < n)


def _launcher(kernel: triton.KernelInterface, *arrays: DeviceArray) -> dict[str, Launch]:
    tensors = [torch.as_tensor(array, device="cuda") for array in arrays]
    n = len(tensors[0])
    return {"Triton": partial(kernel[lambda meta: (triton.cdiv(n, meta["block"]),)], *tensors, n)}


def rolling(*memory: Memory) -> dict[str, Launch]:
    return _launcher(rolling_kernel, *map(DeviceArray, memory))


def payoffs(kinds: Memory, out: Memory) -> dict[str, Launch]:
    return _launcher(payoffs_kernel, DeviceArray(kinds, np.uint8), DeviceArray(out))


def maps(kinds: Memory, data: Memory, out: Memory) -> dict[str, Launch]:
    return _launcher(maps_kernel, DeviceArray(kinds, np.uint8), DeviceArray(data), DeviceArray(out))
