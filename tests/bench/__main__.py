"""Times Poly beside hand-written code, checks every result, and gives a verdict on each target.

The status is 1 if a result is wrong or a part fails. A missed target is only reported."""

import argparse
import shlex
import shutil
import subprocess
import sys
import time
import traceback
from pathlib import Path

from .parts import PARTS
from .publish import draw_chart_if_possible, publish
from .report import Report
from .session import ROOT, BenchError, Session, Settings

# `auto` is the default, and so has no options.
COLUMNS = ("merged=--schedule=merged", "split=--schedule=split", "auto=")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("prefix", nargs="?", type=Path, metavar="PREFIX", help="where polyc is built or installed")
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default, all that this machine can run")
    add("--work", type=Path, default=ROOT / "build-bench", help="the folder for builds, figures.json and chart.svg")
    add(
        "--poly",
        action="append",
        metavar="NAME=OPTIONS",
        help="a column of Poly with these options of polyc; these replace merged, split and auto",
    )
    add("--no-tune", action="store_true", help="leave out the tuned column")
    add("--build-only", action="store_true", help="build what needs no tuning, and stop")
    add("--reuse", action="store_true", help="keep the builds and tunings that are in the folder, however stale")
    add("--small", action="store_true", help="use tiny data, to try the benchmark itself")
    add("--arch", default="native", help="for nvcc")
    add("--publish", type=Path, metavar="FIGURES", help="run nothing, and write a run's figures.json into the docs")
    arguments = parser.parse_intermixed_args()
    if not arguments.publish and not (arguments.prefix and (arguments.prefix / "bin" / "polyc").exists()):
        parser.error("PREFIX must be a folder with bin/polyc")
    if unknown := [name for name in arguments.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; there are {', '.join(PARTS)}")
    if any("=" not in column for column in arguments.poly or []):
        parser.error("--poly takes NAME=OPTIONS")
    return arguments


def has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False).stdout.startswith("GPU")


def make_settings(arguments: argparse.Namespace) -> Settings:
    columns = (column.split("=", 1) for column in arguments.poly or COLUMNS)
    return Settings(
        prefix=arguments.prefix.resolve(),
        work=arguments.work.resolve(),
        arch=arguments.arch,
        schedules={name: shlex.split(options) for name, options in columns},
        tunes=not (arguments.no_tune or arguments.build_only),
        reuses=arguments.reuse,
        is_small=arguments.small,
    )


def run(arguments: argparse.Namespace) -> Report:
    report = Report()
    names = arguments.parts or list(PARTS)
    if not (arguments.parts or arguments.build_only or has_gpu()):
        names = [name for name in names if not PARTS[name].needs_gpu]
        report.notes.append(f"There is no GPU, so only these parts ran: {', '.join(names)}")

    began = time.monotonic()
    session = Session(make_settings(arguments))
    measures = {name: PARTS[name].prepare(session) for name in names}
    report.errors += session.settle()
    print(f"Prepared in {time.monotonic() - began:.0f} s.", flush=True)
    if arguments.build_only:
        return report

    for name, measure in measures.items():
        began = time.monotonic()
        try:
            measure(report)
        except BenchError as error:
            report.errors.append(str(error))
        except Exception:  # One part's failure must not cost the figures of the others.
            report.errors.append(traceback.format_exc())
        report.save(session.path("figures.json"))
        print(f"Measured {name} in {time.monotonic() - began:.0f} s.", flush=True)
    for name, table in report.tables.items():
        print(f"\n## {name}\n\n{table.markdown()}")
    print(f"\n## targets\n\n{report.verdicts()}\n\nThe figures are in {session.path('figures.json')}.", flush=True)
    draw_chart_if_possible(report, session.path("chart.svg"))
    return report


def main() -> int:
    arguments = parse_arguments()
    try:
        if arguments.publish:
            publish(Report.load(arguments.publish))
            return 0
        report = run(arguments)
    except BenchError as error:
        report = Report(errors=[str(error)])
    for note in report.notes:
        print(f"note: {note}")
    for message in dict.fromkeys(report.errors):
        print(f"error: {message}", file=sys.stderr)
    return 1 if report.errors else 0


if __name__ == "__main__":
    sys.exit(main())
