"""The README's chart: how many times as fast as plain CUDA each contestant is."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .cases import MIXED
from .report import Report

COLOURS = {
    "Best of Triton and Numba": "#c3c9d2",
    "Best schedule by hand": "#6b7686",
    "Poly, auto": "#f5b26b",
    "Poly, tuned": "#d9560b",
}
INK = "#24292f"


def _speedups(report: Report) -> dict[str, dict[str, float]]:
    """By workload and contestant."""

    def times(table: str, title: str) -> dict[str, float]:
        row = report.tables[table].rows.get(title, {}) if table in report.tables else {}
        return {name: float(time) for name, time in row.items()}

    def over(plain: float, row: dict[str, float], **others: float | None) -> dict[str, float]:
        found = [others.get("languages"), others.get("hand"), row.get("Poly auto"), row.get("Poly tuned")]
        return {name: plain / time for name, time in zip(COLOURS, found, strict=True) if time}

    speedups = {}
    for title in MIXED:
        row = times("divergence", title)
        languages = min(times("languages", title).values(), default=None)
        speedups[title] = over(row["Split by hand"], row, languages=languages, hand=row["Best by hand"])
    if row := times("path-tracer", "path tracer"):
        speedups["path tracer"] = over(min(time for name, time in row.items() if name.startswith("CUDA")), row)
    return speedups


def draw_chart(report: Report, path: Path) -> None:
    speedups = _speedups(report)
    width = 0.2
    # Text stays text, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "poly", "font.size": 10, "text.color": INK}):
        figure = Figure(figsize=(9, 4.1), layout="tight")
        axes = figure.subplots()
        for name, colour in COLOURS.items():
            rows = [(group, row) for group, row in enumerate(speedups.values()) if name in row]
            places = [group + width * (list(row).index(name) - (len(row) - 1) / 2) for group, row in rows]
            if rows:
                bars = axes.bar(places, [row[name] for _, row in rows], 0.92 * width, color=colour, label=name)
                axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=9)
        axes.axhline(1, color=INK, linewidth=0.8, linestyle=(0, (4, 3)), zorder=0)
        axes.set_xticks(range(len(speedups)), [title.replace(", ", ",\n") for title in speedups])
        axes.set_yticks([1], ["plain\nCUDA"])
        axes.margins(y=0.12)
        axes.tick_params(length=0, colors=INK)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.legend(loc="upper left", frameon=False)
        hardware = report.tables["divergence"].caption.removeprefix("Milliseconds on ").removesuffix(":")
        axes.set_title("Times as fast as plain CUDA, on mixed variants", loc="left", fontweight="bold")
        axes.set_title(hardware, loc="right", fontsize=9, color=COLOURS["Best schedule by hand"])
        figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None)
