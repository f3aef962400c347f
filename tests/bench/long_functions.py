"""Times polyc on one `poly fn` of growing length, in several shapes, and prints a Markdown table."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# The lines that are repeated. `#` stands for a number that differs each time. `x` is an `f32`, and `t` a `T`.
SHAPES = {
    "lets": "let mut x = x * 1.5 + #.0;",
    "assignments": "x = x * y + #.0;\ny = y * 0.5 - x;",
    "generics": "let mut t = t * 3 as T + (# % 100) as T;",
    "polymatches": "x = polymatch { V0 => x + #.0, _ => x * y };",
    "mixed": "t = t * 3 as T + x as T;\nx = x * y + #.0;\nlet u = t;\ny += u as f32;",
    "ifs": "if x > #.0 { x -= y; } else { y += x; }",
    "returns": "x += y;\nif x == #.0 { return y; }",
    "loops": "for _ in 0..n {\nx = x * y + #.0;\n}",
    "whiles": "while x < #.0 {\nx = x * y + 1.0;\n}",
    "indexing": "x += values[n + #];",
    "calls": "x = blend(x, y, #.0).max(y);",
    "closures": "let add = |a: f32| a * y + #.0;\nx = add(x);",
    "borrows": "let r = &mut x;\n*r += y * #.0;",
    "names": "let a# = x * y + #.0;\nx += a#;",
    "arms": "let mut t = polymatch { V0 => t + #.0, _ => t / 3 as T };",
    "inference": "let k = k + #;",
    "reborrows": "let values = &values[1..];\nx += values[0];",
    "matches": "x += match values.get(#) {\nSome(v) => *v,\nNone => y,\n};",
    "arrays": "a[# % 4] += a[n % 4] * x;",
    "poly_calls": "t = next::[_](t);",
    "deferred": "let d;\nif x > #.0 { d = x; } else { d = y; }\nx += d;",
    "integers": "let n = (n + #) % 1000;\nif n < values.len() { x += values[n]; }",
    "asserts": "assert!(n != #);",
    "splits": "polymatch { V0 => { x += #.0; } _ => {} }\ny += x;",
    "loop_returns": "let mut x = x + #.0;\nfor _ in 0..n { if x == y { return y; } }",
    "borrow_returns": "let b = x + #.0;\nlet r = &b;\nif *r == y { return y; }",
}
SHAPES["all"] = "\n".join(SHAPES.values())


def program(shape: str, lines: int, variants: int) -> str:
    names = [f"V{i}" for i in range(variants)]
    generics = ", ".join(f"{name}<{('f32', 'u32', 'i16')[i % 3]}>" for i, name in enumerate(names))
    repeats = lines // len(SHAPES[shape].splitlines())
    body = "\n".join(SHAPES[shape].replace("#", str(i)) for i in range(repeats))
    return f"""#![allow(unused, warnings)]
#[derive(Clone, Copy)]
enum Kind {{ {", ".join(names)} }}
fn blend(a: f32, b: f32, c: f32) -> f32 {{ a * b + c }}
poly<T> fn next[{generics}](t: T) -> T {{ t * 3 as T }}
poly<T> fn long[{generics}](values: &[f32], n: usize) -> f32 {{
let (mut x, mut y, mut t) = (values[0], values[1], values[2] as T);
let (k, mut a) = (1, [x; 4]);
{body}
x + y + t as f32 + k as f32 + a[0]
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
