"""The data of assorted.poly and even.poly. Their other arguments are in their bindings."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .devices import Array
from .race import Case, Output

Arguments = dict[str, Array | Output]


def _structs(*fields: Array) -> Array:
    """The bytes of an array of structs, whose fields have no gaps between them."""
    return np.concatenate([np.ascontiguousarray(each).reshape(len(each), -1).view(np.uint8) for each in fields], axis=1)


def _sphere_tracing(cells: int) -> Arguments:
    return {"brightness": Output(4 * cells)}


def _nearest_triangle(cells: int) -> Arguments:
    """Clumps of small triangles, as of foliage, and rays that start among them. Each level halves the longest side."""
    random, levels = np.random.default_rng(1), 15
    count = 4 << levels
    centres = random.uniform(-1, 1, (64, 3))
    corners = (centres[random.integers(64, size=count)] + random.normal(0, 0.08, (count, 3))).astype(np.float32)
    for level in range(levels):
        groups = corners.reshape(1 << level, -1, 3)
        keys = np.take_along_axis(groups, np.ptp(groups, axis=1).argmax(axis=1)[:, None, None], axis=2)
        corners = np.take_along_axis(groups, keys.argsort(axis=1), axis=1).reshape(-1, 3)
    a, b = random.normal(0, 0.008, (2, count, 3)).astype(np.float32)
    points = np.stack([corners, corners + a, corners + b], axis=1)
    boxes = [points.reshape(1 << level, -1, 3) for level in range(levels + 1)]
    low, high = (np.concatenate([pick(box, axis=1) for box in boxes]) for pick in (np.min, np.max))
    number, inner = np.arange(len(low), dtype=np.uint32), (1 << levels) - 1
    first = np.where(number < inner, 2 * number + 1, 4 * (number - inner))
    nodes = _structs(low, high, first, np.where(number < inner, 0, 4).astype(np.uint32))
    rays = _structs(random.random((cells, 3), np.float32) * 2 - 1, random.standard_normal((cells, 3), np.float32))
    results = {"distance": Output(4 * cells), "found": Output(4 * cells)}
    return {"nodes": nodes, "triangles": _structs(corners, a, b), "ray": rays, **results}


def _outbreak(cells: int) -> Arguments:
    random = np.random.default_rng(1)
    town, contact = random.integers(50, 500, cells, np.int32), random.uniform(0.15, 0.6, cells).astype(np.float32)
    return {"town": town, "contact": contact, "last": Output(16 * cells), "peak": Output(4 * cells)}


def _knock_out(cells: int) -> Arguments:
    random = np.random.default_rng(1)
    days = random.choice(np.array([21, 63, 126, 252], np.uint64), cells)
    strike, lower, upper = (random.uniform(*ends, cells) for ends in ((0.9, 1.1), (0.7, 0.97), (1.05, 1.4)))
    return {"contract": _structs(strike, lower, upper, days), "price": Output(8 * cells)}


def _delta_tracking(cells: int) -> Arguments:
    """Fuel pins and a few control rods in water, inside a wall of graphite."""
    _, y, x = np.indices((64, 64, 64))
    pins = (x % 4 < 2) & (y % 4 < 2)
    rods = pins & (x % 16 < 2) & (y % 16 < 2)
    wall = np.maximum(abs(x - 31.5), abs(y - 31.5)) > 24
    grid = np.select([wall, rods, pins], [3, 2, 1], 0).astype(np.uint8)
    materials = [[0.9, 0, 0.003, 1.1], [0.4, 0.1, 0.04, 238], [0.3, 0.05, 0.25, 10], [0.4, 0, 1e-4, 12]]
    results = {"collisions": Output(4 * grid.size, fill=0), "last_energy": Output(4 * cells)}
    return {"grid": grid, "materials": np.array(materials, np.float32), **results}


def _mandelbrot(cells: int) -> Arguments:
    return {"rounds": Output(4 * cells)}


def _mandelbrot_of_arrays(cells: int) -> Arguments:
    width, height = _picture(cells)
    y, x = np.indices((height, width), np.float32) * np.float32(3 / width)
    return {"x": x - np.float32(2.2), "y": y - np.float32(1.5 * height / width), **_mandelbrot(cells)}


def _equal_counts(cells: int) -> Arguments:
    x = np.random.default_rng(1).random(cells, np.float32)
    return {"count": np.full(cells, 100, np.uint32), "x": x, "out": Output(4 * cells)}


def _stencil(cells: int) -> Arguments:
    random = np.random.default_rng(1)
    steps = np.array([-65536, -256, -1, 0, 1, 256, 65536], np.int32)
    columns = (np.arange(cells, dtype=np.int32)[:, None] + steps) % cells
    return {
        "starts": steps.size * np.arange(cells + 1, dtype=np.uint32),
        "columns": columns,
        "values": random.random(columns.size, np.float32),
        "x": random.random(cells, np.float32),
        "y": Output(4 * cells),
    }


def _picture(cells: int) -> tuple[int, int]:
    width = 1 << cells.bit_length() // 2
    return width, cells // width


def _row(cells: int) -> tuple[int, int]:
    return cells, 1


def _case(
    kernel: str,
    arguments: Callable[[int], Arguments],
    shape: Callable[[int], tuple[int, int]],
    cells: int,
    divisor: int,
) -> Case:
    cells //= divisor
    return Case(kernel.replace("_", " "), kernel, *shape(cells), arguments(cells), tolerance=0)


# Each takes a power of two, by which its cells are fewer than at full size.
ASSORTED = [
    partial(_case, "sphere_tracing", _sphere_tracing, _picture, 1 << 23),
    partial(_case, "nearest_triangle", _nearest_triangle, _row, 1 << 22),
    partial(_case, "outbreak", _outbreak, _row, 1 << 20),
    partial(_case, "knock_out", _knock_out, _row, 1 << 19),
    partial(_case, "delta_tracking", _delta_tracking, _row, 1 << 21),
]
EVEN = [
    partial(_case, "mandelbrot", _mandelbrot, _picture, 1 << 24),
    partial(_case, "mandelbrot_of_arrays", _mandelbrot_of_arrays, _picture, 1 << 24),
    partial(_case, "even_light", _equal_counts, _row, 1 << 24),
    partial(_case, "even_heavy", _equal_counts, _row, 1 << 22),
    partial(_case, "even_memory", _stencil, _row, 1 << 23),
]
