"""Times `polyc lsp` over edits to a 2,000-line file, and prints a Markdown table: editor_speed.py POLYC [EDITS]"""

import re
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from bench.check_speed import of_lines
from harness.lsp_pipe import Pipe

URI = "untitled:large"
# Typed a character at a time, so that most versions have an error, and then deleted.
STATEMENT = "let _ = [1.5f32; 4].iter().sum::<f32>();"


def megabytes(pipe: Pipe) -> float:
    """What the server and its workers have in memory."""
    pages = [int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in (pipe.process.pid, *pipe.workers())]
    return sum(pages) * 4096 / 2**20


def main() -> None:
    edits = int(sys.argv[2]) if len(sys.argv) > 2 else 1_000
    text = of_lines(2_000)
    lines = text.splitlines()
    bodies = [number for number, line in enumerate(lines) if re.match(r"(pub |poly\S* )?fn .*\{$", line)]
    times: dict[str, list[float]] = {"diagnostics": [], "completion": [], "hover": [], "inlayHint": []}
    memory = []
    with Pipe(sys.argv[1]) as pipe:
        pipe.start()
        pipe.open(URI, text)
        if pipe.diagnostics(0):
            sys.exit("polyc rejects the program")
        for edit in range(edits):
            turn, typed = divmod(edit, len(STATEMENT) + 1)
            line = bodies[turn * 7 % len(bodies)] + 1
            cursor, margin = {"line": line, "character": typed}, {"line": line, "character": 0}
            start = time.perf_counter()
            if typed < len(STATEMENT):
                pipe.change(URI, edit + 1, cursor, cursor, STATEMENT[typed])
            else:
                pipe.change(URI, edit + 1, margin, cursor, "")
            diagnostics = pipe.diagnostics(edit + 1)
            times["diagnostics"].append(1000 * (time.perf_counter() - start))
            if typed >= len(STATEMENT) - 1 and diagnostics:
                sys.exit(f"polyc rejects the edited program: {diagnostics[0]['message']}")

            whole = {"start": {"line": 0, "character": 0}, "end": {"line": len(lines), "character": 0}}
            params = {"textDocument": {"uri": URI}, "position": cursor, "range": whole}
            for name in list(times)[1:] if edit % 10 == 0 else []:
                start = time.perf_counter()
                if "error" in (reply := pipe.ask(f"textDocument/{name}", params)):
                    sys.exit(f"{name} fails: {reply['error']['message']}")
                times[name].append(1000 * (time.perf_counter() - start))
            memory.append(megabytes(pipe))

    print(f"| After an edit to {len(lines):,} lines | Median ms | 99th percentile | Most |\n|---|---:|---:|---:|")
    for name, each in times.items():
        each.sort()
        print(f"| {name} | {statistics.median(each):.0f} | {each[len(each) * 99 // 100]:.0f} | {each[-1]:.0f} |")
    tenth = max(edits // 10, 1)
    peaks = [f"{max(memory[at : at + tenth]):.0f}" for at in range(0, edits, tenth)]
    print(f"\nMost MB in each {tenth} edits, workers included: {', '.join(peaks)}")


if __name__ == "__main__":
    main()
