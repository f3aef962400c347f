"""Times polyc on one `poly fn` of growing length, in several shapes, and prints a Markdown table."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# The lines that are repeated, in a loop. `#` is a number that differs each time. `x` is an `f32`, and `t` a `T`.
SHAPES = {
    "lets": "let v = x * 1.5 + #.0;\nx = v * y;",
    "assignments": "x = x * y + #.0;\ny = y * 0.5 - x;",
    "generics": "let u = t * 3 as T;\nt = u + (# % 100) as T;",
    "polymatches": "x = polymatch { V0 => x + #.0, _ => x * y };",
    "ifs": "if x > #.0 { x -= y; } else { y += x; }",
    "returns": "x += y;\nif x == #.0 { return y; }",
    "jumps": "let b = x + #.0;\nif *&b == y { continue; }",
    "loops": "for _ in 0..n {\nx = x * y + #.0;\n}",
    "indexing": "x += values[n + #];",
    "calls": "x = blend(x, y, #.0).max(y);",
    "closures": "let add = |a: f32| a * y + #.0;\nx = add(x);",
    "borrows": "let r = &mut x;\n*r += y * #.0;",
    "matches": "x += match values.get(#) {\nSome(v) => *v,\nNone => y,\n};",
    "arrays": "a[# % 4] += a[n % 4] * x;",
    "poly_calls": "t = next::[_](t);",
}
SHAPES["all"] = "\n".join(SHAPES.values())


def program(shape: str, lines: int, variants: int) -> str:
    names = [f"V{i}" for i in range(variants)]
    generics = ", ".join(f"{name}<{('f32', 'u32', 'i16')[i % 3]}>" for i, name in enumerate(names))
    repeats = lines // len(SHAPES[shape].splitlines())
    body = "\n".join(SHAPES[shape].replace("#", str(i)) for i in range(repeats))
    return f"""#![allow(warnings)]
#[derive(Clone, Copy)]
enum Kind {{ {", ".join(names)} }}
fn blend(a: f32, b: f32, c: f32) -> f32 {{ a * b + c }}
poly<T> fn next[{generics}](t: T) -> T {{ t * 3 as T }}
poly<T> fn long[{generics}](values: &[f32], n: usize) -> f32 {{
let (mut x, mut y, mut t) = (values[0], values[1], values[2] as T);
let mut a = [x; 4];
for _ in 0..n {{
{body}
}}
x + y + t as f32 + a[0]
}}
#[kernel]
fn run(kind: &Kind, n: &usize, values: &[f32], out: &mut f32) {{ *out = long::[*kind](values, *n); }}
"""


def measure(command: list[str]) -> str:
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1024:,} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polyc")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--lines", nargs="+", type=int, default=[5_000, 50_000])
    parser.add_argument("--variants", type=int, default=2)
    parser.add_argument("--schedule", default="auto")
    parser.add_argument("--check", action="store_true", help="time `polyc check`")
    options = parser.parse_args()

    print("| Shape |", *(f"{lines:,} lines |" for lines in options.lines))
    print("|---|" + "--:|" * len(options.lines))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.poly")
        arguments = ["check"] if options.check else [f"--schedule={options.schedule}", "-o", folder]
        for shape in options.shapes:
            cells = []
            for lines in options.lines:
                path.write_text(program(shape, lines, options.variants))
                cells.append(measure([options.polyc, *arguments, str(path)]))
            print(f"| {shape} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
