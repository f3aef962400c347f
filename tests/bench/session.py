"""One run of the benchmark: its settings, and the work that goes on in parallel before anything is timed."""

import os
import shlex
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

T = TypeVar("T")


class BenchError(Exception):
    """Ends a part, with what a reader needs to see why."""


@dataclass(frozen=True)
class Settings:
    prefix: Path
    work: Path
    arch: str
    schedules: dict[str, list[str]]
    """The options of each untuned build of a Poly file, by the name of its column."""
    tunes: bool
    reuses: bool
    is_small: bool


class Session:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.polyc = settings.prefix / "bin" / "polyc"
        self.gpu_lock = threading.Lock()
        """Held by background work that uses the GPU."""
        self._sharers = 0
        self._sharers_lock = threading.Lock()
        self.tuned: dict[str, Future[Any]] = {}
        """The libraries that are being tuned, by the title of their case."""
        self._cores = threading.Semaphore(os.cpu_count() or 1)
        # Jobs wait for one another, so each needs a thread. `_cores` limits the programs that they start.
        self._threads = ThreadPoolExecutor(max_workers=1024)
        self._jobs: dict[str, Future[Any]] = {}
        self._jobs_lock = threading.Lock()

    def start(self, name: str, job: Callable[[], T]) -> Future[T]:
        """Starts a job in the background, unless one of that name has been started."""
        with self._jobs_lock:
            if name not in self._jobs:
                self._jobs[name] = self._threads.submit(job)
            return self._jobs[name]

    def settle(self) -> list[str]:
        """Waits until the machine is idle, and returns why jobs failed."""
        while unfinished := [job for job in list(self._jobs.values()) if not job.done()]:
            wait(unfinished)
        return list(dict.fromkeys(str(job.exception()) for job in self._jobs.values() if job.exception()))

    @contextmanager
    def sharing_gpu(self) -> Iterator[None]:
        """Holds `gpu_lock` together with other work that times nothing."""
        with self._sharers_lock:
            if self._sharers == 0:
                self.gpu_lock.acquire()
            self._sharers += 1
        try:
            yield
        finally:
            with self._sharers_lock:
                self._sharers -= 1
                if self._sharers == 0:
                    self.gpu_lock.release()

    def missing_packages(self, *names: str) -> list[str]:
        """Of these, and of `polyc` unless it was built in the prefix."""
        needed = names if (self.settings.prefix / "python" / "polyc").exists() else (*names, "polyc")
        return [name for name in needed if not find_spec(name)]

    def size(self, full: int, small: int) -> int:
        return small if self.settings.is_small else full

    def path(self, name: str) -> Path:
        path = self.settings.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def run(self, command: Sequence[str | Path]) -> str:
        """Returns all that the command printed."""
        words = [str(word) for word in command]
        try:
            result = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        except OSError as error:
            raise BenchError(f"can't run {words[0]}: {error.strerror}") from error
        if result.returncode != 0:
            raise BenchError(f"$ {shlex.join(words)}\n{result.stdout[-4000:]}ended with status {result.returncode}")
        return result.stdout

    def make(self, output: Path, command: Sequence[str | Path]) -> str:
        """Runs the command that writes `output` once a core is free, or reuses what it wrote and printed before."""
        with self._cores:
            # Tunings come first, since they run one after another, and each has a time limit.
            return self.make_now(output, ["nice", *command])

    def make_now(self, output: Path, command: Sequence[str | Path]) -> str:
        log = output.with_name(output.name + ".log")
        if not (self.settings.reuses and output.exists() and log.exists()):
            log.unlink(missing_ok=True)
            log.write_text(self.run(command))
        return log.read_text()
