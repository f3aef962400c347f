"""Runs contests in processes of their own, so that their kernels compile at once, and one's crash spares the others."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import cycle
from multiprocessing import get_context
from typing import Any

from . import build
from .report import Report
from .session import Session, Settings

POLY = "Poly auto"
COPY = "`cudaMemcpy`"

Times = dict[str, float]
"""Milliseconds, by contestant."""


@dataclass(frozen=True)
class Entry:
    """Names a contest, since only the workers import PyTorch."""

    title: str
    maker: str
    """A function in `contests`, as `module.name`."""
    arguments: tuple[object, ...] = ()


def _set_up(settings: Settings) -> None:
    sys.path.insert(0, str(settings.prefix / "python"))
    # The workers keep the cores busy already.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    import_module("torch")


def _work(step: str, *arguments: object) -> object:
    return getattr(import_module(".contests.contest", __package__), step)(*arguments)


class Workers:
    """Deals the entries out to `count` processes, which compile them in the background and then wait to time them."""

    def __init__(
        self, session: Session, entries: Sequence[Entry], device: str = "cuda", count: int = 1, cuda: Sequence[str] = ()
    ) -> None:
        """`cuda` has the sources of the peers that the contests call."""
        self._session = session
        self._device = device
        self._places: dict[Entry, ProcessPoolExecutor] = {}
        self._missing = session.missing_packages("torch", *(["triton"] if device == "cuda" else []))
        if self._missing:
            return
        builds = [build.cuda(session, source) for source in cuda]
        processes = [ProcessPoolExecutor(1, get_context("spawn"), _set_up, (session.settings,)) for _ in range(count)]
        self._places = dict(zip(entries, cycle(processes)))
        for share in (entries[first::count] for first in range(count)):
            session.start(f"{device} {share}", partial(self._warm_up, share, builds))

    def _submit(self, step: str, entry: Entry) -> Future[Any]:
        return self._places[entry].submit(_work, step, self._session.settings, self._device, entry)

    def _warm_up(self, entries: Sequence[Entry], builds: Sequence[Future[build.Library]]) -> None:
        self._places[entries[0]].submit(os.getpid)  # Starts the process while nvcc runs.
        for library in builds:
            library.result()
        with self._session.sharing_gpu():
            for entry in entries:
                self._submit("warm_up", entry).exception()  # `measure` meets a failure again, and reports it.

    def measure(self, report: Report) -> dict[Entry, Times]:
        """Of each entry whose contestants all ran."""
        if self._missing:
            report.notes.append(f"The parts that race PyTorch are left out, as Python lacks {', '.join(self._missing)}")
        times = {}
        for entry in self._places:
            try:
                times[entry], errors = self._submit("measure", entry).result()
            except Exception as error:  # A worker may raise anything, or die.
                errors = [f"{error!r}{error.__cause__ or ''}"]
            report.errors += [f"{entry.title}: {error}" for error in errors]
        return times
