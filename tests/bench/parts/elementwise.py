"""Kernels that are bound by memory, beside `cudaMemcpy`."""

from collections.abc import Callable
from functools import partial

from .. import build
from ..cases import ELEMENT_SIZES, elementwise, random_numbers
from ..devices import Gpu
from ..race import Race
from ..report import Report
from ..session import Session


def prepare(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)
    size = session.size(1 << 29, 1 << 16)
    by_hand = build.cuda(session, "hand/elementwise.cu")
    ours = build.poly_for_gpu(session, build.ELEMENTWISE)
    numbers = session.start("numbers", partial(random_numbers, 2 * size))

    def measure(report: Report) -> None:
        caption = f"GB/s read and written on {gpu.describe()}, with buffers of {size / 2**20:g} MiB:"
        for element in ELEMENT_SIZES:
            shares = []
            for kernel in ("scale", "add"):
                case = elementwise(kernel, element, numbers.result())
                with Race(gpu, case, report.errors) as race:
                    times = {"CUDA by hand": race.add_peer("CUDA by hand", race.launcher(by_hand, 0))}
                    times |= race.add_polys(ours)
                    source, *_, target = race.memory.values()
                    rates = {"`cudaMemcpy`": 2 * size / gpu.milliseconds(partial(gpu.copy, target, source)) / 1e6}
                rates |= {name: len(case.arguments) * size / time / 1e6 for name, time in times.items()}
                report.table("elementwise", caption, "Kernel", digits=0).add(case.title, rates)
                if "Poly auto" in rates:
                    shares.append(rates["Poly auto"] / rates["`cudaMemcpy`"])
            if shares:
                report.at_least(0.95, f"Bandwidth of `auto` / `cudaMemcpy`: the slower `{element}` kernel", min(shares))

    return measure
