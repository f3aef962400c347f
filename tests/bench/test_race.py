"""The benchmark's checks can fail, and its figures survive being saved."""

import re
import tempfile
import unittest
from pathlib import Path

import numpy as np

from .cases import LOOPS, MIXED
from .devices import Cpu
from .parts.in_order import judge_cost_of_auto
from .publish import with_figures
from .race import Case, Output, Race
from .report import Report
from .speedups import headline


class Checks(unittest.TestCase):
    def errors_of(self, values: list[float], tolerance: float = 1e-3, outliers: float = 0) -> list[str]:
        """Of a contestant that writes these, after a peer that wrote 1, 2, 3 and 4."""
        errors: list[str] = []
        with Race(Cpu(), Case("row", "", 4, 1, {"out": Output(16)}, tolerance, outliers), errors) as race:
            out = np.asarray(race.memory["out"].owner).view(np.float32)
            race.add_peer("first", lambda: out.put(range(4), [1, 2, 3, 4]))
            race.add_peer("second", lambda: out.put(range(len(values)), values))
        return errors

    def test_a_rounding_passes_unless_bits_must_agree(self) -> None:
        self.assertEqual(self.errors_of([1, 2, 3, 4.0001]), [])
        self.assertEqual(len(self.errors_of([1, 2, 3, 4.0001], tolerance=0)), 1)

    def test_wrong_and_unwritten_values_fail(self) -> None:
        self.assertEqual(self.errors_of([1, 2.1, np.nan]), ["row: second differs from the first in 3 values"])

    def test_outliers_are_counted(self) -> None:
        self.assertEqual(self.errors_of([1, 2, 3, 9], outliers=0.25), [])
        self.assertEqual(len(self.errors_of([1, 2, 9, 9], outliers=0.25)), 1)


class Figures(unittest.TestCase):
    def test_verdicts_after_a_round_trip(self) -> None:
        report = Report()
        report.table("times", "Milliseconds:", "Workload").add("maps", {"Poly": 0.5})
        report.at_most(1.1, "cost", 1.2)
        report.at_least(3, "gain", 3.5)
        with tempfile.TemporaryDirectory() as folder:
            report.save(Path(folder, "figures.json"))
            loaded = Report.load(Path(folder, "figures.json"))
        self.assertIn("| maps | 0.500 |", loaded.tables["times"].markdown())
        self.assertIn(
            "| cost | 1.20 | at most 1.1 | **missed** |\n| gain | 3.50 | at least 3 | met |", loaded.verdicts()
        )

    def test_publishing_some_parts_keeps_the_others(self) -> None:
        def run(*names: str, figure: float) -> Report:
            report = Report()
            for name in names:
                report.table(name, "Milliseconds:", "Workload").add(name, {"Poly": figure})
                report.at_most(2, f"cost of {name}", figure)
            return report

        page = "".join(f"<!-- figures: {name} -->\n<!-- end -->\n" for name in ("targets", "a", "b", "c"))
        page = with_figures(with_figures(page, run("a", "b", figure=1.0)), run("c", "a", figure=3.0))
        self.assertEqual(re.findall(r"cost of (.) \| (.)", page), [("a", "3"), ("b", "1"), ("c", "3")])
        self.assertEqual(re.findall(r"\| (.) \| (.)", page), [("a", "3"), ("b", "1"), ("c", "3")])

    def test_the_default_is_judged_by_its_worst_row(self) -> None:
        report = Report()
        rows = [{"Poly merged": 4.0, "Poly split": 2.0, "Poly auto": time} for time in (1.0, 3.0)]
        judge_cost_of_auto(report, "both", rows)
        self.assertIn("both | 1.50 | at most 1.05 | **missed** |", report.verdicts())

    def test_the_headline_needs_all_its_figures(self) -> None:
        report = Report()
        tables = {
            "divergence": {key: {"Split by hand": 8, "Best by hand": 1, "Poly auto": 2} for key in MIXED},
            "loops": {key: {"Plain CUDA": 6, "Best by hand": 1, "Poly auto": 2} for key in LOOPS},
            "path-tracer": {"path tracer": {"CUDA, slow": 9, "CUDA, fast": 3, "Poly auto": 2}},
            "lookups": {"lookups": {"CUDA, plain": 10, "CUDA, sorted": 1, "Poly auto": 2}},
        }
        for name, rows in tables.items():
            self.assertIsNone(headline(report))
            for title, row in rows.items():
                report.table(name, "Milliseconds on a card:", "Workload").add(title, row)
        self.assertEqual(re.findall(r"\d\.\d", headline(report) or ""), ["4.0", "3.0", "1.5", "5.0"])
