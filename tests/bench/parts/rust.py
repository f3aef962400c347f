"""A kernel that calls Rust, beside the same kernel in Poly alone, and beside one whose call is not inlined."""

import json
import os
import resource
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from .. import build
from ..devices import Cpu, Gpu
from ..race import Case, Output, Race
from ..report import Report
from ..session import HERE, Session

FOLDER = HERE / "operator"
# The crate's function that each version calls.
VERSIONS = {"Poly": "", "Rust, inlined": "heat_flux", "Rust, not inlined": "heat_flux_apart"}
DECLARATION = """
#[link(crate = {crate})]
unsafe extern "rust" {{
    #[link_name = "{function}"]
    safe fn heat_flux(material: &Material, temperature: f32, gradient: &[f32; 2]) -> Flux;
}}
"""


def _source(session: Session, function: str) -> Path:
    crate = json.dumps(str(FOLDER / "flux"), ensure_ascii=False)
    physics = DECLARATION.format(crate=crate, function=function) if function else (FOLDER / "flux.poly").read_text()
    path = session.path(f"operator/{function or 'poly'}/operator.poly")
    path.write_text((FOLDER / "kernel.poly").read_text() + physics)
    return path


def _case(side: int) -> Case:
    temperature = np.random.default_rng(6).random((side + 1) ** 2, np.float32)
    return Case("operator", "apply", side, side, {"temperature": temperature, "residual": Output(16 * side * side)})


def _leave_out(report: Report) -> None:
    report.notes.append("The kernels that call Rust are left out, since there is no cargo")


def prepare(session: Session) -> Callable[[Report], None]:
    if not (shutil.which("cargo") or os.environ.get("POLYC_RUST_PREBUILT")):
        return _leave_out
    gpu = Gpu(session)
    case = session.start("operator", partial(_case, session.size(4096, 64)))

    def job(function: str) -> build.Library:
        return build.build_for_gpu(session, f"operator/{function or 'poly'}", _source(session, function), [])

    libraries = {name: session.start(f"operator {name}", partial(job, each)) for name, each in VERSIONS.items()}

    def measure(report: Report) -> None:
        with Race(gpu, case.result(), report.errors) as race:
            times = race.add_polys(libraries)
        report.table("rust", f"Milliseconds on {gpu.describe()}:", "Kernel").add("finite-element operator", times)
        report.at_most(1.05, "Calling Rust / the same in Poly", times["Rust, inlined"] / times["Poly"])

    return measure


def _processor_seconds(session: Session, command: list[str | Path]) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    session.run(command)
    return spent() - before


def prepare_builds(session: Session) -> Callable[[Report], None]:
    if not shutil.which("cargo") or not shutil.which(build.NVCC) or os.environ.get("POLYC_RUST_PREBUILT"):
        return lambda report: report.notes.append(
            "Building Rust is not timed: it needs cargo, nvcc and nothing prebuilt"
        )

    def measure(report: Report) -> None:
        table = report.table(
            "rust-builds", f"Processor seconds for a clean build, on {Cpu().describe()}:", "Version", 1
        )
        for name, function in VERSIONS.items():
            source = _source(session, function)
            generated = source.with_suffix(".poly.cu")
            nvcc: list[str | Path] = [build.NVCC, "-O3", "-arch=sm_90", build.include_option(session), "-c", generated]
            ours = _processor_seconds(session, [session.polyc, source, "-o", source.parent])
            theirs = _processor_seconds(session, [*nvcc, "-o", generated.with_suffix(".o")])
            table.add(name, {"polyc, with cargo and LLVM": ours, "nvcc": theirs})

    return measure
