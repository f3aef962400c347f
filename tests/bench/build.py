"""Compiles contestants to shared libraries, in the background."""

import os
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from .session import HERE, ROOT, Session

CXX = os.environ.get("CXX", "c++")
NVCC = os.environ.get("CUDACXX", "nvcc")
# As the CMake package compiles generated code.
ARITHMETIC = ["-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]

WORKLOADS = HERE / "workloads.poly"
LOOPS = HERE / "loops.poly"
ASSORTED = HERE / "assorted" / "assorted.poly"
EVEN = HERE / "even.poly"
ELEMENTWISE = HERE / "elementwise.poly"
DEQUANT = ROOT / "tests" / "cases" / "programs" / "dequant.poly"
TRACER = ROOT / "examples" / "path_tracer" / "tracer.poly"


@dataclass(frozen=True)
class Library:
    path: Path
    log: str
    """What the compiler said. For CUDA, it has each kernel's registers."""


def nvcc(session: Session) -> list[str]:
    return [NVCC, "-std=c++17", "-O3", f"-arch={session.settings.arch}", "-Xcompiler=-fPIC", "-Xptxas=-v"]


def include_option(session: Session) -> str:
    found = session.start("include", lambda: session.run([session.polyc, "--include-dir"]))
    return "-I" + found.result().strip()


def _library(session: Session, name: str, command: Sequence[str | Path]) -> Library:
    path = session.path(name + ".so")
    return Library(path, session.make(path, [*command, "-shared", "-o", path]))


def cuda(session: Session, source: str, *flags: str) -> Future[Library]:
    name = "".join([source, *flags])
    return session.start(name, lambda: _library(session, name, [*nvcc(session), *flags, HERE / source]))


def openmp(session: Session, name: str, flags: Sequence[str]) -> Future[Library]:
    command = [CXX, "-std=c++17", "-O3", "-fopenmp", "-fno-math-errno", "-fPIC", *flags]
    return session.start(name, lambda: _library(session, name, [*command, HERE / "hand" / "openmp.cpp"]))


def generate(session: Session, name: str, source: Path, options: Sequence[str | Path]) -> Path:
    """Runs polyc, and returns the header that it wrote."""
    header = session.path(f"{name}/{source.name}.h")
    session.make(header, [session.polyc, source, "-o", header.parent, *options])
    return header


def _host_command(session: Session, header: Path, source: Path) -> list[str | Path]:
    binding = HERE / "bindings" / f"{source.stem}.cpp"
    includes = [include_option(session), f"-I{header.parent}"]
    return [CXX, "-std=c++17", "-fPIC", "-pthread", *ARITHMETIC, *includes, binding, header.with_suffix(".cpp")]


def poly_for_cpu(session: Session, source: Path, schedule: str) -> Future[Library]:
    name = f"{source.stem}/cpu-{schedule}"

    def job() -> Library:
        header = generate(session, name, source, session.settings.schedules[schedule])
        return _library(session, name, [*_host_command(session, header, source), "-O3", "-ldl"])

    return session.start(name, job)


def build_for_gpu(session: Session, name: str, source: Path, options: Sequence[str | Path]) -> Library:
    """The host code isn't optimised: a launch is queued while the one before it runs."""
    header = generate(session, name, source, options)
    host, device = header.with_name("host.o"), header.with_name("device.o")
    command = [*_host_command(session, header, source), "-DPOLY_WITH_CUDA", "-r", "-o", host]
    compiled = session.start(f"{name} host", lambda: session.make(host, command))
    log = session.make(device, [*nvcc(session), include_option(session), "-c", header.with_suffix(".cu"), "-o", device])
    compiled.result()
    objects = [host, device, *header.parent.glob("*.poly.a")]
    return Library(_library(session, name, [NVCC, f"-arch={session.settings.arch}", *objects]).path, log)


def poly_for_gpu(session: Session, source: Path) -> dict[str, Future[Library]]:
    """A library for each schedule, by the name of its column."""

    def start(schedule: str, options: list[str]) -> Future[Library]:
        name = f"{source.stem}/{schedule}"
        return session.start(name, lambda: build_for_gpu(session, name, source, options))

    return {f"Poly {schedule}": start(schedule, options) for schedule, options in session.settings.schedules.items()}
