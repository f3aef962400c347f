"""Runs the programs with parallel loops, by rustc and by polyc. A result is a digest of all that a launch leaves."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from differential.batch import Case
from differential.generator.parallel import elements_of, file_of, kernels_of, launches_of
from differential.generator.parallel_loops import SHARED_COUNTERS
from differential.generator.program import Program
from differential.kernels import Verdict, build
from differential.oracle import run_expansion
from harness.tools import TestFailure, Tools, run

DESCRIPTION = re.compile(r'"(\w+)::\w+", params[^;]*/\*spreading=\*/\{(\w+)')


def _sizes_of(program: Program) -> list[str]:
    return [", ".join(map(str, astuple(launch))) for launch in launches_of(program.seed)]


def expect(programs: Sequence[Program], polyc: str, rustc: str) -> list[Case]:
    calls = "".join(
        f"    launch({program.module}::automatic, {SHARED_COUNTERS}, [{sizes}]);\n"
        for program in programs
        for sizes in _sizes_of(program)
    )
    driver = Path(__file__).with_name("parallel.rs").read_text() + f"fn main() {{\n{calls}}}\n"
    lines = iter(run_expansion(file_of(programs), driver, programs[0].seed, polyc, rustc))
    return [Case(program, [next(lines) for _ in launches_of(program.seed)]) for program in programs]


def _main_file(programs: Sequence[Program]) -> str:
    calls = "".join(
        f"  launch<{', '.join(elements_of(program.seed))}>"
        f"(device, batch_poly::{program.module}::{kernel}, {SHARED_COUNTERS}, {{{sizes}}});\n"
        for program in programs
        for kernel in kernels_of(program.seed)
        for sizes in _sizes_of(program)
    )
    return (
        '#include "batch.poly.h"\n#include "parallel.h"\n\nusing namespace differential::parallel;\n\n'
        "int main(int, char** arguments) {\n"
        f"  const poly::Device device = poly::Device::named(arguments[1]);\n{calls}}}\n"
    )


def _disagreements(case: Case, lines: Iterator[str]) -> Iterator[str]:
    for kernel in kernels_of(case.program.seed):
        for launch, expected in zip(launches_of(case.program.seed), case.expected, strict=True):
            if (result := next(lines)) != expected:
                yield f"{kernel}: in {launch}, rustc gives {expected} and polyc gives {result}.\n"


def compare(cases: Sequence[Case], tools: Tools, flags: Sequence[str]) -> list[Verdict]:
    programs = [case.program for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        executable = Path(folder, "batch")
        cpu_code = build(file_of(programs), _main_file(programs), programs[0].seed, tools, flags, executable)
        lines = iter(run([executable, tools.device], os.environ).stdout.splitlines())
    spread = Counter(module for module, is_spread in DESCRIPTION.findall(cpu_code) if is_spread == "true")
    if len(cases) > 1 and not spread:
        raise TestFailure("polyc spreads none of these kernels")
    sights = [+Counter({"spread over lanes": spread[program.module]}) for program in programs]
    return [Verdict(case, "".join(_disagreements(case, lines)), seen) for case, seen in zip(cases, sights, strict=True)]
