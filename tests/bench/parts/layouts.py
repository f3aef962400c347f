"""Strided views and arrays of structs, from Python and with no options. They are in `contests`."""

from ..session import Session
from ..workers import Entry
from .cooperation import Measure, prepare_contests


def prepare(session: Session) -> Measure:
    side, count = session.size(8192, 64), session.size(1 << 24, 1 << 10)
    rows = (
        ("a copy between two transposed views", "PyTorch", 1.05, "transposed_views", side),
        ("a transposing copy", "`cudaMemcpy`", 1.25, "transposing", side),
        ("adding a broadcast row", "PyTorch", 0.9, "broadcast_row", side),
        ("updating structs of 44 bytes", "`cudaMemcpy`", 1.25, "particles", count),
    )
    targets = {
        f"`auto` / {peer}: {title}": (bound, [Entry(title, f"layouts.{maker}", (size,))])
        for title, peer, bound, maker, size in rows
    }
    return prepare_contests(session, "layouts", targets)
