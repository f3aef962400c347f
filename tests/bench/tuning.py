"""Runs `polyc tune` on a case's own data, and builds with the result."""

import json
import re
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from .build import Library, build_for_gpu, poly_for_gpu
from .race import Case
from .report import Report
from .session import Session

AUTO = "--schedule=auto"


def _tune(session: Session, name: str, source: Path, case: Case) -> Path:
    tuning = session.path(f"{name}/tuning.json")
    inputs = {param: value for param, value in case.arguments.items() if isinstance(value, np.ndarray)}
    files = {param: session.path(f"{name}/{param}.npy") for param in inputs}
    for param, value in inputs.items():
        np.save(files[param], value)
    space = f"{case.width}x{case.height}" if case.height > 1 else str(case.width)
    command: list[str | Path] = [session.polyc, "tune", source, case.entry, "--device", "cuda", "--space", space]
    with session.gpu_lock:
        session.make_now(tuning, [*command, AUTO, "-o", tuning, *(f"{param}={file}" for param, file in files.items())])
    for file in files.values():
        file.unlink()
    return tuning


def poly_contestants(
    session: Session, source: Path, title: str, case: Callable[[], Case]
) -> dict[str, Future[Library]]:
    """The source under each schedule, and tuned on the case, by the names of their columns."""
    libraries = poly_for_gpu(session, source)
    if session.settings.tunes:
        name = f"{source.stem}/tuned-{re.sub(r'[^a-z0-9]+', '-', title)}"

        def job() -> Library:
            tuning = _tune(session, name, source, case())
            # A tuning that doesn't apply is only a warning, and the untuned plan would be timed in its place.
            return build_for_gpu(session, name, source, [AUTO, "--tuning", tuning, "-Werror"])

        libraries["tuned"] = session.tuned[title] = session.start(name, job)
    return {f"Poly {schedule}": library for schedule, library in libraries.items()}


def report_plan(report: Report, title: str, libraries: dict[str, Future[Library]]) -> None:
    if "Poly tuned" in libraries:
        tuning = libraries["Poly tuned"].result().path.with_suffix("") / "tuning.json"
        plan = json.loads(tuning.read_text())["kernels"][0]["plan"]
        row = {name.title(): str(value) for name, value in plan.items()}
        report.table("plans", "The plans that `polyc tune` chose:", "Kernel").add(title, row)
