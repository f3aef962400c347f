"""Lookups in large tables: Poly with one hint, beside plain CUDA and CUDA that sorts with CUB."""

from collections.abc import Callable

import numpy as np

from .. import build
from ..devices import Array, Gpu
from ..race import Case, Output, Race, Scratch
from ..report import Report
from ..session import HERE, Session

NUCLIDES = 400
ENTRIES = (300, 4, 5, 6, 8, 9, 12, 16, 21, 27, 34, 60)
SHARES = (0.14, 0.2, 0.12, 0.1, 0.08, 0.08, 0.07, 0.06, 0.05, 0.04, 0.03, 0.03)
LEAST_ENERGY, DECADES = 1e-5, 12
# How many bits of its key hand/lookups.cu sorts by.
SORTED_WAYS = (16, 24, 32)


def _case(cells: int, points: int) -> Case:
    random = np.random.default_rng(6)
    shares = np.repeat(np.arange(len(SHARES), dtype=np.uint32), np.round(100 * np.array(SHARES)).astype(int))
    steps = np.cumsum(random.random(points) + 0.2)
    arguments: dict[str, Array | Output | Scratch] = {
        "material": shares[random.integers(0, shares.size, cells, np.uint8)],
        "energy": LEAST_ENERGY * 10 ** (DECADES * random.random(cells, np.float32)),
        "grid": (LEAST_ENERGY * 10 ** (DECADES * (steps - steps[0]) / (steps[-1] - steps[0]))).astype(np.float32),
        "starts": np.cumsum([0, *ENTRIES], dtype=np.uint32),
        "nuclides": np.concatenate([random.permutation(NUCLIDES)[:count] for count in ENTRIES]).astype(np.uint32),
        "densities": random.random(sum(ENTRIES), np.float32),
        "table": random.random((NUCLIDES * points, 4), np.float32),
        "out": Output(16 * cells),
        "keys and orders": Scratch(16 * cells),
        "for CUB": Scratch(4 * cells + (1 << 20)),
    }
    return Case("lookups", "lookups", cells, 1, arguments)


def prepare(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)
    case = session.start("lookups", lambda: _case(session.size(1 << 24, 1 << 14), session.size(1 << 16, 1 << 8)))
    by_hand = build.cuda(session, "hand/lookups.cu")
    ours = build.poly_for_gpu(session, HERE / "lookups.poly")

    def measure(report: Report) -> None:
        with Race(gpu, case.result(), report.errors) as race:
            plain = race.add_peer("CUDA, plain", race.launcher(by_hand, 0))
            best = min(race.add_peer("CUDA, sorted", race.launcher(by_hand, way)) for way in SORTED_WAYS)
            row = {"CUDA, plain": plain, "CUDA, sorted": best} | race.add_polys(ours)
        report.table("lookups", f"Milliseconds on {gpu.describe()}:", "Workload").add("lookups", row)
        if "Poly auto" in row:
            report.at_least(4.0, "Plain CUDA / `auto`: lookups with one hint", plain / row["Poly auto"])
            report.at_most(1.15, "`auto` / sorted with CUB: lookups with one hint", row["Poly auto"] / best)

    return measure
