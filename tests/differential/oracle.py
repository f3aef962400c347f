"""Gets the results that programs should have, from rustc."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from differential.batch import Case, inputs_of
from differential.generator.kernels import WORDS_PER_CELL
from differential.generator.program import Program, checks_overflow, source_of
from harness.tools import run


def rustc_command(rustc: str, *, overflow_checks: bool = False) -> list[str]:
    """The meaning of a release build, without the time that optimising takes."""
    checks = f"-Coverflow-checks={'on' if overflow_checks else 'off'}"
    return [rustc, "--edition=2021", "-Copt-level=0", "-Cdebug-assertions=off", checks, "-Ccodegen-units=1"]


def run_expansion(source: str, driver: str, seed: int, polyc: str, rustc: str, stdin: str = "") -> list[str]:
    """The lines that `driver` prints, when it follows the expansion of a batch that has `seed`."""
    with tempfile.TemporaryDirectory() as folder:
        poly, rust, executable = (Path(folder, name) for name in ("batch.poly", "batch.rs", "batch"))
        poly.write_text(source)
        rust.write_text(run([polyc, "expand", poly], os.environ).stdout + driver)
        run([*rustc_command(rustc, overflow_checks=checks_overflow(seed)), rust, "-o", executable], os.environ)
        return run([executable], os.environ, stdin=stdin).stdout.splitlines()


def expect(programs: Sequence[Program], polyc: str, rustc: str) -> list[Case]:
    kernels = ", ".join(f"{program.module}::cell" for program in programs)
    main = f"fn main() {{ serve({WORDS_PER_CELL}, &[{kernels}]) }}\n"
    jobs = "".join(
        f"{position} {' '.join(str(word) for row in inputs_of(program.seed) for word in row)}\n"
        for position, program in enumerate(programs)
    )
    source, driver = source_of(programs, with_kernels=True), Path(__file__).with_name("driver.rs").read_text() + main
    lines = run_expansion(source, driver, programs[0].seed, polyc, rustc, jobs)
    return [Case(program, line.split()) for program, line in zip(programs, lines, strict=True)]
