"""Each part has `prepare(session)`, which starts its builds and the making of its data in the background. That
returns a function, which is called once the machine is idle, to measure and to add tables and targets to the report."""

from collections.abc import Callable
from dataclasses import dataclass

from ..report import Report
from ..session import Session
from . import cpu, divergence, elementwise, in_order, launches, lookups, loops, programs, python, registers, rust


@dataclass(frozen=True)
class Part:
    prepare: Callable[[Session], Callable[[Report], None]]
    needs_gpu: bool = True


PARTS = {
    "divergence": Part(divergence.prepare),
    "loops": Part(loops.prepare),
    "lookups": Part(lookups.prepare),
    "assorted": Part(in_order.prepare_assorted),
    "even": Part(in_order.prepare_even),
    "small": Part(in_order.prepare_small),
    "dequant": Part(programs.prepare_dequant),
    "tracer": Part(programs.prepare_tracer),
    "elementwise": Part(elementwise.prepare),
    "registers": Part(registers.prepare),
    "launches": Part(launches.prepare),
    "python": Part(python.prepare),
    "rust": Part(rust.prepare),
    "rust-builds": Part(rust.prepare_builds, needs_gpu=False),
    "cpu": Part(cpu.prepare, needs_gpu=False),
}
