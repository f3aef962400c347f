"""Three of the workloads in Numba-CUDA, with every number kept to 32 bits.

Each is written with its branch inside the loop (merged). Maps also has it outside (split), which suits that better."""

import math
from functools import partial
from typing import Any

import numpy as np

from ..devices import Launch, Memory
from .arrays import DeviceArray

# Numba-CUDA refers to this, which recent versions of NumPy lack.
vars(np).setdefault("row_stack", np.vstack)

from numba import cuda, float32, int32, uint32
from numba.cuda import libdevice

Array = Any
f32 = float32


@cuda.jit(device=True)
def mix(x: int) -> Any:
    x = uint32(uint32(x ^ (x >> 16)) * uint32(0x7FEB352D))
    x = uint32(uint32(x ^ (x >> 15)) * uint32(0x846CA68B))
    return uint32(x ^ (x >> 16))


@cuda.jit(device=True)
def unit(x: int) -> Any:
    return (f32(uint32(x >> 8)) + f32(0.5)) * f32(1 / 16777216)


@cuda.jit
def rolling_kernel(data: Array, mean: Array, rand_mean: Array) -> None:
    i, n = int32(cuda.grid(1)), int32(data.size)
    if i >= n:
        return
    low, high = int32(max(i - 10, 0)), int32(min(i + 10, n))
    is_rand = data[uint32(i)] > f32(5)
    power = f32(0.5) + unit(mix(uint32(uint32(i) // uint32(3))))
    total = rand_total = f32(0)
    for k in range(low, high):
        x = data[uint32(k)]
        total += x
        if is_rand:
            rand_total += libdevice.powf(x, power)
    count = f32(int32(high - low))
    mean[uint32(i)] = total / count
    if is_rand:
        rand_mean[uint32(i)] = rand_total / count


@cuda.jit
def payoffs_kernel(kinds: Array, out: Array) -> None:
    i = uint32(cuda.grid(1))
    if i >= kinds.size:
        return
    state = mix(uint32(i + 1))
    price = high = low = f32(100)
    total = days_in_range = zero = f32(0)
    for _ in range(int32(64)):
        state = mix(uint32(state + 1))
        u1 = unit(state)
        state = mix(uint32(state + 1))
        normal = math.sqrt(f32(-2) * math.log(u1)) * libdevice.cospif(f32(2) * unit(state))
        price *= math.exp(f32(0.0004) + f32(0.025) * normal)
        total += price
        high, low = libdevice.fmaxf(high, price), libdevice.fminf(low, price)
        days_in_range += f32(1) if price > f32(95) and price < f32(105) else zero
    call, put = max(price - f32(100), zero), max(f32(100) - price, zero)
    values = (
        call,
        put,
        max(total / f32(64) - f32(100), zero),
        high - price,
        price - low,
        zero if high > f32(120) else call,
        put if low < f32(85) else zero,
        days_in_range / f32(64),
    )
    out[i] = values[kinds[i]]


@cuda.jit(device=True)
def step(kind: int, x: float) -> Any:
    if kind == 0:
        return f32(0.3) + f32(0.5) * math.sin(x)
    if kind == 1:
        return math.exp(-x)
    if kind == 2:
        return math.log(f32(1.5) + x)
    if kind == 3:
        return f32(0.2) + f32(0.7) * math.tanh(x)
    if kind == 4:
        return f32(0.4) + f32(0.5) * math.atan(x)
    if kind == 5:
        return libdevice.cbrtf(f32(1) + x)
    if kind == 6:
        return f32(0.1) + f32(0.6) * math.erf(x)
    return f32(1) / math.sqrt(f32(1) + x * x)


@cuda.jit(device=True)
def iterate(kind: int, x: float) -> Any:
    for _ in range(int32(32)):
        x = step(kind, x)
    return x


@cuda.jit
def merged_maps_kernel(kinds: Array, data: Array, out: Array) -> None:
    i = uint32(cuda.grid(1))
    if i < kinds.size:
        out[i] = iterate(kinds[i], data[i] * f32(0.1))


@cuda.jit
def split_maps_kernel(kinds: Array, data: Array, out: Array) -> None:
    i = uint32(cuda.grid(1))
    if i >= kinds.size:
        return
    kind, x = kinds[i], data[i] * f32(0.1)
    if kind < 2:
        out[i] = iterate(0, x) if kind == 0 else iterate(1, x)
    elif kind < 4:
        out[i] = iterate(2, x) if kind == 2 else iterate(3, x)
    elif kind < 6:
        out[i] = iterate(4, x) if kind == 4 else iterate(5, x)
    else:
        out[i] = iterate(6, x) if kind == 6 else iterate(7, x)


def _launcher(kernel: Any, *arrays: DeviceArray) -> Launch:
    views = [cuda.as_cuda_array(array, sync=False) for array in arrays]
    return partial(kernel[(views[0].size + 255) // 256, 256], *views)


def rolling(*memory: Memory) -> dict[str, Launch]:
    return {"Numba": _launcher(rolling_kernel, *map(DeviceArray, memory))}


def payoffs(kinds: Memory, out: Memory) -> dict[str, Launch]:
    return {"Numba": _launcher(payoffs_kernel, DeviceArray(kinds, np.uint8), DeviceArray(out))}


def maps(kinds: Memory, data: Memory, out: Memory) -> dict[str, Launch]:
    arrays = DeviceArray(kinds, np.uint8), DeviceArray(data), DeviceArray(out)
    return {"Numba": _launcher(merged_maps_kernel, *arrays), "Numba, split": _launcher(split_maps_kernel, *arrays)}
