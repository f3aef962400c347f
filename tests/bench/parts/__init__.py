"""Each part has `prepare(session)`, which starts its builds and the making of its data in the background. That
returns a function, which is called once the machine is idle, to measure and to add tables and targets to the report."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..report import Report
from ..session import Session
from . import (
    cooperation,
    cpu,
    divergence,
    elementwise,
    in_order,
    launches,
    layouts,
    lookups,
    loops,
    maths,
    programs,
    python,
    registers,
    rust,
)


@dataclass(frozen=True)
class Part:
    prepare: Callable[[Session], Callable[[Report], object]]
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
    "layouts": Part(layouts.prepare),
    "softmax": Part(partial(cooperation.prepare_rows, "softmax", "rows.softmax", value_size=4)),
    "rms-norm": Part(partial(cooperation.prepare_rows, "RMSNorm", "rows.rms_norm", value_size=2)),
    "cross-entropy": Part(partial(cooperation.prepare_rows, "cross-entropy", "rows.cross_entropy", value_size=4)),
    "matvec": Part(cooperation.prepare_matvec),
    "dequant-par": Part(cooperation.prepare_dequant),
    "sparse": Part(cooperation.prepare_sparse),
    "joins": Part(cooperation.prepare_joins),
    "atomics": Part(cooperation.prepare_atomics),
    "residual": Part(cooperation.prepare_residual),
    "stencil": Part(cooperation.prepare_stencil),
    "maths": Part(maths.prepare),
    "registers": Part(registers.prepare),
    "launches": Part(launches.prepare),
    "python": Part(python.prepare),
    "rust": Part(rust.prepare),
    "rust-builds": Part(rust.prepare_builds, needs_gpu=False),
    "cpu": Part(cpu.prepare, needs_gpu=False),
    "cpu-sums": Part(cooperation.prepare_cpu_sums, needs_gpu=False),
    "cpu-maths": Part(maths.prepare_cpu, needs_gpu=False),
}
