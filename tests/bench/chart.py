"""The README's chart: how many times as fast as plain CUDA each contestant is."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import speedups
from .report import Report

COLOURS = {speedups.LANGUAGES: "#c3c9d2", speedups.HAND: "#6b7686", speedups.AUTO: "#f5b26b", speedups.TUNED: "#d9560b"}
INK = "#24292f"
BAR_WIDTH = 0.2


def _draw_panel(axes: Axes, title: str, figures: speedups.Speedups) -> None:
    for name, colour in COLOURS.items():
        rows = [(group, row) for group, row in enumerate(figures.values()) if name in row]
        places = [group + BAR_WIDTH * (list(row).index(name) - (len(row) - 1) / 2) for group, row in rows]
        if rows:
            bars = axes.bar(places, [row[name] for _, row in rows], 0.92 * BAR_WIDTH, color=colour, label=name)
            axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=9)
    axes.axhline(1, color=INK, linewidth=0.8, linestyle=(0, (4, 3)), zorder=0)
    axes.set_xticks(range(len(figures)), [workload.replace(", ", ",\n") for workload in figures])
    axes.set_yticks([1], ["plain\nCUDA"])
    axes.margins(y=0.12)
    axes.tick_params(length=0, colors=INK)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set_title(f"Times as fast as plain CUDA, {title}", loc="left", fontweight="bold")


def draw_chart(report: Report, path: Path) -> None:
    panels = {"on mixed variants": speedups.of_variants(report)}
    if loops := speedups.of_loops(report):
        panels["on uneven loops"] = loops
    # Text stays text, and the same figures give the same file.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "poly", "font.size": 10, "text.color": INK}):
        figure = Figure(figsize=(9, 3.4 * len(panels)), layout="tight")
        for number, (title, figures) in enumerate(panels.items(), 1):
            _draw_panel(figure.add_subplot(len(panels), 1, number), title, figures)
        figure.axes[0].legend(loc="upper left", frameon=False)
        figure.axes[0].set_title(speedups.hardware(report), loc="right", fontsize=9, color=COLOURS[speedups.HAND])
        figure.savefig(path, metadata={"Date": None, "Creator": None} if path.suffix == ".svg" else None)
