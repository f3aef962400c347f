"""Times contestants on one case, and checks each one's results."""

import ctypes
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from .build import Library
from .devices import Array, Device, Launch, Memory, call


@dataclass(frozen=True)
class Output:
    size: int
    fill: int = 0x7E
    """Each byte before a launch. As floats, these are huge, so a cell that is left unwritten shows."""


@dataclass(frozen=True)
class Scratch:
    size: int


@dataclass(frozen=True)
class OnHost:
    value: Array


@dataclass(frozen=True)
class Case:
    title: str
    entry: str
    width: int
    height: int
    arguments: Mapping[str, Array | Output | Scratch | OnHost]
    """By the names of the kernel's parameters, and in their order."""
    tolerance: float = 1e-3
    """For results against the first peer's, which may fuse its products and sums. Zero asks for the same bits."""
    outliers: float = 0
    """The share of values that may be further off, where a rounding can decide a branch."""


class _Argument(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("bytes", ctypes.c_size_t))


class _Call(ctypes.Structure):
    """`Call` of call.h."""

    _fields_ = (
        ("way", ctypes.c_int),
        ("width", ctypes.c_int),
        ("height", ctypes.c_int),
        ("arguments", ctypes.POINTER(_Argument)),
    )


def launcher(library: Future[Library], entry: str, way: int, space: tuple[int, int], memory: list[Memory]) -> Launch:
    arguments = (_Argument * len(memory))(*(_Argument(each.address, each.size) for each in memory))
    record = _Call(way, *space, arguments)
    return partial(call, ctypes.CDLL(str(library.result().path)), f"entry_{entry}", ctypes.byref(record))


class Race:
    """A context, within which the case's data is on the device. The first contestant is the reference."""

    def __init__(self, device: Device, case: Case, errors: list[str]) -> None:
        self._device = device
        self._case = case
        self._errors = errors
        self._allocated: list[Memory] = []
        self.memory = {name: self._place(argument) for name, argument in case.arguments.items()}
        self._outputs = [(self.memory[name], each) for name, each in case.arguments.items() if isinstance(each, Output)]
        self._reference: list[Memory] = []
        self._poly_reference: list[Memory] = []

    def __enter__(self) -> "Race":
        return self

    def __exit__(self, *exception: object) -> None:
        for memory in self._allocated:
            self._device.release(memory)

    def launcher(self, library: Future[Library], way: int, entry: str = "") -> Launch:
        """Calls an entry of the library, by default the case's, on the case's arguments."""
        space = self._case.width, self._case.height
        return launcher(library, entry or self._case.entry, way, space, list(self.memory.values()))

    def add_peer(self, name: str, launch: Launch) -> float:
        """Returns its milliseconds."""
        self._check(name, launch)
        return self._device.milliseconds(launch)

    def add_poly(self, name: str, library: Future[Library]) -> float:
        """Returns its milliseconds. All of these must give the same bits."""
        launch = self.launcher(library, self._device.is_gpu)
        synchronize = self.launcher(library, self._device.is_gpu, "synchronize")
        self._check(name, lambda: (launch(), synchronize()))
        self._poly_reference = self._poly_reference or self._copy_outputs()
        if differing := self._count_differing(self._poly_reference, 0):
            self._errors.append(f"{self._case.title}: {name} has other bits than Poly had before in {differing} values")
        return self._device.milliseconds(launch)

    def add_polys(self, libraries: Mapping[str, Future[Library]]) -> dict[str, float]:
        return {name: self.add_poly(name, library) for name, library in libraries.items()}

    def _check(self, name: str, launch: Launch) -> None:
        for memory, output in self._outputs:
            self._device.fill(memory, output.fill)
        launch()
        self._reference = self._reference or self._copy_outputs()
        differing = self._count_differing(self._reference, self._case.tolerance)
        if differing > self._case.outliers * sum(memory.size // 4 for memory in self._reference):
            self._errors.append(f"{self._case.title}: {name} differs from the first in {differing} values")

    def _count_differing(self, wanted: list[Memory], tolerance: float) -> int:
        pairs = zip(self._outputs, wanted, strict=True)
        return sum(self._device.count_differing(got, theirs, tolerance) for (got, _), theirs in pairs)

    def _copy_outputs(self) -> list[Memory]:
        return [self._copy(memory) for memory, _ in self._outputs]

    def _copy(self, source: Memory) -> Memory:
        memory = self._allocate(source.size)
        self._device.copy(memory, source)
        return memory

    def _allocate(self, size: int) -> Memory:
        self._allocated.append(self._device.allocate(size))
        return self._allocated[-1]

    def _place(self, argument: Array | Output | Scratch | OnHost) -> Memory:
        if isinstance(argument, OnHost):
            return Memory.of(argument.value)
        if isinstance(argument, Output | Scratch):
            return self._allocate(argument.size)
        return self._copy(Memory.of(argument))
