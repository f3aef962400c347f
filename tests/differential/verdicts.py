"""Compares polyc's verdict on mutants with rustc's."""

import bisect
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from differential.generator.program import Program, source_of
from differential.mutants import is_plain
from harness.tools import TestFailure, run

MODULE = re.compile(r"^\s*pub mod p(\d+) \{", re.MULTILINE)
Errors = dict[int, str]
"""The first error of each rejected program, by its number."""


@dataclass(frozen=True)
class Verdict:
    program: Program
    by_polyc: str
    """The first error, or nothing."""
    by_rustc: str | None
    """None for a program with variants whose types are wrong, which has no expansion."""

    @property
    def disagreement(self) -> str:
        if self.by_rustc is None or bool(self.by_polyc) == bool(self.by_rustc):
            return ""
        return (
            f"only polyc rejects it:\n{self.by_polyc}" if self.by_polyc else f"only rustc rejects it:\n{self.by_rustc}"
        )


def _located_errors(output: str) -> Iterator[tuple[int, str]]:
    for line in output.splitlines():
        diagnostic = json.loads(line) if line.startswith("{") else {}
        if diagnostic.get("severity") == "error":
            yield diagnostic["span"]["line"], diagnostic["rendered"]
        elif diagnostic.get("level") == "error" and diagnostic["spans"]:
            span = max(diagnostic["spans"], key=lambda each: each["is_primary"])
            while span["expansion"]:
                span = span["expansion"]["span"]
            yield span["line_start"], diagnostic["rendered"]


def _judge(command: Sequence[str | Path], path: Path, source: str) -> tuple[Errors, str]:
    """The errors, and what the command printed."""
    path.write_text(source)
    result = run([*command, path], os.environ, status=(0, 1))
    starts = [(source.count("\n", 0, each.start(1)) + 1, int(each[1])) for each in MODULE.finditer(source)]
    errors: Errors = {}
    for line, text in _located_errors(result.stderr):
        if position := bisect.bisect_right(starts, line, key=lambda start: start[0]):
            errors.setdefault(starts[position - 1][1], text)
    if bool(errors) != bool(result.returncode):
        raise TestFailure(f"{result.stderr[-2000:]}\n{command[0]} ended with the status {result.returncode}")
    return errors, result.stdout


def _sift(programs: Sequence[Program], judge: Callable[[str], Errors]) -> Errors:
    """One program's error may hide another's, so a program is accepted only in a file that is."""
    errors: Errors = {}
    while remaining := [each for each in programs if each.seed not in errors]:
        found = judge(source_of(remaining, with_kernels=False))
        if not found:
            break
        errors |= found
    return errors


def compare(programs: Sequence[Program], polyc: str, rustc: str) -> list[Verdict]:
    with tempfile.TemporaryDirectory() as folder:
        poly, rust = Path(folder, "mutants.poly"), Path(folder, "mutants.rs")
        check = [polyc, "check", "--diagnostics=json"]
        expand = [polyc, "expand", "--emit=unchecked-rust", "--diagnostics=json"]
        # The lints on overflow and on certain panics don't run for metadata alone.
        compile_rust = [rustc, "--edition=2021", "--crate-type=lib", "--emit=mir", "--error-format=json"]
        compile_rust += [f"--out-dir={folder}", "-Awarnings"]
        unexpanded: Errors = {}

        def judge_expansion(source: str) -> Errors:
            errors, expansion = _judge(expand, poly, source)
            unexpanded.update(errors)
            return errors or _judge(compile_rust, rust, expansion)[0]

        by_polyc = _sift(programs, lambda source: _judge(check, poly, source)[0])
        by_rustc = _sift([each for each in programs if is_plain(each.seed)], lambda s: _judge(compile_rust, rust, s)[0])
        by_rustc |= _sift([each for each in programs if not is_plain(each.seed)], judge_expansion)
    return [
        Verdict(each, by_polyc.get(each.seed, ""), None if each.seed in unexpanded else by_rustc.get(each.seed, ""))
        for each in programs
    ]
