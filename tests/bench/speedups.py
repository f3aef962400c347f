"""How many times as fast as plain CUDA each contestant is, for the chart and the README's headline."""

from statistics import geometric_mean
from textwrap import fill

from .cases import LOOPS, MIXED
from .report import Report

LANGUAGES, HAND, AUTO, TUNED = "Best of Triton and Numba", "Best schedule by hand", "Poly, no options", "Poly, tuned"

LOOKUPS = "lookups, with one hint"

Speedups = dict[str, dict[str, float]]
"""By workload and contestant."""


def _times(report: Report, table: str) -> dict[str, dict[str, float]]:
    rows = report.tables[table].rows if table in report.tables else {}
    return {title: {name: float(time) for name, time in row.items()} for title, row in rows.items()}


def _over(
    plain: float, row: dict[str, float], hand: float | None = None, languages: float | None = None
) -> dict[str, float]:
    times = {LANGUAGES: languages, HAND: hand, AUTO: row.get("Poly auto"), TUNED: row.get("Poly tuned")}
    return {name: plain / time for name, time in times.items() if time}


def of_variants(report: Report) -> Speedups:
    languages = {title: min(row.values()) for title, row in _times(report, "languages").items()}
    rows = {title: row for title, row in _times(report, "divergence").items() if title in MIXED}
    return {t: _over(row["Split by hand"], row, row["Best by hand"], languages.get(t)) for t, row in rows.items()}


def of_loops(report: Report) -> Speedups:
    """The four loops, the path tracer and the lookups."""
    speedups = {t: _over(row["Plain CUDA"], row, row["Best by hand"]) for t, row in _times(report, "loops").items()}
    for title, row in _times(report, "path-tracer").items():
        speedups[title] = _over(min(time for name, time in row.items() if name.startswith("CUDA")), row)
    for row in _times(report, "lookups").values():
        speedups[LOOKUPS] = _over(row["CUDA, plain"], row, row["CUDA, sorted"])
    return speedups


def hardware(report: Report) -> str:
    return report.tables["divergence"].caption.removeprefix("Milliseconds on ").removesuffix(":")


def headline(report: Report) -> str | None:
    """If the run has all the figures for it."""
    speedups = of_variants(report) | of_loops(report)
    if not all(AUTO in speedups.get(title, {}) for title in (*MIXED, *LOOPS, "path tracer", LOOKUPS)):
        return None
    variants, loops = (geometric_mean(speedups[title][AUTO] for title in titles) for titles in (MIXED, LOOPS))
    tracer, lookups = speedups["path tracer"][AUTO], speedups[LOOKUPS][AUTO]
    return fill(
        f"With every check on and no options, Poly is {variants:.1f} times as fast as plain CUDA on five workloads of"
        f" mixed variants, {loops:.1f} times on four with uneven loops (geometric means), and {tracer:.1f} times on a"
        f" path tracer. With one hint, it is {lookups:.1f} times as fast on lookups in large tables."
        f" The figures are from an {hardware(report)}.",
        width=130,
    )
