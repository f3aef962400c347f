"""Builds programs with polyc, launches their kernels, and compares every cell."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from differential.batch import FAULT, Case, inputs_of
from differential.generator.program import SCHEDULES, WORDS_PER_CELL, checks_overflow, source_of
from harness.tools import Tools, run

SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


@dataclass(frozen=True)
class Verdict:
    case: Case
    disagreement: str
    """Empty if there is none."""


def _main_file(cases: Sequence[Case]) -> str:
    names = [f"{case.program.module}::{schedule}" for case in cases for schedule in SCHEDULES]
    table = "".join(f'    {{"{name}", differential::launch<batch_poly::{name}>}},\n' for name in names)
    return (
        '#include "batch.poly.h"\n#include "driver.h"\n\n'
        f"int main(int, char** arguments) {{\n"
        f"  differential::serve(arguments[1], {WORDS_PER_CELL}, {{\n{table}  }});\n}}\n"
    )


def _build(cases: Sequence[Case], tools: Tools, flags: Sequence[str], folder: Path) -> Path:
    poly, main, executable = (folder / name for name in ("batch.poly", "main.cpp", "batch"))
    poly.write_text(source_of([case.program for case in cases], with_kernels=True))
    main.write_text(_main_file(cases))
    options = ["--overflow-checks"] if checks_overflow(cases[0].program.seed) else []
    run([tools.polyc, poly, "-o", folder, *options], os.environ)
    include_dir = run([tools.polyc, "--include-dir"], os.environ).stdout.rstrip("\n")
    common: list[str | Path] = ["-std=c++17", f"-I{include_dir}", f"-I{Path(__file__).parent}", "-o", executable]
    common += [main, f"{poly}.cpp"]
    if tools.device == "cuda":
        run([tools.nvcc, "-arch=native", *flags, *common, f"{poly}.cu"], os.environ)
    else:
        run([tools.cxx, *SANITIZERS, "-DPOLY_TEST_NARROW_INDICES", *flags, *common, "-pthread", "-ldl"], os.environ)
    return executable


def _job(case: Case, schedule: str) -> str:
    cells = zip(case.expected, inputs_of(case.program.seed), strict=True)
    rows = "".join(f"{int(result == FAULT)} {' '.join(map(str, row))}\n" for result, row in cells)
    return f"{case.program.module}::{schedule} {len(case.expected)}\n{rows}"


def _disagreement(case: Case, schedule: str, results: list[str]) -> str:
    wrong = [cell for cell, pair in enumerate(zip(case.expected, results, strict=True)) if pair[0] != pair[1]]
    if not wrong:
        return ""
    cell = wrong[0]
    return (
        f"{schedule}: {len(wrong)} of {len(results)} cells differ. For the input {inputs_of(case.program.seed)[cell]}, "
        f"rustc gives {case.expected[cell]} and polyc gives {results[cell]}.\n"
    )


def compare(cases: Sequence[Case], tools: Tools, flags: Sequence[str]) -> list[Verdict]:
    jobs = "".join(_job(case, schedule) for case in cases for schedule in SCHEDULES)
    with tempfile.TemporaryDirectory() as folder:
        executable = _build(cases, tools, flags, Path(folder))
        lines = iter(run([executable, tools.device], os.environ, stdin=jobs).stdout.splitlines())
    return [
        Verdict(case, "".join(_disagreement(case, schedule, next(lines).split()) for schedule in SCHEDULES))
        for case in cases
    ]
