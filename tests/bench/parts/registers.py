"""Registers, local memory and spills of each Poly kernel and its peers, as ptxas reports them."""

import re
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from .. import build
from ..report import Report
from ..session import BenchError, Session


@dataclass(frozen=True)
class Kernel:
    title: str
    source: Path
    name: str
    """Patterns for the names of the entries: Poly's, and its peers'."""
    peer_source: str
    peer_name: str
    merged_peer_name: str = ""
    """The peer of Poly's merged schedule, where one was written."""


KERNELS = [
    *(
        Kernel(
            name, build.WORKLOADS, name, "hand/divergence.cu", rf"splitI\d+{name.title()}", rf"mergedI\d+{name.title()}"
        )
        for name in ("rolling", "ecosystem", "payoffs", "maps")
    ),
    Kernel("dequant", build.DEQUANT, r"matvec(?!_live)", "hand/dequant.cu", "matvecILi1E"),
    Kernel("path tracer", build.TRACER, "render", "hand/tracer.cu", "by_pixel"),
    *(Kernel(name, build.ELEMENTWISE, name, "hand/elementwise.cu", name) for name in ("scale", "add")),
]

ENTRY = re.compile(
    r"Compiling entry function '(\w+)'.*?(\d+) bytes stack frame, (\d+) bytes spill stores.*?Used (\d+) registers",
    re.DOTALL,
)
# The instance of an entry for strided or huge arguments, which no case runs.
GENERAL_LAYOUT = "LayoutE1E"


@dataclass(frozen=True)
class Usage:
    registers: int
    local_bytes: int
    spilled_bytes: int

    def has_what_lacks_in(self, peer: "Usage") -> bool:
        return bool((self.local_bytes and not peer.local_bytes) or (self.spilled_bytes and not peer.spilled_bytes))

    def __str__(self) -> str:
        return " / ".join(map(str, astuple(self)))


def _most(logs: list[str], pattern: str) -> Usage:
    """Of each resource, over the entries whose mangled names have the pattern."""
    entries = [entry for log in logs for entry in ENTRY.findall(log) if GENERAL_LAYOUT not in entry[0]]
    found = [[int(number) for number in numbers] for name, *numbers in entries if re.search(rf"\d{pattern}", name)]
    if not found:
        raise BenchError(f"ptxas reported no kernel like {pattern}")
    local_bytes, spilled_bytes, registers = map(max, zip(*found, strict=True))
    return Usage(registers, local_bytes, spilled_bytes)


def prepare(session: Session) -> Callable[[Report], None]:
    peers = {kernel: build.cuda(session, kernel.peer_source) for kernel in KERNELS}
    ours = {kernel: build.poly_for_gpu(session, kernel.source) for kernel in KERNELS}

    def measure(report: Report) -> None:
        caption = "Registers / bytes of local memory / bytes spilled, at most, over a kernel's versions:"
        worse = 0
        for kernel in KERNELS:
            logs = {column: [library.result().log] for column, library in ours[kernel].items()}
            if tuned := [each.result().log for title, each in session.tuned.items() if title.startswith(kernel.title)]:
                logs["Poly tuned"] = tuned
            log = [peers[kernel].result().log]
            row = {"By hand": _most(log, kernel.peer_name)}
            if kernel.merged_peer_name:
                row["Merged by hand"] = _most(log, kernel.merged_peer_name)
            for column, texts in logs.items():
                peer = row.get(f"{column.removeprefix('Poly ').title()} by hand", row["By hand"])
                row[column] = usage = _most(texts, kernel.name)
                worse += usage.has_what_lacks_in(peer)
            report.table("registers", caption, "Kernel").add(
                kernel.title, {name: str(each) for name, each in row.items()}
            )
        report.at_most(0, "Kernels with local memory or spills that have none by hand", worse)

    return measure
