"""Checks and times contestants on PyTorch's tensors. This runs in the processes of workers.py."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch import Tensor

import polyc

from .. import build
from ..devices import Cpu, Gpu, Launch, Memory
from ..race import Output, launcher
from ..session import Session, Settings
from ..workers import COPY, Entry, Times

KERNELS = Path(__file__).with_name("kernels.poly")


@cache
def load(*sources: Path) -> polyc.Module:
    """The files, one after another, as one program with no options."""
    return polyc.compile("".join(source.read_text() for source in sources), sources[-1])


class Contest:
    """A function that an `Entry` names makes the data, says what it `wants`, and adds the contestants."""

    def __init__(self, session: Session, device: str) -> None:
        self.device = device
        self._session = session
        self._outputs: list[Tensor] = []
        self._lent: list[Tensor] = []
        """What CUDA by hand knows only by its address."""
        self._ways: list[tuple[str, Launch, Callable[[], None]]] = []
        self._compare: Callable[[object], None]

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, device=self.device)

    def output(self, *shape: int, dtype: torch.dtype = torch.float32) -> Tensor:
        """It is poisoned before each check."""
        self._outputs.append(torch.empty(shape, dtype=dtype, device=self.device))
        return self._outputs[-1]

    def wants(
        self, wanted: object, rtol: float = 0, atol: float = 0, summary: Callable[[Any], object] = lambda found: found
    ) -> None:
        """From the contestants that are added next, or of a `summary` of each one's result."""
        close = partial(torch.testing.assert_close, expected=wanted, rtol=rtol, atol=atol, check_dtype=False)
        self._compare = lambda found: close(summary(found))

    def add(self, name: str, launch: Launch, result: object = None) -> None:
        """By default, the result is what the launch returns. Of several with one name, the fastest counts."""
        compare, outputs = self._compare, self._outputs

        def check() -> None:
            for output in outputs:
                output.view(torch.uint8).fill_(Output.fill)
            returned = launch()
            polyc.synchronize()
            compare(returned if result is None else result)

        self._ways.append((name, launch, check))

    def add_copy(self, *tensors: Tensor, name: str = COPY) -> None:
        """A copy that reads and writes as many bytes in all as these have."""
        source = torch.ones(sum(tensor.nbytes for tensor in tensors) // 2, dtype=torch.uint8, device=self.device)
        target = self.output(len(source), dtype=torch.uint8)
        self.wants(source)
        self.add(name, partial(target.copy_, source))

    def by_hand(self, source: str, entry: str, cells: int, tensors: Sequence[Tensor], way: int = 0) -> Launch:
        self._lent.extend(tensors)
        memory = [Memory(tensor.data_ptr(), tensor.nbytes) for tensor in tensors]
        return launcher(build.cuda(self._session, source), entry, way, (cells, 1), memory)

    def launch_each(self) -> None:
        for _, launch, _ in self._ways:
            launch()

    def run(self) -> tuple[Times, list[str]]:
        clock = Gpu(self._session) if self.device == "cuda" else Cpu()
        errors: list[str] = []

        def time(name: str, launch: Launch, check: Callable[[], None]) -> float:
            launch()
            taken = clock.milliseconds(launch)
            try:
                check()  # Only now has a kernel with a twin chosen its form.
            except AssertionError as error:
                errors.append(f"{name} is wrong: {error}")
            return taken

        # In turns on the CPU, so that a slow spell of the machine doesn't fall on one contestant alone.
        rounds = [[time(*way) for way in self._ways] for _ in range(1 if clock.is_gpu else 3)]
        times: Times = {}
        for (name, _, _), taken in zip(self._ways, map(median, zip(*rounds, strict=True)), strict=True):
            times[name] = min(taken, times.get(name, taken))
        return times, errors


def _make(settings: Settings, device: str, entry: Entry) -> Contest:
    torch.manual_seed(0)
    # The driver has built the CUDA already.
    contest = Contest(Session(replace(settings, reuses=True)), device)
    module, function = entry.maker.split(".")
    getattr(import_module(f".{module}", __package__), function)(contest, *entry.arguments)
    return contest


def warm_up(settings: Settings, device: str, entry: Entry) -> None:
    """Compiles every contestant, and gives the memory back."""
    _make(settings, device, entry).launch_each()
    polyc.synchronize()
    torch.cuda.empty_cache()


def measure(settings: Settings, device: str, entry: Entry) -> tuple[Times, list[str]]:
    figures = _make(settings, device, entry).run()
    torch.cuda.empty_cache()
    return figures
