"""Writes a run's figures into the documentation."""

import re
from importlib.util import find_spec
from pathlib import Path

from .report import Report
from .session import ROOT, BenchError
from .speedups import headline

PAGES = (ROOT / "docs" / "performance.md", ROOT / "README.md")
CHART = ROOT / "docs" / "performance.svg"
PLACE = re.compile(r"(<!-- figures: ([\w-]+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)


def draw_chart_if_possible(report: Report, path: Path) -> bool:
    if "divergence" not in report.tables:
        return False
    if find_spec("matplotlib") is None:
        report.notes.append("The chart is left out: it needs Matplotlib")
        return False
    from .chart import draw_chart

    draw_chart(report, path)
    return True


def _merge_rows(old: str, new: str) -> str:
    """Rows of the new table replace those with the same first cell, and the rest of them come last."""
    return "\n".join({row.split("|")[1]: row for row in (*old.splitlines(), *new.splitlines())}.values())


def with_figures(page: str, report: Report) -> str:
    """The page keeps the tables and targets that the run lacks."""
    texts = {name: table.markdown() for name, table in report.tables.items()}
    if sentence := headline(report):
        texts["headline"] = sentence

    def fill(place: re.Match[str]) -> str:
        start, name, old, end = place.groups()
        if name == "targets":
            return f"{start}{_merge_rows(old, report.verdicts())}\n{end}"
        # Several parts add to the table of plans, so a run of some has only a piece of it.
        if name not in texts or (name == "plans" and texts[name].count("\n") < old.rstrip().count("\n")):
            print(f"note: this run lacks figures for {name}, so the page keeps its own")
            return place[0]
        return f"{start}{texts[name]}\n{end}"

    return PLACE.sub(fill, page)


def publish(report: Report) -> None:
    """Fills each marked place of the pages for which the run has figures, and draws the chart."""
    if report.errors:
        raise BenchError(f"this run's figures aren't fit to publish: {report.errors[0]}")
    for page in PAGES:
        page.write_text(with_figures(page.read_text(), report))
        print(f"Wrote {page}")
    print(
        f"Wrote {CHART}"
        if draw_chart_if_possible(report, CHART)
        else "note: no chart: it needs Matplotlib, and the divergence part"
    )
