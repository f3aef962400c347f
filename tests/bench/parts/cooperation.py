"""Parallel loops, reductions, appending, atomics and stencils, from Python, with no options. See `contests`."""

from collections.abc import Callable, Mapping, Sequence
from statistics import geometric_mean

from ..devices import Cpu, Gpu
from ..report import Cell, Report
from ..session import Session
from ..workers import COPY, POLY, Entry, Times, Workers

# From many short rows to a few long ones, each with about 2^26 values.
SHAPES = ((1 << 20, 64), (1 << 16, 1001), (16384, 4096), (4096, 16384), (1336, 50257), (512, 131072), (64, 1 << 20))
CPU_SHAPES = ((1 << 18, 64), (16384, 1001), (4096, 4096), (128, 131072))
LENGTHS = (1 << 26, 30_000_001)
# The most shared memory that a block of an H100 or H200 can have.
BYTES_ON_CHIP = 227 << 10

Measure = Callable[[Report], object]


def _cost(times: Times) -> float:
    return times[POLY] / min(time for name, time in times.items() if name not in (POLY, COPY))


def prepare_contests(
    session: Session,
    table: str,
    targets: Mapping[str, tuple[float, Sequence[Entry]]],
    device: str = "cuda",
    count: int = 1,
    cuda: Sequence[str] = (),
) -> Callable[[Report], dict[Entry, Times]]:
    """Each target bounds Poly's time over the fastest peer's, in the worst of its entries."""
    machine = Gpu(session) if device == "cuda" else Cpu()
    workers = Workers(session, [entry for _, entries in targets.values() for entry in entries], device, count, cuda)

    def measure(report: Report) -> dict[Entry, Times]:
        times = workers.measure(report)
        for entry, row in times.items():
            cells: dict[str, Cell] = {"Poly / best peer": f"{_cost(row):.2f}", **row}
            report.table(table, f"Milliseconds on {machine.describe()}:", "Kernel").add(entry.title, cells)
        for name, (bound, entries) in targets.items():
            if all(entry in times for entry in entries):
                report.at_most(bound, name, max(_cost(times[entry]) for entry in entries))
        return times

    return measure


def of_shapes(session: Session, name: str, maker: str, shapes: Sequence[tuple[int, int]] = SHAPES) -> list[Entry]:
    sized = [(session.size(rows, 64 if columns < 4096 else 2), columns) for rows, columns in shapes]
    return [
        Entry(f"{name}, {rows:,} \N{MULTIPLICATION SIGN} {columns:,}", maker, (rows, columns))
        for rows, columns in sized
    ]


def _of_lengths(session: Session, name: str, maker: str, *others: float) -> list[Entry]:
    lengths = [session.size(length, length >> 10) for length in LENGTHS]
    return [Entry(f"{name}, {length:,} values", maker, (length, *others)) for length in lengths]


def prepare_rows(name: str, maker: str, session: Session, value_size: int) -> Measure:
    entries = of_shapes(session, name, maker)
    target = f"`auto` / the best of PyTorch, `torch.compile` and Triton: {name}, the worst shape"
    race = prepare_contests(session, name.lower(), {target: (1.1, entries)}, count=4)

    def measure(report: Report) -> None:
        rows = list(race(report).values())
        if len(rows) < len(entries):
            return
        fitting = [row for row, (_, columns) in zip(rows, SHAPES, strict=True) if columns * value_size <= BYTES_ON_CHIP]
        share = min(row[COPY] / row[POLY] for row in fitting)
        report.at_least(0.85, f"Bandwidth of `auto` / `cudaMemcpy`: {name}, the worst shape that fits on chip", share)
        gain = geometric_mean(row["PyTorch"] / row[POLY] for row in rows)
        report.at_least(1.5, f"PyTorch / `auto`: {name}, geometric mean", gain)

    return measure


def prepare_matvec(session: Session) -> Measure:
    entries = of_shapes(session, "matvec", "products.dense")
    return prepare_contests(
        session, "matvec", {"`auto` / cuBLAS: matrix times vector, the worst shape": (1.1, entries)}
    )


def prepare_dequant(session: Session) -> Measure:
    count = session.size(1 << 17, 256)
    entries = [Entry(f"dequant by {item}", "products.quantised", (f"by_{item}", count)) for item in ("blocks", "fours")]
    targets = {f"`auto` / CUDA with a warp per row: {entry.title}": (1.1, [entry]) for entry in entries}
    return prepare_contests(session, "dequant-par", targets, cuda=["hand/dequant.cu"])


def prepare_sparse(session: Session) -> Measure:
    side = session.size(1 << 21, 1 << 10)
    entries = [Entry(f"{kind} rows", "products.sparse", (side, kind == "even")) for kind in ("even", "power-law")]
    targets = {f"`auto` / cuSPARSE: the sparse product, {entry.title}": (1.5, [entry]) for entry in entries}
    return prepare_contests(session, "sparse", targets)


def prepare_joins(session: Session) -> Measure:
    entries = {
        "`#[sum]`": _of_lengths(session, "sum", "joins.total"),
        "`#[max]`": _of_lengths(session, "maximum", "joins.maximum"),
        "`#[append]`": [
            *_of_lengths(session, "compaction to 50%", "joins.compaction", 0.5),
            *_of_lengths(session, "compaction to 1%", "joins.compaction", 0.01),
        ],
    }
    targets = {
        f"`auto` / the better of CUB and PyTorch: {name}, at worst": (1.1, each) for name, each in entries.items()
    }
    return prepare_contests(session, "joins", targets, cuda=["hand/joins.cu"])


def prepare_atomics(session: Session) -> Measure:
    length = session.size(1 << 28, 1 << 16)
    histograms = [
        Entry(f"histogram, {kind}", "joins.histogram", (length, kind == "even")) for kind in ("even", "uneven")
    ]
    targets = {
        "`auto` / privatised by hand: a histogram through `fetch_add`, at worst": (1.3, histograms),
        "A sum through `fetch_add` / `#[sum]`, at worst": (2.0, _of_lengths(session, "sum", "joins.atomic_total")),
    }
    return prepare_contests(session, "atomics", targets, cuda=["hand/joins.cu"])


def prepare_residual(session: Session) -> Measure:
    side = session.size(4096, 64)
    kinds = ("a plane for each direction", "an array for each site")
    entries = [Entry(kind, "joins.residual", (side, "plane" in kind)) for kind in kinds]
    targets = {f"A step with a `#[max]` residual / without: {entry.title}": (1.05, [entry]) for entry in entries}
    return prepare_contests(session, "residual", targets)


def prepare_stencil(session: Session) -> Measure:
    side = session.size(512, 128)
    entries = [
        Entry(f"{kernel} at the walls", "stencils.seven_points", (side, kernel)) for kernel in ("clamped", "guarded")
    ]
    targets = {"A seven-point stencil / CUDA by hand, at worst": (1.1, entries)}
    return prepare_contests(session, "stencil", targets, cuda=["hand/stencil.cu"])


def prepare_cpu_sums(session: Session) -> Measure:
    entries = {
        "`#[sum]`": _of_lengths(session, "sum", "joins.total"),
        "row sums": of_shapes(session, "row sums", "joins.row_totals", CPU_SHAPES),
    }
    targets = {f"`auto` on the CPU / PyTorch: {name}, at worst": (1.3, each) for name, each in entries.items()}
    return prepare_contests(session, "cpu-sums", targets, device="cpu")
