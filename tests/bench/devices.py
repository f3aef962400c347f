"""Memory, a clock and comparisons, on the CPU and on the GPU."""

import ctypes
import os
import platform
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import build
from .session import BenchError, Session

SAMPLES = 11
# A launch that takes longer than this many milliseconds is timed only a few times.
SLOW = 5
SAMPLES_IF_SLOW = 3

Array = NDArray[Any]
Launch = Callable[[], object]


@dataclass(frozen=True)
class Memory:
    address: int
    size: int
    owner: object = None

    @staticmethod
    def of(array: Array) -> "Memory":
        return Memory(array.ctypes.data, array.nbytes, array)


def call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
    """Calls a function that returns null, or why it failed."""
    function = getattr(library, name)
    function.restype = ctypes.c_char_p
    if failure := function(*arguments):
        raise BenchError(f"{name}: {failure.decode()}")


def _samples_for(milliseconds: float) -> int:
    return SAMPLES_IF_SLOW if milliseconds > SLOW else SAMPLES


class Device(Protocol):
    is_gpu: bool

    def describe(self) -> str: ...
    def allocate(self, size: int) -> Memory: ...
    def release(self, memory: Memory) -> None: ...
    def fill(self, memory: Memory, byte: int) -> None: ...
    def copy(self, target: Memory, source: Memory) -> None: ...

    def count_differing(self, got: Memory, wanted: Memory, tolerance: float) -> int:
        """Of their words of four bytes: as floats, or bit for bit if there is no tolerance."""

    def milliseconds(self, launch: Launch) -> float:
        """The median time of a launch."""


class Cpu:
    is_gpu = False

    def describe(self) -> str:
        info = Path("/proc/cpuinfo")
        model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
        return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"

    def allocate(self, size: int) -> Memory:
        block = np.empty(size + 255, np.uint8)
        return Memory.of(block[-block.ctypes.data % 256 :][:size])

    def release(self, memory: Memory) -> None:
        """The memory goes with its owner."""

    def fill(self, memory: Memory, byte: int) -> None:
        ctypes.memset(memory.address, byte, memory.size)

    def copy(self, target: Memory, source: Memory) -> None:
        ctypes.memmove(target.address, source.address, source.size)

    def count_differing(self, got: Memory, wanted: Memory, tolerance: float) -> int:
        ours, theirs = (np.asarray(each.owner).view(np.float32 if tolerance else np.uint32) for each in (got, wanted))
        agrees = np.abs(ours - theirs) <= tolerance * (1 + np.abs(theirs)) if tolerance else ours == theirs
        return int(agrees.size - np.count_nonzero(agrees))

    def milliseconds(self, launch: Launch) -> float:
        def mean_of(count: int) -> float:
            start = time.perf_counter()
            for _ in range(count):
                launch()
            return 1000 * (time.perf_counter() - start) / count

        # The threads of the contestant before may still be spinning.
        time.sleep(0.03)
        batch = 1
        while (mean := mean_of(batch)) * batch < 2:
            batch *= 2
        return statistics.median(mean_of(batch) for _ in range(_samples_for(mean)))


class Gpu:
    is_gpu = True

    def __init__(self, session: Session) -> None:
        self._built = build.cuda(session, "gpu.cu")
        self._library: ctypes.CDLL | None = None

    def _call(self, name: str, *arguments: object) -> None:
        self._library = self._library or ctypes.CDLL(str(self._built.result().path))
        call(self._library, name, *arguments)

    def describe(self) -> str:
        text = ctypes.create_string_buffer(512)
        self._call("describe", text, ctypes.c_size_t(len(text)))
        return text.value.decode()

    def allocate(self, size: int) -> Memory:
        address = ctypes.c_void_p()
        self._call("allocate", ctypes.byref(address), ctypes.c_size_t(size))
        return Memory(address.value or 0, size)

    def release(self, memory: Memory) -> None:
        self._call("release", ctypes.c_void_p(memory.address))

    def fill(self, memory: Memory, byte: int) -> None:
        self._call("fill", ctypes.c_void_p(memory.address), byte, ctypes.c_size_t(memory.size))

    def copy(self, target: Memory, source: Memory) -> None:
        self._call("copy", *map(ctypes.c_void_p, (target.address, source.address)), ctypes.c_size_t(source.size))

    def count_differing(self, got: Memory, wanted: Memory, tolerance: float) -> int:
        count = ctypes.c_ulonglong()
        addresses = map(ctypes.c_void_p, (got.address, wanted.address))
        words = ctypes.c_size_t(got.size // 4)
        self._call("count_differing", ctypes.byref(count), *addresses, words, ctypes.c_float(tolerance))
        return count.value

    def milliseconds(self, launch: Launch) -> float:
        (first,) = self._time_each(launch, 1)
        # With the launch that was checked, that makes three, after which a kernel with a twin has chosen its form.
        self._time_each(launch, 1)
        return statistics.median(self._time_each(launch, _samples_for(first)))

    def _time_each(self, launch: Launch, count: int) -> list[float]:
        """The launches queue up behind a kernel that stalls, so the host's time doesn't count even for short ones."""
        events = [ctypes.c_void_p() for _ in range(count + 1)]
        self._call("stall")
        self._call("mark", ctypes.byref(events[0]))
        for event in events[1:]:
            launch()
            self._call("mark", ctypes.byref(event))
        times = [ctypes.c_float() for _ in range(count)]
        for elapsed, (start, stop) in zip(times, pairwise(events), strict=True):
            self._call("time_between", ctypes.byref(elapsed), start, stop)
        return [elapsed.value for elapsed in times]
