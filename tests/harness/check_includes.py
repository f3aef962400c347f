"""Fails unless each folder of src/ includes only from those above it in the table of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROW = re.compile(r"^\| `(\w+)` \|", re.MULTILINE)
INCLUDE = re.compile(r'^#include ["<]([\w.-]+)', re.MULTILINE)


def find_faults(root: Path) -> Iterator[str]:
    stages = (root / "docs" / "architecture.md").read_text(encoding="utf-8").split("\n## ")[1]
    order = ROW.findall(stages)
    folders = sorted(path.name for path in (root / "src").iterdir() if path.is_dir())
    if sorted(order) != folders:
        yield f"the table and src/ differ in {sorted(set(order) ^ set(folders))}"
        return
    for place, folder in enumerate(order):
        for path in sorted((root / "src" / folder).rglob("*.[hc]*")):
            for included in INCLUDE.findall(path.read_text(encoding="utf-8")):
                if included in order[place + 1 :]:
                    yield f"{path.relative_to(root)} includes from {included}, which stands below {folder}"
                if included.startswith(("antlr4", "grammar")) and folder != "syntax":
                    yield f"{path.relative_to(root)} includes ANTLR"


def main() -> int:
    faults = list(find_faults(Path(sys.argv[1])))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
