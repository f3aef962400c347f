"""The default schedule beside running in order: on assorted divergent kernels, and where it has little to gain."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from math import isqrt
from pathlib import Path

from .. import build
from ..assorted_cases import ASSORTED, EVEN
from ..cases import MIXED, loop
from ..devices import Gpu
from ..race import Case, Race
from ..report import Report
from ..session import Session

SMALL_LAUNCHES = (1 << 10, 1 << 16)

Times = dict[str, float]


def _cost_of_auto(times: Times) -> float | None:
    """As a share of the better time in order, if the run has those columns."""
    if not {"Poly merged", "Poly split", "Poly auto"} <= times.keys():
        return None
    return times["Poly auto"] / min(times["Poly merged"], times["Poly split"])


def judge_cost_of_auto(report: Report, what: str, rows: Iterable[Times]) -> None:
    if costs := [cost for cost in map(_cost_of_auto, rows) if cost]:
        report.at_most(1.05, f"`auto` / the better of `merged` and `split`: {what}", max(costs))


def prepare_contests(
    session: Session, name: str, what: str, makers: Sequence[tuple[Path, Callable[[], Case]]], digits: int = 3
) -> Callable[[Report], None]:
    """Each case comes with the source of its kernel. `name` is the table's, and `what` is for the target."""
    gpu = Gpu(session)
    cases: list[tuple[dict[str, Future[build.Library]], Future[Case]]] = [
        (build.poly_for_gpu(session, source), session.start(f"{name} {number}", make))
        for number, (source, make) in enumerate(makers)
    ]

    def measure(report: Report) -> None:
        table = report.table(name, f"Milliseconds on {gpu.describe()}:", "Kernel", digits)
        rows = []
        for libraries, case in cases:
            with Race(gpu, case.result(), report.errors) as race:
                rows.append(race.add_polys(libraries))
            cost = _cost_of_auto(rows[-1])
            table.add(case.result().title, {**rows[-1], **({"Gain": f"{1 / cost:.2f}"} if cost else {})})
        judge_cost_of_auto(report, what, rows)

    return measure


def prepare_assorted(session: Session) -> Callable[[Report], None]:
    makers = [(build.ASSORTED, partial(make, session.size(1, 1024))) for make in ASSORTED]
    return prepare_contests(session, "assorted", "the worst of the assorted kernels", makers)


def prepare_even(session: Session) -> Callable[[Report], None]:
    makers = [(build.EVEN, partial(make, session.size(1, 1024))) for make in EVEN]
    return prepare_contests(session, "even", "the worst Mandelbrot picture or even loop", makers)


def _small(kernel: str, cells: int) -> Case:
    # Maps has a quarter of the cells of a square, and rolling has them all.
    sides = {"rolling": isqrt(cells), "maps": isqrt(4 * cells)}
    case = MIXED[kernel](kernel, sides[kernel]) if kernel in sides else loop(kernel, cells)
    return replace(case, title=f"{kernel}, {cells:,} cells")


def prepare_small(session: Session) -> Callable[[Report], None]:
    sources = {"rolling": build.WORKLOADS, "maps": build.WORKLOADS, "photon": build.LOOPS, "bounces": build.LOOPS}
    makers = [(source, partial(_small, name, cells)) for name, source in sources.items() for cells in SMALL_LAUNCHES]
    return prepare_contests(session, "small", "the worst small launch", makers, digits=4)
