"""Runs `polyc tune` on a case's own data, and builds with the result."""

import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from .build import DEQUANT, LOOPS, TRACER, WORKLOADS, Library, build_for_gpu, poly_for_gpu
from .race import Case, OnHost
from .report import Report
from .session import Session

# How long each tuning may take. They run one after another, and a larger kernel's plans take longer to compile.
SECONDS = {WORKLOADS: 8, DEQUANT: 8, LOOPS: 11, TRACER: 16}


def _tune(session: Session, name: str, source: Path, case: Case, options: Sequence[str]) -> Path:
    tuning = session.path(f"{name}/tuning.json")
    values = {param: each.value if isinstance(each, OnHost) else each for param, each in case.arguments.items()}
    inputs = {param: value for param, value in values.items() if isinstance(value, np.ndarray)}
    files = {param: session.path(f"{name}/{param}.npy") for param in inputs}
    for param, value in inputs.items():
        np.save(files[param], value)
    space = f"{case.width}x{case.height}" if case.height > 1 else str(case.width)
    command: list[str | Path] = [session.polyc, "tune", source, case.entry, "--device", "cuda", "--space", space]
    command += [f"--time-limit={SECONDS[source]}", *options, "-o", tuning]
    with session.gpu_lock:
        session.make_now(tuning, [*command, *(f"{param}={file}" for param, file in files.items())])
    for file in files.values():
        file.unlink()
    return tuning


def tuned(
    session: Session, source: Path, title: str, case: Callable[[], Case], *options: str
) -> dict[str, Future[Library]]:
    """The column of the source tuned on the case, if the run tunes."""
    if not session.settings.tunes:
        return {}
    name = f"{source.stem}/tuned-{re.sub(r'[^a-z0-9]+', '-', title)}"

    def job() -> Library:
        tuning = _tune(session, name, source, case(), options)
        # A tuning that doesn't apply is only a warning, and the untuned plan would be timed in its place.
        return build_for_gpu(session, name, source, [*options, "--tuning", tuning, "-Werror"])

    session.tuned[title] = session.start(name, job)
    return {"Poly tuned": session.tuned[title]}


def poly_contestants(
    session: Session, source: Path, title: str, case: Callable[[], Case]
) -> dict[str, Future[Library]]:
    """The source under each schedule, and tuned on the case, by the names of their columns."""
    return poly_for_gpu(session, source) | tuned(session, source, title, case)


def report_plan(report: Report, title: str, libraries: dict[str, Future[Library]]) -> None:
    if "Poly tuned" in libraries:
        tuning = libraries["Poly tuned"].result().path.with_suffix("") / "tuning.json"
        (entry,) = json.loads(tuning.read_text())["kernels"]
        row = {name.title(): str(value) for name, value in entry["plan"].items()}
        if entry["measured"]["ms"] == 0:
            row["Search"] = "none: time ran out"
        report.table("plans", "The plans that `polyc tune` chose:", "Kernel").add(title, row)
