"""Fails unless every diagnostic code has an explanation and a test, and every explanation has a code."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

CODE = re.compile(r'\bCode\s+\w+\s*=?\s*\{\s*"(\w+)"')


def read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


def find_faults(root: Path) -> Iterator[str]:
    sources = [path for pattern in ("*.h", "*.cpp") for path in (root / "src").rglob(pattern)]
    codes = {code for path in sources for code in CODE.findall(read(path))}
    explained = {path.stem: read(path) for path in (root / "tests" / "diagnostics").glob("*.poly")}
    # Some inputs, such as a file of 16 MiB, are made by a script.
    scripts = "".join(read(path) for name in ("cli", "interop") for path in (root / "tests" / name).glob("*.*"))

    if not codes:
        yield "the compiler declares no codes"
    for code in sorted(codes - explained.keys()):
        yield f"{code} has no tests/diagnostics/{code}.poly"
    for code, text in sorted(explained.items()):
        if code not in codes:
            yield f"{code} is explained, but the compiler lacks it"
        if not text.startswith("// "):
            yield f"{code}.poly doesn't start with an explanation"
        if "//~ " not in text and f"[{code}]" not in scripts:
            yield f"{code}.poly marks no diagnostic, and no test in tests/cli expects one"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(sys.argv[1]))) or None)
