"""The CPU back end beside OpenMP."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

from .. import build
from ..cases import ELEMENT_SIZES, MIXED, elementwise, random_numbers
from ..devices import Cpu
from ..race import Case, Race
from ..report import Report
from ..session import Session

OPENMP = {"OpenMP": [], "OpenMP, native": ["-march=native"]}
OPENMP_SCHEDULES = ("static", "guided")
# Buffers for one thread, that barely repay several, that fit their caches, and that don't.
SIZES = {"4 KiB": 1 << 12, "256 KiB": 1 << 18, "1 MiB": 1 << 20, "64 MiB": 1 << 26}


def _elementwise_cases(session: Session) -> list[Case]:
    cases = []
    for label, size in SIZES.items():
        numbers = random_numbers(2 * session.size(size, min(size, 1 << 16)))
        for element in ELEMENT_SIZES:
            case = elementwise("add", element, numbers)
            cases.append(replace(case, title=f"{case.title}, {label}"))
    return cases


def _best_median(rounds: list[list[float]]) -> float:
    medians: list[float] = [median(times_of_one_way) for times_of_one_way in zip(*rounds, strict=True)]
    return min(medians)


def prepare(session: Session) -> Callable[[Report], None]:
    cpu = Cpu()
    peers = {
        name: build.openmp(session, f"openmp/{index}", flags) for index, (name, flags) in enumerate(OPENMP.items())
    }
    schedules = [schedule for schedule in ("merged", "split", "auto") if schedule in session.settings.schedules]
    side = session.size(512, 64)
    cases = {
        build.WORKLOADS: session.start("cpu workloads", lambda: [make(title, side) for title, make in MIXED.items()]),
        build.ELEMENTWISE: session.start("cpu elementwise", lambda: _elementwise_cases(session)),
    }
    ours = {source: {f"Poly {s}": build.poly_for_cpu(session, source, s) for s in schedules} for source in cases}

    def time_each(race: Race, source: Path) -> dict[str, list[float]]:
        """A time for each way in which a contestant can run."""
        times = {
            name: [race.add_peer(name, race.launcher(peer, way)) for way in range(len(OPENMP_SCHEDULES))]
            for name, peer in peers.items()
        }
        return times | {name: [race.add_poly(name, library)] for name, library in ours[source].items()}

    def measure(report: Report) -> None:
        table = report.table("cpu", f"Microseconds on {cpu.describe()}:", "Kernel", digits=1)
        for source, kind in ((build.WORKLOADS, "workload"), (build.ELEMENTWISE, "elementwise kernel")):
            ratios = []
            for case in cases[source].result():
                with Race(cpu, case, report.errors) as race:
                    # In turns, so that a slow spell of the machine doesn't fall on one contestant alone.
                    rounds = [time_each(race, source) for _ in range(session.size(3, 1))]
                times = {name: _best_median([each[name] for each in rounds]) for name in rounds[0]}
                table.add(case.title, {name: 1000 * time for name, time in times.items()})
                if "Poly auto" in times:
                    ratios.append(times["Poly auto"] / times["OpenMP"])
            if ratios:
                report.at_most(1.15, f"`auto` on the CPU / OpenMP at `-O3`: the worst {kind}", max(ratios))

    return measure
