"""Prints what Python's users wait for, as JSON: a first call in a new process, or `launch`. Each checks its results."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import polyc

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"
AXPY = "#[kernel] fn axpy(x: &f32, a: f32, y: &mut f32) { *y += a * *x; }"
LENGTH = 1024
BLOCK = 256
LAUNCHES = 200  # Few enough that the driver's queue never fills.
ROUNDS = 15


def time_start(source: Path, kernel: str, *arguments: Any) -> tuple[dict[str, float], list[Any]]:
    """Milliseconds from the source file to a result, with CUDA already running, and the arrays as they are then."""
    import cupy

    placed = [cupy.asarray(each) if isinstance(each, np.ndarray) else each for each in arguments]
    cupy.cuda.Device().synchronize()

    began = time.perf_counter()
    program = polyc.load(source)
    loaded = time.perf_counter()
    getattr(program, kernel).run(*placed)
    polyc.synchronize()
    ended = time.perf_counter()

    times = {"Load": 1e3 * (loaded - began), "First launch": 1e3 * (ended - loaded), "Both": 1e3 * (ended - began)}
    return times, [each.get() for each in placed if isinstance(each, cupy.ndarray)]


def start_rolling_mean() -> dict[str, float]:
    samples = np.random.default_rng(0).uniform(0, 10, 1 << 16).astype(np.float32)
    source = EXAMPLES / "rolling_mean" / "rolling.poly"
    times, (_, mean, _) = time_start(source, "rolling", samples, 7, np.zeros_like(samples), np.zeros_like(samples))
    np.testing.assert_allclose(mean[10:-10], np.convolve(samples, np.ones(21) / 21, "valid"), rtol=1e-5)
    return times


def start_gamma() -> dict[str, float]:
    """No ray leaves a dose of more than its energy."""
    times, (dose,) = time_start(HERE / "loops.poly", "gamma", np.full(1 << 20, np.inf, np.float32))
    np.testing.assert_array_less(dose, 20.001)
    return times


def start_path_tracer() -> dict[str, float]:
    """With no spheres, and a camera that looks up at a white sky."""
    camera = ((0, 1, 0), (0, 2, 0), (1e-3, 0, 0), (0, 0, 1e-3), 0)
    scene = ((1, 1, 1), (1, 1, 1)), np.zeros((0, 16), np.uint8), np.zeros((1, 32), np.uint8)
    source = EXAMPLES / "path_tracer" / "tracer.poly"
    times, (*_, light) = time_start(source, "render", camera, *scene, 1, np.zeros((1024, 1024, 12), np.uint8))
    np.testing.assert_allclose(light.view(np.float32), 1, rtol=1e-6)
    return times


def make_launches() -> dict[str, tuple[Callable[[], object], Any]]:
    """Each adds 2 to every element of the array that comes with it."""
    import cupy
    import torch

    from .hand import axpy

    by_poly = polyc.compile(AXPY).axpy
    by_triton = axpy.by_triton[(LENGTH // BLOCK,)]
    by_numba = axpy.by_numba[LENGTH // BLOCK, BLOCK]

    def launch(
        function: Callable[..., object], place: Callable[[Any], Any], *rest: int
    ) -> tuple[Callable[[], object], Any]:
        x, y = place(np.ones(LENGTH, np.float32)), place(np.zeros(LENGTH, np.float32))
        return lambda: function(x, 2.0, y, *rest), y

    def tensor(array: Any) -> Any:
        return torch.from_numpy(array).cuda()

    return {
        "Poly, PyTorch tensors": launch(by_poly.run, tensor),
        "Poly, CuPy arrays": launch(by_poly.run, cupy.asarray),
        "Triton, PyTorch tensors": launch(by_triton, tensor, LENGTH, BLOCK),
        "Numba-CUDA, its own arrays": launch(by_numba, axpy.to_numba),
    }


def time_launches() -> dict[str, float]:
    """The median microseconds of the host's time for one launch. The contenders take turns."""
    import cupy

    launches = make_launches()
    times: dict[str, list[float]] = {name: [] for name in launches}
    for _ in range(1 + ROUNDS):
        for name, (launch, _) in launches.items():
            began = time.perf_counter()
            for _ in range(LAUNCHES):
                launch()
            times[name].append(1e6 * (time.perf_counter() - began) / LAUNCHES)
            polyc.synchronize()
    for name, (_, y) in launches.items():
        np.testing.assert_array_equal(cupy.asarray(y).get(), 2 * LAUNCHES * (1 + ROUNDS), err_msg=name)
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


if __name__ == "__main__":
    starts = {"rolling mean": start_rolling_mean, "gamma": start_gamma, "path tracer": start_path_tracer}
    print(json.dumps({**starts, "launch": time_launches}[sys.argv[1]]()))
