"""Runs `polyc tune` on a case's own data, and builds with the result."""

import re
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from .build import Library, build_for_gpu, poly_for_gpu
from .race import Case
from .session import Session


def _tune(session: Session, name: str, source: Path, case: Case) -> Path:
    tuning = session.path(f"{name}/tuning")
    inputs = {param: value for param, value in case.arguments.items() if isinstance(value, np.ndarray)}
    files = {param: session.path(f"{name}/{param}.npy") for param in inputs}
    for param, value in inputs.items():
        np.save(files[param], value)
    space = f"{case.width}x{case.height}" if case.height > 1 else str(case.width)
    command: list[str | Path] = [session.polyc, "tune", source, case.entry, "--device", "cuda", "--space", space]
    with session.gpu_lock:
        session.make_now(tuning, [*command, "-o", tuning, *(f"{param}={file}" for param, file in files.items())])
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
            return build_for_gpu(session, name, source, ["--schedule=auto", "--tuning", tuning])

        libraries["tuned"] = session.tuned[title] = session.start(name, job)
    return {f"Poly {schedule}": library for schedule, library in libraries.items()}
