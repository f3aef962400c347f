"""The figures of a run, as JSON and as Markdown."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .session import BenchError

VERSION = 1

Cell = float | str


@dataclass
class Table:
    caption: str
    """What the numbers are, and the hardware."""
    heading: str
    """Of the first column."""
    rows: dict[str, dict[str, Cell]] = field(default_factory=dict)
    digits: int = 3

    def add(self, title: str, cells: Mapping[str, Cell]) -> None:
        self.rows[title] = dict(cells)

    def markdown(self) -> str:
        columns = list(dict.fromkeys(column for row in self.rows.values() for column in row))
        lines = [self.caption, "", _line([self.heading, *columns]), "|---|" + "--:|" * len(columns)]
        for title, row in self.rows.items():
            cells = (row.get(column, "") for column in columns)
            lines.append(_line([title, *(c if isinstance(c, str) else f"{c:.{self.digits}f}" for c in cells)]))
        return "\n".join(lines)


@dataclass(frozen=True)
class Target:
    measure: str
    figure: float
    bound: float
    is_ceiling: bool

    def markdown(self) -> str:
        is_met = self.figure <= self.bound if self.is_ceiling else self.figure >= self.bound
        figure = f"{self.figure:.2f}" if isinstance(self.figure, float) else str(self.figure)
        target = f"at {'most' if self.is_ceiling else 'least'} {self.bound:g}"
        return _line([self.measure, figure, target, "met" if is_met else "**missed**"])


@dataclass
class Report:
    tables: dict[str, Table] = field(default_factory=dict)
    """By the names that docs/performance.md calls them."""
    targets: list[Target] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Wrong results, and what failed to run."""
    notes: list[str] = field(default_factory=list)
    """What was left out, and why."""

    def table(self, name: str, caption: str, heading: str, digits: int = 3) -> Table:
        return self.tables.setdefault(name, Table(caption, heading, digits=digits))

    def at_most(self, bound: float, measure: str, figure: float) -> None:
        self.targets.append(Target(measure, figure, bound, is_ceiling=True))

    def at_least(self, bound: float, measure: str, figure: float) -> None:
        self.targets.append(Target(measure, figure, bound, is_ceiling=False))

    def verdicts(self) -> str:
        rows = [target.markdown() for target in self.targets]
        return "\n".join(["| Measure | Figure | Target | Verdict |", "|---|--:|---|---|", *rows])

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({"version": VERSION, **asdict(self)}, indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Report":
        try:
            saved = json.loads(path.read_text())
            if saved["version"] != VERSION:
                raise BenchError(f"{path} has version {saved['version']}, and this reads {VERSION}")
            tables = {name: Table(**table) for name, table in saved["tables"].items()}
            return Report(tables, [Target(**target) for target in saved["targets"]], saved["errors"], saved["notes"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BenchError(f"can't read figures from {path}: {error!r}") from error


def _line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"
