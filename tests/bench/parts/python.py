"""What Python's users wait for: the first call, a cached load, and a launch. python_costs.py measures them."""

import json
import os
import sys
import tempfile
from collections.abc import Callable

from ..devices import Gpu
from ..report import Report
from ..session import HERE, Session

NEEDED = ("cupy", "numba", "torch", "triton")


def _measure(session: Session, what: str, cache: str) -> dict[str, float]:
    """With the package that was built in the prefix, or else with the one that is installed."""
    folders = os.pathsep.join(
        [str(session.settings.prefix / "python"), str(HERE.parent), os.environ.get("PYTHONPATH", "")]
    )
    variables = [f"PYTHONPATH={folders}", f"POLY_CACHE_DIR={cache}", f"CUDA_CACHE_PATH={cache}/driver"]
    output = session.run(["env", *variables, sys.executable, "-m", "bench.python_costs", what])
    figures: dict[str, float] = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    return figures


def prepare(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)

    def measure(report: Report) -> None:
        if missing := session.missing_packages(*NEEDED):
            report.notes.append(f"Python's costs are left out, as it lacks {', '.join(missing)}")
            return
        caption = f"Milliseconds to a kernel's first result in a new process, with {gpu.describe()}:"
        table = report.table("python-start", caption, "Kernel", digits=1)

        def time_start(kernel: str, cache: str, title: str, most: int) -> None:
            figures = _measure(session, kernel, cache)
            table.add(title, figures)
            report.at_most(most, f"Milliseconds for Python's first call, beyond CUDA's start: {title}", figures["Both"])

        with tempfile.TemporaryDirectory() as cache:
            time_start("rolling mean", cache, "rolling mean", 500)
            time_start("rolling mean", cache, "rolling mean, from the cache", 20)
        for kernel in ("gamma", "path tracer"):
            with tempfile.TemporaryDirectory() as cache:
                time_start(kernel, cache, kernel, 1000)

        with tempfile.TemporaryDirectory() as cache:
            launches = _measure(session, "launch", cache)
        table = report.table("python-launch", f"The host's time for a launch, with {gpu.describe()}:", "", digits=1)
        for name, microseconds in launches.items():
            table.add(name, {"Microseconds": microseconds})
        slowest = max(taken for name, taken in launches.items() if name.startswith("Poly"))
        for name, taken in launches.items():
            if not name.startswith("Poly"):
                report.at_most(1, f"The host's time for a launch from Python / {name}", slowest / taken)

    return measure
