"""`y += a * x` in Triton and Numba-CUDA, for the cost of a launch."""

import triton
import triton.language as tl

from .numba_kernels import Array, cuda  # type: ignore[attr-defined]  # It mends NumPy before it imports Numba.

to_numba = cuda.to_device


@triton.jit
def by_triton(x: tl.tensor, a: tl.tensor, y: tl.tensor, length: tl.tensor, block: tl.constexpr) -> None:
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < length
    tl.store(y + at, tl.load(y + at, mask=inside) + a * tl.load(x + at, mask=inside), mask=inside)


@cuda.jit
def by_numba(x: Array, a: float, y: Array) -> None:
    at = cuda.grid(1)
    if at < y.size:
        y[at] += a * x[at]
