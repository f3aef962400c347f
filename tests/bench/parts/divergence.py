"""Four divergent workloads: in CUDA under every schedule, in Triton and Numba-CUDA, and in Poly."""

import importlib
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from types import ModuleType

from .. import build
from ..cases import MIXED, PRESORTED
from ..devices import Gpu
from ..race import Race
from ..report import Report
from ..session import Session
from ..tuning import poly_contestants, report_plan
from .in_order import judge_cost_of_auto

# In the order of `run` in hand/divergence.cu.
HAND = ("split", "merged", "regroup 1024", "regroup 4096", "regroup, merged", "wavefront")
LANGUAGES = {"Triton": "triton_kernels", "Numba": "numba_kernels"}
LEAST_GAINS_ON_LANGUAGES = {"rolling": 1.8, "maps": 6.0, "payoffs": 1.0}

Times = dict[str, dict[str, float]]


def _load() -> dict[str, ModuleType | ImportError]:
    modules: dict[str, ModuleType | ImportError] = {}
    for language, name in LANGUAGES.items():
        try:
            modules[language] = importlib.import_module(f"..hand.{name}", __package__)
        except ImportError as error:
            modules[language] = error
    return modules


def _judge(report: Report, hand: Times, others: Times, poly: Times) -> None:
    def gain(column: str) -> float:
        return geometric_mean(hand[title]["split"] / poly[title][column] for title in MIXED)

    if "Poly tuned" in poly["maps"]:
        for title in MIXED:
            figure = poly[title]["Poly tuned"] / min(hand[title].values())
            report.at_most(1.10, f"Tuned / best by hand: {title}", figure)
        report.at_least(3.6, "Split by hand / tuned: geometric mean of the mixed rows", gain("Poly tuned"))
        for title, times in others.items():
            figure = min(times.values()) / poly[title]["Poly tuned"]
            report.at_least(LEAST_GAINS_ON_LANGUAGES[title], f"Best of Triton and Numba / tuned: {title}", figure)
    if "Poly auto" in poly["maps"]:
        report.at_least(4.0, "Split by hand / `auto`: geometric mean of the mixed rows", gain("Poly auto"))
    for title in PRESORTED:
        judge_cost_of_auto(report, title, [poly[title]])


def prepare(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)
    side = session.size(8192, 256)
    by_hand = build.cuda(session, "hand/divergence.cu")
    cases = {title: session.start(title, partial(make, title, side)) for title, make in (MIXED | PRESORTED).items()}
    ours = {title: poly_contestants(session, build.WORKLOADS, title, cases[title].result) for title in MIXED}
    ours |= dict.fromkeys(PRESORTED, build.poly_for_gpu(session, build.WORKLOADS))
    languages = session.start("languages", _load)

    def measure(report: Report) -> None:
        modules = languages.result()
        report.notes += [f"{name} is left out: {why}" for name, why in modules.items() if isinstance(why, ImportError)]
        hand: Times = {}
        others: Times = {}
        poly: Times = {}
        for title, case in cases.items():
            with Race(gpu, case.result(), report.errors) as race:
                hand[title] = {name: race.add_peer(name, race.launcher(by_hand, way)) for way, name in enumerate(HAND)}
                poly[title] = race.add_polys(ours[title])
                for module in modules.values():
                    if title in LEAST_GAINS_ON_LANGUAGES and isinstance(module, ModuleType):
                        for name, launch in getattr(module, title)(*race.memory.values()).items():
                            others.setdefault(title, {})[name] = race.add_peer(name, launch)

        caption = f"Milliseconds on {gpu.describe()}:"
        for title in cases:
            best = {"Split by hand": hand[title]["split"], "Best by hand": min(hand[title].values())}
            report.table("divergence", caption, "Workload").add(title, best | poly[title])
            report.table("by-hand", caption, "CUDA by hand").add(title, hand[title])
            report_plan(report, title, ours[title])
        for title, times in others.items():
            report.table("languages", caption, "Workload").add(title, times)
        _judge(report, hand, others, poly)

    return measure
