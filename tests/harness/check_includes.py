"""Fails unless the includes of src/ and runtime/ keep to the floors of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each floor may include, beside itself.
BELOW = {
    "base": set(),
    "front": {"base"},
    "middle": {"base"},
    "back": {"base"},
    "driver": {"base", "front", "middle", "back"},
}
ROW = re.compile(rf"^\| `((?:{'|'.join(BELOW)})/\w+)` \|", re.MULTILINE)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)


def includes_under(folder: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(path for path in folder.rglob("*") if path.suffix in {".h", ".cpp"}):
        for included in INCLUDE.findall(path.read_text(encoding="utf-8")):
            yield path, included


def folder_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def fault_in_source(name: str, included: str, order: list[str]) -> str | None:
    """`name` is a path from src/, as `included` is."""
    floor, other_floor = name.split("/")[0], included.split("/")[0]
    folder, other_folder = folder_of(name), folder_of(included)
    if ".." in included.split("/"):
        return "has a relative path"
    if included.startswith(("antlr4", "grammar")) and folder != "front/syntax":
        return "is ANTLR's"
    if other_floor in BELOW and other_floor != floor and other_floor not in BELOW[floor]:
        return f"is on a floor that {floor} must not know"
    if folder in order and other_folder in order[order.index(folder) + 1 :]:
        return f"stands after {folder} in the table"
    return None


def find_faults(root: Path) -> Iterator[str]:
    source = root / "src"
    order = ROW.findall((root / "docs" / "architecture.md").read_text(encoding="utf-8"))
    folders = {path.relative_to(source).as_posix() for path in source.glob("*/*") if path.is_dir()}
    if sorted(order) != sorted(folders):
        yield f"the table and src/ differ in {sorted(set(order) ^ folders)}"
        return
    for path, included in includes_under(source):
        if fault := fault_in_source(path.relative_to(source).as_posix(), included, order):
            yield f"{path.relative_to(root)} includes {included}, which {fault}"
    for path, included in includes_under(root / "runtime"):
        if included.split("/")[0] in {*BELOW, "src", ".."}:
            yield f"{path.relative_to(root)} includes {included}, but the runtime must not know the compiler"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(sys.argv[1]))) or None)
