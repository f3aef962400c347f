"""The data of the workloads and of the elementwise kernels, which the GPU and the CPU share."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .devices import Array
from .race import Case, Output

WALL, MOUSE = 1, 3
ELEMENT_SIZES = {"f32": 4, "f16": 2, "u8": 1}


def _values(count: int) -> Array:
    values = np.random.default_rng(1).random(count, np.float32)
    values *= 9.99
    values += 0.01
    return values


def _kinds(count: int, is_sorted: bool) -> Array:
    kinds = np.random.default_rng(2).integers(0, 8, count, np.uint8)
    return np.sort(kinds, kind="stable") if is_sorted else kinds


def _rolling(title: str, side: int, is_sorted: bool = False) -> Case:
    data = _values(side * side)
    if is_sorted:
        data.reshape(-1, min(data.size, 1 << 16)).sort()
    output = Output(data.nbytes)
    return Case(title, "rolling", data.size, 1, {"data": data, "mean": output, "rand_mean": output})


def _ecosystem(title: str, side: int, percent: int) -> Case:
    tiles = np.zeros(100, np.uint8)
    tiles[: percent + 6] = [MOUSE, MOUSE + 1] * (percent // 2) + [WALL, WALL + 1] * 3
    grid = tiles[np.random.default_rng(3).integers(0, 100, side * side, np.uint8)]
    return Case(title, "ecosystem", side, side, {"grid": grid, "out": Output(4 * grid.size)})


def _payoffs(title: str, side: int, is_sorted: bool = False) -> Case:
    count = side * side // 4
    arguments: dict[str, Array | Output] = {"contract": _kinds(count, is_sorted), "out": Output(4 * count)}
    # Fused and unfused arithmetic now and then put a price on different sides of a barrier.
    return Case(title, "payoffs", count, 1, arguments, outliers=1e-4)


def _maps(title: str, side: int, is_sorted: bool = False) -> Case:
    count = side * side // 4
    return Case(
        title, "maps", count, 1, {"map": _kinds(count, is_sorted), "input": _values(count), "out": Output(4 * count)}
    )


# Each takes its title, and the side of the ecosystem's square. Rolling has as many cells, and the others a quarter.
MIXED: dict[str, Callable[[str, int], Case]] = {
    "rolling": _rolling,
    "ecosystem, 10% animals": partial(_ecosystem, percent=10),
    "ecosystem, 60% animals": partial(_ecosystem, percent=60),
    "payoffs": _payoffs,
    "maps": _maps,
}
PRESORTED: dict[str, Callable[[str, int], Case]] = {
    "rolling, presorted": partial(_rolling, is_sorted=True),
    "payoffs, presorted": partial(_payoffs, is_sorted=True),
    "maps, presorted": partial(_maps, is_sorted=True),
}


LOOPS = ("photon", "oscillator", "gamma", "bounces")


def loop(kernel: str, cells: int) -> Case:
    """A kernel of loops.poly. A rounding now and then decides a branch, and so changes all the rest of a cell."""
    return Case(kernel, kernel, cells, 1, {"out": Output(4 * cells)}, outliers=1e-2)


def random_numbers(size: int) -> Array:
    """Bytes that are finite, and have finite sums, as any type of element. They repeat, at an odd distance."""
    return np.resize(np.random.default_rng(4).integers(0, 256, min(size, 1_000_003), np.uint8) & 0xBF, size)


def elementwise(kernel: str, element: str, numbers: Array) -> Case:
    """Each buffer is half as long as `numbers`."""
    first, second = np.split(numbers, 2)
    inputs = {"x": first} if kernel == "scale" else {"a": first, "b": second}
    cells = first.size // ELEMENT_SIZES[element]
    return Case(f"{kernel} `{element}`", f"{kernel}_{element}", cells, 1, {**inputs, "out": Output(first.size)}, 0)
