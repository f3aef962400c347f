"""Builds programs with polyc, launches their kernels, and compares every cell."""

import math
import os
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from differential.batch import FAULT, Case, inputs_of
from differential.generator.kernels import (
    CUT,
    REGROUPED,
    WORDS_PER_CELL,
    has_joins,
    must_cut,
    must_regroup,
    schedules_of,
)
from differential.generator.program import checks_overflow, source_of
from harness.tools import TestFailure, Tools, run

SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
CPU_FLAGS = [*SANITIZERS, "-DPOLY_TEST_NARROW_INDICES", "-DPOLY_TEST_WARPS", "-pthread", "-ldl"]
DESCRIPTION = re.compile(r'"(\w+::\w+)", .*/\*regroups=\*/(\w+), .*/\*is_cut=\*/(\w+)')
GPU_SPACES = ((131, 71), (643, 633), (1043, 1039), (1043, 1039), (2083, 2081))
"""Odd numbers of cells. A small launch gets small tiles, so it takes millions of cells to fill the largest. From the
second on, a card has fewer threads than cells."""
CPU_SPACE, CPU_SPACE_FOR_LOOPS = (29, 9), (39, 13)
"""Each has a cell for each input, at least."""
LEAST_VARIED_SAMPLES = 12


@dataclass(frozen=True)
class Kernel:
    case: Case
    schedule: str
    regroups: bool
    is_cut: bool

    @property
    def name(self) -> str:
        return f"{self.case.program.module}::{self.schedule}"


@dataclass(frozen=True)
class Verdict:
    case: Case
    disagreement: str
    """Empty if there is none."""
    sights: Counter[str]
    """How many kernels were seen to do each thing to their cells."""


def _main_file(cases: Sequence[Case]) -> str:
    table = ""
    for case in cases:
        joins = str(has_joins(case.program.seed)).lower()
        for name in (f"{case.program.module}::{schedule}" for schedule in schedules_of(case.program.seed)):
            table += f'    {{"{name}", differential::launch<batch_poly::{name}, {joins}>}},\n'
    return (
        '#include "batch.poly.h"\n#include "driver.h"\n\n'
        f"int main(int, char** arguments) {{\n"
        f"  differential::serve(arguments[1], {WORDS_PER_CELL}, {{\n{table}  }});\n}}\n"
    )


def _kernels_of(cases: Sequence[Case], cpu_code: str) -> Iterator[Kernel]:
    plans = {name: (regroups == "true", is_cut == "true") for name, regroups, is_cut in DESCRIPTION.findall(cpu_code)}
    for case in cases:
        seed = case.program.seed
        for schedule in schedules_of(seed):
            kernel = Kernel(case, schedule, *plans[f"{case.program.module}::{schedule}"])
            if must_cut(seed) and schedule in CUT and not kernel.is_cut:
                raise TestFailure(f"polyc doesn't cut {kernel.name}")
            if must_regroup(seed) and schedule in REGROUPED and not kernel.regroups:
                raise TestFailure(f"polyc doesn't regroup {kernel.name}")
            yield kernel


def build(source: str, driver: str, seed: int, tools: Tools, flags: Sequence[str], executable: Path) -> str:
    """Builds a batch that has `seed`, and gives its code for the CPU."""
    poly, main = executable.with_name("batch.poly"), executable.with_name("main.cpp")
    poly.write_text(source)
    main.write_text(driver)
    options = ["--overflow-checks"] if checks_overflow(seed) else []
    run([tools.polyc, poly, "-o", executable.parent, *options], os.environ)
    include_dir = run([tools.polyc, "--include-dir"], os.environ).stdout.rstrip("\n")
    common: list[str | Path] = ["-std=c++17", f"-I{include_dir}", f"-I{Path(__file__).parent}", "-o", executable]
    common += [main, f"{poly}.cpp"]
    if tools.device == "cuda":
        run([tools.nvcc, "-arch=native", "-O1", *flags, *common, f"{poly}.cu"], os.environ)
    else:
        run([tools.cxx, *common, *CPU_FLAGS, *flags], os.environ)
    return Path(f"{poly}.cpp").read_text()


def _space(kernel: Kernel, device: str) -> tuple[int, int]:
    seed = kernel.case.program.seed
    if device == "cpu":
        return CPU_SPACE_FOR_LOOPS if must_cut(seed) else CPU_SPACE
    spaces = GPU_SPACES[1:4] if kernel.is_cut else GPU_SPACES if kernel.regroups else GPU_SPACES[:1]
    return random.Random(f"{seed} {kernel.schedule}").choice(spaces)


def _job(kernel: Kernel, device: str) -> str:
    cells = zip(kernel.case.expected, inputs_of(kernel.case.program.seed), strict=True)
    rows = "".join(f"{int(result == FAULT)} {' '.join(map(str, row))}\n" for result, row in cells)
    width, height = _space(kernel, device)
    return f"{kernel.name} {width} {height} {len(kernel.case.expected)}\n{rows}"


def _disagreement(case: Case, schedule: str, results: list[str]) -> str:
    wrong = [cell for cell, pair in enumerate(zip(case.expected, results, strict=True)) if pair[0] != pair[1]]
    if not wrong:
        return ""
    cell = wrong[0]
    return (
        f"{schedule}: {len(wrong)} of {len(results)} cells differ. For the input {inputs_of(case.program.seed)[cell]}, "
        f"rustc gives {case.expected[cell]} and polyc gives {results[cell]}.\n"
    )


def _verdict(case: Case, lines: Sequence[tuple[Kernel, str]], device: str) -> Verdict:
    seed, disagreement, sights = case.program.seed, "", Counter[str]()
    for kernel, line in lines:
        words, schedule = line.split(), kernel.schedule
        by_index, by_ticket, refills, pauses, moves = map(int, words[:5])
        disagreement += _disagreement(case, schedule, words[5:])
        sights.update({"refilled": min(refills, 1), "paused": min(pauses, 1), "moved": min(moves, 1)})
        # Where most inputs fault, the rest may all take one route, or as many rounds.
        is_varied = len(set(case.expected)) > LEAST_VARIED_SAMPLES
        if device == "cpu" and must_cut(seed) and schedule in CUT and is_varied and not (refills and pauses):
            disagreement += f"{schedule}: {refills} lanes were refilled, and {pauses} cells paused.\n"
        is_mixed = by_index > math.prod(_space(kernel, device)) / 3
        if device != "cuda" or schedule not in REGROUPED or not is_mixed:
            continue
        if by_ticket < by_index * 0.7:
            sights["regrouped"] += 1
        else:
            disagreement += f"{schedule}: the route changes {by_index} times, and still {by_ticket} times regrouped.\n"
    return Verdict(case, disagreement, +sights)


def compare(cases: Sequence[Case], tools: Tools, flags: Sequence[str]) -> list[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        executable = Path(folder, "batch")
        source = source_of([case.program for case in cases], with_kernels=True)
        cpu_code = build(source, _main_file(cases), cases[0].program.seed, tools, flags, executable)
        kernels = list(_kernels_of(cases, cpu_code))
        jobs = "".join(_job(kernel, tools.device) for kernel in kernels)
        # A GPU might otherwise run `automatic` in order, as `merged` and `split` do.
        environment = {**os.environ, "POLY_TWIN": "never"}
        output = run([executable, tools.device], environment, stdin=jobs).stdout.splitlines()
    lines = list(zip(kernels, output, strict=True))
    return [_verdict(case, [each for each in lines if each[0].case is case], tools.device) for case in cases]
