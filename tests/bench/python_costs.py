"""Prints what Python's users wait for, as JSON: `start`, in a new process, or `launch`. Each checks its results."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import polyc

ROLLING = Path(__file__).resolve().parents[2] / "examples" / "rolling_mean" / "rolling.poly"
AXPY = "#[kernel] fn axpy(x: &f32, a: f32, y: &mut f32) { *y += a * *x; }"
LENGTH = 1024
BLOCK = 256
LAUNCHES = 200  # Few enough that the driver's queue never fills.
ROUNDS = 15


def time_start() -> dict[str, float]:
    """Milliseconds from the source file to the rolling mean's result, with CUDA already running."""
    import cupy

    samples = np.random.default_rng(0).uniform(0, 10, 1 << 16).astype(np.float32)
    data, mean, powered = (cupy.asarray(samples) for _ in range(3))
    cupy.cuda.Device().synchronize()

    began = time.perf_counter()
    program = polyc.load(ROLLING)
    loaded = time.perf_counter()
    program.rolling.run(data, 7, mean, powered)
    polyc.synchronize()
    ended = time.perf_counter()

    np.testing.assert_allclose(mean.get()[10:-10], np.convolve(samples, np.ones(21) / 21, "valid"), rtol=1e-5)
    return {"Load": 1e3 * (loaded - began), "First launch": 1e3 * (ended - loaded), "Both": 1e3 * (ended - began)}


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
    print(json.dumps({"start": time_start, "launch": time_launches}[sys.argv[1]]()))
