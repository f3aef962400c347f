"""The host's cost of a launch, and what fusion saves. launches.cu measures both."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .. import build
from ..devices import Gpu
from ..report import Report
from ..session import HERE, ROOT, Session


def _build(session: Session) -> Path:
    header = build.generate(session, "launches", ROOT / "examples" / "linear" / "linear.poly", [])
    sources = [HERE / "launches.cu", ROOT / "tests/runtime/allocations.cpp", *map(header.with_suffix, (".cu", ".cpp"))]
    command = [*build.nvcc(session), "-DPOLY_WITH_CUDA", build.include_option(session), f"-I{header.parent}"]

    def compile_one(source: Path) -> Path:
        output = header.with_name(source.name + ".o")
        session.make(output, [*command, "-c", source, "-o", output])
        return output

    objects = [session.start(f"launches {source.name}", partial(compile_one, source)) for source in sources]
    program = header.with_name("launches")
    session.make(program, [*command, *(each.result() for each in objects), "-o", program])
    return program


def prepare(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)
    program = session.start("launches", lambda: _build(session))

    def measure(report: Report) -> None:
        figures = json.loads(session.run([program.result()]))
        stub, bare = figures["stub"], figures["bare"]
        table = report.table("launches", f"Microseconds of the host's time, with {gpu.describe()}:", "", digits=2)
        table.add("One launch", {"Bare `<<<>>>`": bare, "Through a stub": stub})
        report.at_most(1.3, "The host's time for a launch through a stub / bare", stub / bare)
        if figures["allocations"] > 0 or figures["device_bytes"] > 0:
            report.errors.append("launches allocate {allocations} times, and {device_bytes} bytes".format(**figures))
        for row in figures["fusion"]:
            table = report.table("fusion", f"Milliseconds on {gpu.describe()}:", "Features")
            table.add(str(row["features"]), {"Fused": row["fused"], "Unfused pair": row["unfused"]})
            if not row["agree"]:
                report.errors.append(f"fusion changes the results with {row['features']} features")

    return measure
