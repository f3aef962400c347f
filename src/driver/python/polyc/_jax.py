"""What the native module asks about JAX, once the user has imported it."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def hooks() -> Callable[[], bool]:
    """Gives the test of whether this thread is outside all of JAX's transformations."""
    is_untransformed: Callable[[], bool] = sys.modules["jax._src.core"].trace_state_clean
    return is_untransformed


def is_staging() -> bool:
    """Whether operations are recorded for later, as under `jit` or `scan`, and not run now, as under `grad`."""
    jax = sys.modules["jax"]
    return isinstance(jax.lax.neg(np.int32(0)), jax.core.Tracer)


def why_not_plain(array: Any) -> str | None:
    """For an array whose memory could not be had, in words that follow its parameter's name."""
    if isinstance(array, sys.modules["jax"].core.Tracer):
        return "is traced by JAX, which can't see into a kernel: launch outside the transformation"
    if array.is_deleted():
        return "is a JAX array that has been deleted or donated"
    if len(array.devices()) > 1:
        return "is spread over several devices: pass the `data` of one of its `addressable_shards`"
    return None
