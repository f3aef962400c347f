"""Four kernels with uneven loops, in Poly and under four schedules by hand, with and without contraction."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from statistics import geometric_mean

from .. import build
from ..cases import LOOPS, loop
from ..devices import Gpu
from ..race import Case, Race
from ..report import Report
from ..session import Session
from ..tuning import report_plan, tuned

# The schedule of each way of `run` in hand/loops.cu. The ways of one schedule differ in their settings.
WAYS = ("plain", "lockstep", *["refill"] * 4, *["pool"] * 3)

Times = dict[str, float]


def _race(
    report: Report, gpu: Gpu, case: Case, by_hand: Future[build.Library], ours: dict[str, Future[build.Library]]
) -> tuple[Times, Times]:
    """The times of each schedule by hand at its best setting, and Poly's."""
    hand: Times = {}
    with Race(gpu, case, report.errors) as race:
        for way, schedule in enumerate(WAYS):
            time = race.add_peer(schedule, race.launcher(by_hand, way))
            hand[schedule] = min(time, hand.get(schedule, time))
        return hand, race.add_polys(ours)


def prepare(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)
    cells = session.size(1 << 24, 1 << 14)
    by_hand = {
        "strict": build.cuda(session, "hand/loops.cu", "-fmad=false"),
        "contracted": build.cuda(session, "hand/loops.cu"),
    }
    ours = {}
    for kernel in LOOPS:
        case = partial(loop, kernel, cells)
        ours[kernel, "strict"] = build.poly_for_gpu(session, build.LOOPS)
        ours[kernel, "contracted"] = tuned(session, build.LOOPS, f"{kernel}, contracted", case, "--fp=contract")

    def measure(report: Report) -> None:
        caption = f"Milliseconds on {gpu.describe()}:"
        hand: dict[tuple[str, str], Times] = {}
        poly: dict[tuple[str, str], Times] = {}
        for row, libraries in ours.items():
            kernel, arithmetic = row
            title = ", ".join(row)
            hand[row], poly[row] = _race(report, gpu, loop(kernel, cells), by_hand[arithmetic], libraries)
            report_plan(report, title, libraries)
            mine = {name: time for name, time in poly[row].items() if name in ("Poly auto", "Poly tuned")}
            report.table("loops-by-hand", caption, "Workload").add(title, hand[row] | mine)
            if "Poly tuned" in mine:
                report.at_most(1.10, f"Tuned / best by hand: {title}", mine["Poly tuned"] / min(hand[row].values()))

        rows = {}
        for kernel in LOOPS:
            usual = hand[kernel, "contracted"]
            peers = {"Plain CUDA": min(usual["plain"], usual["lockstep"]), "Best by hand": min(usual.values())}
            rows[kernel] = peers | poly[kernel, "strict"] | poly[kernel, "contracted"]
            report.table("loops", caption, "Workload").add(kernel, rows[kernel])
        for column, name, least in (("Poly auto", "`auto`", 3.0), ("Poly tuned", "tuned and contracted", 3.5)):
            if column in rows[LOOPS[0]]:
                gain = geometric_mean(row["Plain CUDA"] / row[column] for row in rows.values())
                report.at_least(least, f"Plain CUDA / {name}: geometric mean of the loops", gain)

    return measure
