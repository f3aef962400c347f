"""Kernels that spend their time on arithmetic, from Python. They are in `contests`."""

from ..session import Session
from ..workers import Entry
from .cooperation import CPU_SHAPES, Measure, of_shapes, prepare_contests


def prepare(session: Session) -> Measure:
    length = session.size(1 << 27, 1 << 16)
    rows = (
        ("PyTorch", 1.0, Entry("GELU in `bf16`", "maths.gelu", (length, "bfloat16"))),
        ("PyTorch", 1.3, Entry("a normal number for each cell", "maths.noise", (length,))),
        ("plain CUDA", 1.25, Entry("resonances in `f64`", "maths.resonances", (session.size(1 << 20, 1 << 10),))),
        ("CUDA in tiles", 1.1, Entry("all pairs of bodies", "maths.all_pairs", (session.size(135_000, 1000),))),
    )
    targets = {f"`auto` / {peer}: {entry.title}": (bound, [entry]) for peer, bound, entry in rows}
    return prepare_contests(session, "maths", targets, cuda=["hand/maths.cu"])


def prepare_cpu(session: Session) -> Measure:
    entries = {
        "GELU": [Entry("GELU", "maths.gelu", (session.size(1 << 24, 1 << 12), "float32"))],
        "softmax": of_shapes(session, "softmax", "maths.softmax", CPU_SHAPES),
    }
    targets = {f"`auto` on the CPU / PyTorch: {name}, at worst": (1.3, each) for name, each in entries.items()}
    return prepare_contests(session, "cpu-maths", targets, device="cpu")
