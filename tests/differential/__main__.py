"""Tests polyc against rustc. See docs/testing.md."""

import argparse
import os
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from differential import batch, expansions, kernels, oracle, parallel, verdicts
from differential.findings import Findings, isolate
from differential.generator.parallel import file_of, generate_parallel
from differential.generator.program import Program, program_to_run, source_of
from differential.mutants import mutant
from harness.tools import TestFailure, Tools

Item = TypeVar("Item")
Result = TypeVar("Result")
ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Family:
    """Programs that have one kind of kernel."""

    generate: Callable[[int], Program]
    file_of: Callable[[Sequence[Program]], str]
    expect: Callable[[Sequence[Program], str, str], list[batch.Case]]
    compare: Callable[[Sequence[batch.Case], Tools, Sequence[str]], list[kernels.Verdict]]
    results: str
    """What has one result."""


FAMILIES = {
    "cells": Family(program_to_run, partial(source_of, with_kernels=True), oracle.expect, kernels.compare, "cells"),
    "parallel": Family(generate_parallel, file_of, parallel.expect, parallel.compare, "launches"),
}


class Commands:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.family = FAMILIES[options.family]
        self.seeds = range(options.first, options.first + options.count * options.step, options.step)
        self.findings = Findings(options.failures, options.polyc)

    def _in_parallel(self, work: Callable[[Item], list[Result]], items: Sequence[Item]) -> list[Result]:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            return [result for results in pool.map(work, items) for result in results]

    def _blame(self, program: Program, reason: str) -> None:
        repeat = ["run", f"--first={program.seed}", "--count=1", f"--device={self.options.device}"]
        repeat += [f"--flags={self.options.flags}"] if self.options.flags else []
        repeat += [f"--family={self.options.family}"]
        self.findings.report(program.module, self.family.file_of([program]), reason, repeat)

    def _blame_mutant(self, program: Program, reason: str) -> None:
        repeat = ["mutate", f"--first={program.seed}", "--count=1"]
        self.findings.report(f"mutant{program.seed}", source_of([program], with_kernels=False), reason, repeat)

    def prepare(self) -> None:
        def work(seeds: list[int]) -> list[int]:
            programs = [self.family.generate(seed) for seed in seeds]
            cases = isolate(programs, lambda some: self.family.expect(some, options.polyc, options.rustc), self._blame)
            if cases:
                batch.save(cases, folder)
            return [case.program.seed for case in cases]

        options = self.options
        folder = options.data / options.family
        folder.mkdir(parents=True, exist_ok=True)
        prepared = self._in_parallel(work, batch.group_seeds(self.seeds, options.batch))
        print(f"rustc ran {len(prepared)} programs", flush=True)

    def check(self) -> None:
        options = self.options
        tools = Tools(options.polyc, options.cxx, options.nvcc, options.device)

        def work(cases: list[batch.Case]) -> list[kernels.Verdict]:
            results = isolate(
                cases,
                lambda some: self.family.compare(some, tools, shlex.split(options.flags)),
                lambda case, reason: self._blame(case.program, reason),
            )
            for each in results:
                if each.disagreement:
                    self._blame(each.case.program, each.disagreement)
            agreed = [each for each in results if not each.disagreement]
            if options.verbose:
                print(f"from seed {cases[0].program.seed}: {len(agreed)} of {len(cases)} agree", flush=True)
            return agreed

        prepared = batch.load(options.data / options.family, self.seeds)
        if len(prepared) < len(self.seeds) and not self.findings.count:
            sys.exit(f"{options.data} has only {len(prepared)} of the {len(self.seeds)} programs")
        groups = batch.group_seeds(sorted(prepared), options.batch)
        agreed = self._in_parallel(work, [[prepared[seed] for seed in seeds] for seeds in groups])
        cells = [result for each in agreed for result in each.case.expected]
        print(
            f"{len(agreed)} of {len(self.seeds)} programs agree with rustc on {options.device} under every schedule, "
            f"in {len(cells)} {self.family.results}, of which {cells.count(batch.FAULT)} fault"
        )
        for sight, count in sum((each.sights for each in agreed), Counter[str]()).items():
            print(f"{count} kernels were seen to have their cells {sight}")

    def run(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            self.options.data = Path(folder)
            self.prepare()
            self.check()

    def mutate(self) -> None:
        def work(numbers: range) -> list[verdicts.Verdict]:
            programs = [mutant(number) for number in numbers]
            results = isolate(programs, lambda some: verdicts.compare(some, polyc, rustc), self._blame_mutant)
            for each in results:
                if each.disagreement:
                    self._blame_mutant(each.program, each.disagreement)
            return [each for each in results if not each.disagreement]

        polyc, rustc, size = self.options.polyc, self.options.rustc, self.options.batch
        results = self._in_parallel(work, [self.seeds[i : i + size] for i in range(0, len(self.seeds), size)])
        judged = [each.by_rustc for each in results if each.by_rustc is not None]
        print(
            f"of {len(self.seeds)} mutants, both compilers accept {judged.count('')} and reject "
            f"{len(judged) - judged.count('')}, and {len(results) - len(judged)} have no expansion for rustc to judge"
        )

    def expansions(self) -> None:
        def work(path: Path) -> list[Path]:
            try:
                expansions.run_tests(path, self.options.polyc, self.options.rustc)
            except TestFailure as failure:
                self.findings.report(path.stem, path.read_text(), str(failure), ["expansions"])
                return []
            return [path]

        cases = ROOT / "tests" / "cases"
        paths = sorted([*cases.glob("programs/*.poly"), *cases.glob("run/poly_*.poly")])
        print(f"rustc passes the tests of {len(self._in_parallel(work, paths))} of {len(paths)} expansions")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/differential", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    build = Path(os.environ.get("POLYC_BUILD_DIR", ROOT / "build"))
    parser.add_argument("command", choices=["run", "prepare", "check", "mutate", "expansions"])
    parser.add_argument("--family", choices=FAMILIES, default="cells", help="of the programs that are run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many programs or mutants")
    parser.add_argument("--step", type=int, default=1, help="from one seed to the next")
    parser.add_argument("--batch", type=int, default=40, help="how many go in one file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many files are built at once")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="where the kernels run")
    parser.add_argument("--flags", default="", help="more flags for the C++ or CUDA compiler")
    parser.add_argument("--data", type=Path, default=build / "differential", help="written by prepare, read by check")
    parser.add_argument("--failures", type=Path, default=build / "failures", help="gets each program that fails")
    parser.add_argument("--verbose", action="store_true", help="report each file that has been checked")
    for name, default in (
        ("polyc", str(build / "bin" / "polyc")),
        ("rustc", "rustc"),
        ("cxx", "c++"),
        ("nvcc", "nvcc"),
    ):
        parser.add_argument(f"--{name}", default=default, help="that compiler")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    commands = Commands(options)
    try:
        getattr(commands, options.command)()
    except OSError as error:
        sys.exit(str(error))
    return int(commands.findings.count > 0)


if __name__ == "__main__":
    sys.exit(main())
