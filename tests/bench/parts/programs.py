"""Two whole programs beside plain CUDA: a product with quantised weights, and the path tracer."""

import ctypes
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np

from .. import build
from ..devices import Array, Cpu, Gpu
from ..race import Case, OnHost, Output, Race
from ..report import Report
from ..session import Session
from ..tuning import poly_contestants, report_plan

COLUMNS = 4096
WORDS_PER_BLOCK = np.array([8, 4, 4, 2], np.uint64)
ROW = np.dtype([("format", "u1"), ("start", "u8")], align=True)


def _vectors(*names: str) -> list[tuple[str, list[tuple[str, str]]]]:
    return [(name, [("x", "f4"), ("y", "f4"), ("z", "f4")]) for name in names]


CAMERA = np.dtype([*_vectors("eye", "focus", "right", "down"), ("aperture", "f4")])
SKY = np.dtype(_vectors("horizon", "zenith"))
SPHERE = np.dtype([*_vectors("centre"), ("radius", "f4")])
MATERIAL = np.dtype({"names": ["tag", "payload"], "formats": ["u1", "V28"], "offsets": [0, 4]})
SAMPLES = 16


def quantised_matrix(count: int) -> Case:
    """At full size, the last layer of a language model with 2^17 tokens."""
    random = np.random.default_rng(5)
    blocks = COLUMNS // 32
    rows = np.zeros(count, ROW)
    rows["format"] = random.integers(0, 4, count)
    ends = np.cumsum(WORDS_PER_BLOCK[rows["format"]] * blocks)
    rows["start"][1:] = ends[:-1]
    arguments: dict[str, Array | Output] = {
        "row": rows,
        "scales": random.random(count * blocks, np.float32) / 64,
        "words": random.integers(0, 1 << 32, int(ends[-1]), np.uint32),
        "x": random.standard_normal(COLUMNS, np.float32),
        "y": Output(4 * count),
    }
    return Case("dequant", "matvec", count, 1, arguments)


def _render(library: Future[build.Library], width: int) -> Case:
    """The example's picture."""
    loaded = ctypes.CDLL(str(library.result().path))
    loaded.count_spheres.restype = ctypes.c_size_t
    count = loaded.count_spheres()
    camera, sky = OnHost(np.zeros((), CAMERA)), OnHost(np.zeros((), SKY))
    spheres, materials = np.zeros(count, SPHERE), np.zeros(count + 1, MATERIAL)
    scene = {"camera": camera, "sky": sky, "spheres": OnHost(spheres), "materials": OnHost(materials)}
    with Race(Cpu(), Case("scene", "describe_scene", width, 1, scene), []) as race:
        race.launcher(library, 0)()

    arguments: dict[str, Array | Output | OnHost] = {
        **scene,
        "spheres": spheres,
        "materials": materials,
        "samples": OnHost(np.array(SAMPLES, np.uint32)),
        "light": Output(12 * width * (width // 2)),
    }
    # Each bounce magnifies the last one's rounding, so a few long paths end elsewhere.
    return Case("path tracer", "render", width, width // 2, arguments, tolerance=1e-2, outliers=1e-2)


def _race(
    report: Report,
    gpu: Gpu,
    case: Case,
    by_hand: Future[build.Library],
    ways: list[str],
    ours: dict[str, Future[build.Library]],
) -> dict[str, float]:
    with Race(gpu, case, report.errors) as race:
        times = {name: race.add_peer(name, race.launcher(by_hand, way)) for way, name in enumerate(ways)}
        times |= race.add_polys(ours)
    report.table(case.title.replace(" ", "-"), f"Milliseconds on {gpu.describe()}:", "Program").add(case.title, times)
    report_plan(report, case.title, ours)
    return times


def prepare_dequant(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)
    by_hand = build.cuda(session, "hand/dequant.cu")
    case = session.start("dequant", partial(quantised_matrix, session.size(1 << 17, 256)))
    ours = poly_contestants(session, build.DEQUANT, "dequant", case.result)

    def measure(report: Report) -> None:
        times = _race(report, gpu, case.result(), by_hand, ["CUDA, thread per row", "CUDA, warp per row"], ours)
        if "Poly tuned" in times:
            figure = times["Poly tuned"] / times["CUDA, thread per row"]
            report.at_most(1.10, "Tuned / plain CUDA with a thread per row: dequant", figure)

    return measure


def prepare_tracer(session: Session) -> Callable[[Report], None]:
    gpu = Gpu(session)
    by_hand = build.cuda(session, "hand/tracer.cu")
    library = next(iter(build.poly_for_gpu(session, build.TRACER).values()))
    case = session.start("path tracer", partial(_render, library, session.size(1920, 128)))
    ours = poly_contestants(session, build.TRACER, "path tracer", case.result)
    ways = ["CUDA, thread per pixel", "CUDA, thread per path"]

    def measure(report: Report) -> None:
        times = _race(report, gpu, case.result(), by_hand, ways, ours)
        if "Poly auto" in times:
            figure = min(times[way] for way in ways) / times["Poly auto"]
            report.at_least(1.5, "Best plain CUDA / `auto`: path tracer", figure)

    return measure
