"""Programs that are built as one file, with their inputs and the results that rustc gave."""

import gzip
import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from differential.generator.kernels import WORDS_PER_CELL
from differential.generator.program import Program, checks_overflow

FAULT = "fault"


def inputs_of(seed: int) -> list[list[int]]:
    """A row for each of an odd number of cells. They are independent, so each warp has a mix of variants."""
    source = random.Random(f"inputs {seed}")

    def word() -> int:
        edge = ((1 << source.choice([0, 7, 8, 15, 16, 31, 32, 63, 64])) + source.randint(-2, 1)) % (1 << 64)
        return edge if source.random() < 0.15 else source.getrandbits(source.choice([4, 16, 64, 64, 64]))

    cells = source.choice([33, 37, 45, 67, 67, 99, 261])
    return [[word() for _ in range(WORDS_PER_CELL)] for _ in range(cells)]


def group_seeds(seeds: Sequence[int], size: int) -> list[list[int]]:
    """The programs of a batch agree on whether overflow is checked."""
    kinds = [[seed for seed in seeds if checks_overflow(seed) == kind] for kind in (False, True)]
    return sorted(kind[start : start + size] for kind in kinds for start in range(0, len(kind), size))


@dataclass(frozen=True)
class Case:
    program: Program
    expected: list[str]
    """For each cell, its checksum or `FAULT`."""


def save(cases: list[Case], folder: Path) -> None:
    rows = [[case.program.seed, case.program.text, case.expected] for case in cases]
    path = folder / f"batch-{cases[0].program.seed:09}.json.gz"
    partial = path.with_suffix(".partial")
    partial.write_bytes(gzip.compress(json.dumps(rows).encode(), mtime=0))
    partial.replace(path)


def load(folder: Path, seeds: range) -> dict[int, Case]:
    rows = (
        row for path in sorted(folder.glob("batch-*.json.gz")) for row in json.loads(gzip.decompress(path.read_bytes()))
    )
    return {seed: Case(Program(seed, text), expected) for seed, text, expected in rows if seed in seeds}
