"""Builds programs with polyc, launches their kernels, and compares every cell."""

import math
import os
import random
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from differential.batch import FAULT, Case, inputs_of
from differential.generator.kernels import REGROUPED, SCHEDULES, WORDS_PER_CELL, must_regroup
from differential.generator.program import checks_overflow, source_of
from harness.tools import TestFailure, Tools, run

SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
REGROUPED_KERNEL = re.compile(r'"(\w+::\w+)", .*/\*regroups=\*/true')
GPU_SPACES = ((131, 71), (643, 633), (1043, 1039), (1043, 1039), (2083, 2081))
"""Odd numbers of cells. A small launch gets small tiles, so it takes millions of cells to fill the largest."""


@dataclass(frozen=True)
class Verdict:
    case: Case
    disagreement: str
    """Empty if there is none."""
    sorted_launches: int
    """How many were seen to start their cells in the order of their variants."""


def _main_file(cases: Sequence[Case]) -> str:
    names = [f"{case.program.module}::{schedule}" for case in cases for schedule in SCHEDULES]
    table = "".join(f'    {{"{name}", differential::launch<batch_poly::{name}>}},\n' for name in names)
    return (
        '#include "batch.poly.h"\n#include "driver.h"\n\n'
        f"int main(int, char** arguments) {{\n"
        f"  differential::serve(arguments[1], {WORDS_PER_CELL}, {{\n{table}  }});\n}}\n"
    )


def _check_regrouped(cases: Sequence[Case], cpu_code: str) -> None:
    modules = [case.program.module for case in cases if must_regroup(case.program.seed)]
    wanted = {f"{module}::{schedule}" for module in modules for schedule in REGROUPED}
    if missing := wanted - set(REGROUPED_KERNEL.findall(cpu_code)):
        raise TestFailure(f"polyc doesn't regroup {', '.join(sorted(missing))}")


def _build(cases: Sequence[Case], tools: Tools, flags: Sequence[str], folder: Path) -> Path:
    poly, main, executable = (folder / name for name in ("batch.poly", "main.cpp", "batch"))
    poly.write_text(source_of([case.program for case in cases], with_kernels=True))
    main.write_text(_main_file(cases))
    options = ["--overflow-checks"] if checks_overflow(cases[0].program.seed) else []
    run([tools.polyc, poly, "-o", folder, *options], os.environ)
    _check_regrouped(cases, Path(f"{poly}.cpp").read_text())
    include_dir = run([tools.polyc, "--include-dir"], os.environ).stdout.rstrip("\n")
    common: list[str | Path] = ["-std=c++17", f"-I{include_dir}", f"-I{Path(__file__).parent}", "-o", executable]
    common += [main, f"{poly}.cpp"]
    if tools.device == "cuda":
        run([tools.nvcc, "-arch=native", "-O1", *flags, *common, f"{poly}.cu"], os.environ)
    else:
        run(
            [
                tools.cxx,
                *SANITIZERS,
                "-DPOLY_TEST_NARROW_INDICES",
                "-DPOLY_TEST_WARPS",
                *flags,
                *common,
                "-pthread",
                "-ldl",
            ],
            os.environ,
        )
    return executable


def _space(case: Case, schedule: str, device: str) -> tuple[int, int]:
    """It has a cell for each input, at least."""
    if device == "cpu":
        return 29, 9
    return (
        random.Random(f"{case.program.seed} {schedule}").choice(GPU_SPACES) if schedule in REGROUPED else GPU_SPACES[0]
    )


def _job(case: Case, schedule: str, device: str) -> str:
    cells = zip(case.expected, inputs_of(case.program.seed), strict=True)
    rows = "".join(f"{int(result == FAULT)} {' '.join(map(str, row))}\n" for result, row in cells)
    width, height = _space(case, schedule, device)
    return f"{case.program.module}::{schedule} {width} {height} {len(case.expected)}\n{rows}"


def _disagreement(case: Case, schedule: str, results: list[str]) -> str:
    wrong = [cell for cell, pair in enumerate(zip(case.expected, results, strict=True)) if pair[0] != pair[1]]
    if not wrong:
        return ""
    cell = wrong[0]
    return (
        f"{schedule}: {len(wrong)} of {len(results)} cells differ. For the input {inputs_of(case.program.seed)[cell]}, "
        f"rustc gives {case.expected[cell]} and polyc gives {results[cell]}.\n"
    )


def _verdict(case: Case, lines: Sequence[str], device: str) -> Verdict:
    disagreement, sorted_launches = "", 0
    for schedule, line in zip(SCHEDULES, lines, strict=True):
        by_index, by_ticket, *results = line.split()
        disagreement += _disagreement(case, schedule, results)
        # Where most inputs fault, the rest may all take one route.
        is_mixed = int(by_index) > math.prod(_space(case, schedule, device)) / 3
        if device != "cuda" or schedule not in REGROUPED or not is_mixed:
            continue
        if int(by_ticket) < int(by_index) * 0.7:
            sorted_launches += 1
        else:
            disagreement += f"{schedule}: the route changes {by_index} times, and still {by_ticket} times regrouped.\n"
    return Verdict(case, disagreement, sorted_launches)


def compare(cases: Sequence[Case], tools: Tools, flags: Sequence[str]) -> list[Verdict]:
    jobs = "".join(_job(case, schedule, tools.device) for case in cases for schedule in SCHEDULES)
    with tempfile.TemporaryDirectory() as folder:
        executable = _build(cases, tools, flags, Path(folder))
        lines = iter(run([executable, tools.device], os.environ, stdin=jobs).stdout.splitlines())
    return [_verdict(case, [next(lines) for _ in SCHEDULES], tools.device) for case in cases]
