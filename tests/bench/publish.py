"""Writes a run's figures into the documentation."""

import re
from importlib.util import find_spec
from pathlib import Path

from .report import Report
from .session import ROOT, BenchError
from .speedups import headline

PAGES = (ROOT / "docs" / "performance.md", ROOT / "README.md")
CHART = ROOT / "docs" / "performance.svg"
PLACE = re.compile(r"(<!-- figures: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def draw_chart_if_possible(report: Report, path: Path) -> bool:
    if "divergence" not in report.tables:
        return False
    if find_spec("matplotlib") is None:
        report.notes.append("The chart is left out: it needs Matplotlib")
        return False
    from .chart import draw_chart

    draw_chart(report, path)
    return True


def publish(report: Report) -> None:
    """Fills each marked place of the pages for which the run has figures, and draws the chart."""
    if report.errors:
        raise BenchError(f"this run's figures aren't fit to publish: {report.errors[0]}")
    texts = {name: table.markdown() for name, table in report.tables.items()}
    # A run without the main part would leave the page only a few of its targets.
    if "divergence" in texts:
        texts["targets"] = report.verdicts()
    if sentence := headline(report):
        texts["headline"] = sentence

    def fill(place: re.Match[str]) -> str:
        if place[2] not in texts:
            print(f"note: this run has no figures for {place[2]}, so the page keeps its own")
            return place[0]
        return f"{place[1]}{texts[place[2]]}\n{place[3]}"

    for page in PAGES:
        page.write_text(PLACE.sub(fill, page.read_text()))
        print(f"Wrote {page}")
    print(
        f"Wrote {CHART}"
        if draw_chart_if_possible(report, CHART)
        else "note: no chart: it needs Matplotlib, and the divergence part"
    )
