"""Writes a fuzz target's first inputs and its dictionary: seeds.py TARGET FOLDER."""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# A small program compiles sooner, and a mutation of it is likelier to matter.
LONGEST_PROGRAM = 1500
TOKEN = re.compile(r"""//.*|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|\w+|\s+|.""")
DECLARED = re.compile(r"\b(?:fn|struct|enum|enumset|const|static|type|trait|mod) (?!fn\b)(\w+)")
WORD = re.compile(r"\w+")


def items_of(source: str) -> Iterator[str]:
    """The top-level items, with no comments."""
    item, depth = "", 0
    for token in TOKEN.findall(source):
        if not token.startswith("//"):
            item += token[0] if token.isspace() else token
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth == 0 and token in ("}", ";"):
            yield item.strip()
            item = ""


def names_given_by(item: str) -> set[str]:
    """An `impl` goes with its type, and a `use` with what it imports."""
    if re.match(r"(pub )?use ", item):
        return set(WORD.findall(item)) - {"pub", "use", "as", "self"}
    if item.startswith("impl"):
        return {name for name in WORD.findall(item.split("{")[0].split(" for ")[-1]) if name[0].isupper() and name[1:]}
    return set(DECLARED.findall(item)[:1])


def slices_of(source: str) -> Iterator[str]:
    """Each item that no other needs, with those that it needs."""
    items = list(items_of(re.sub(r"^(use [^;]*)\{([^{};]*)\};", one_import_each, source, flags=re.MULTILINE)))
    gives = [names_given_by(item) for item in items]
    slices = set()
    for root in range(len(items)):
        kept = [root]
        for index in kept:
            words = set(WORD.findall(items[index]))
            kept += [other for other, names in enumerate(gives) if other not in kept and names & words]
        if sum(len(items[index]) for index in kept) <= LONGEST_PROGRAM:
            slices.add(frozenset(kept))
    for each in slices:
        if not any(each < other for other in slices):
            yield "\n".join(items[index] for index in sorted(each))


def one_import_each(use: re.Match[str]) -> str:
    return "\n".join(f"{use[1]}{name.strip()};" for name in use[2].split(",") if name.strip())


def programs() -> Iterator[bytes]:
    for path in sorted([*ROOT.glob("tests/**/*.poly"), *ROOT.glob("examples/**/*.poly")]):
        yield from (text.encode() for text in slices_of(path.read_text(errors="replace")))
    yield from (ROOT / "tests" / "fuzz" / "odd_programs.txt").read_bytes().splitlines()[1:]
    yield b"mod part;\nuse part::*;\n#[kernel] fn k(x: &mut u8) { *x = ONE; }\n\fpub const ONE: u8 = 1;"
    yield (
        b'#[link(header = "a.cuh")] unsafe extern "cuda" { safe fn f(x: f32) -> f32; }\n'
        b"#[kernel] fn k(x: &mut f32) { *x = f(*x); }\n\f#include <cmath>\n#define HD __host__ __device__\n"
        b"namespace n { __device__ float g(); }\n/* a */ HD inline float f(float x) { return x; }\n"
    )


def arrays() -> Iterator[bytes]:
    dtypes = {
        "'<f4'": 4,
        "'>i2'": 2,
        "'|b1'": 1,
        "'<U2'": 8,
        "'<M8[ns]'": 8,
        "[('a', '>i2', (2,)), ('', '|V2'), (('t', 'b'), [('c', '>f2')])]": 8,
        r"[(u'caf\xe9\u20ac', ('>u2', (2L,)), (1,))]": 4,
    }
    for dtype, size in dtypes.items():
        for shape, count, is_fortran in [("()", 1, False), ("(0, 7)", 0, False), ("(2, 1, 3)", 6, True)]:
            header = f"{{'descr': {dtype}, 'fortran_order': {is_fortran}, 'shape': {shape}, }}\n".encode()
            yield header + bytes(range(size * count))
            yield b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + bytes(range(size * count))


def tuning_files() -> Iterator[bytes]:
    entry = {"source": "a.poly", "kernel": "k<f32>", "card": "cpu", "fingerprint": "0f"}
    plain = entry | {"plan": {"bodies": "merged", "tile": 0, "block": 256, "cells": 4}}
    regrouped = entry | {
        "card": "Café",
        "plan": {"bodies": "split", "tile": 1024, "block": 128, "cells": 1},
        "measured": {"space": 1000, "ms": 0.25, "untuned_ms": 1e3},
    }
    in_phases = {"bodies": "split", "tile": 0, "block": 128, "cells": 4, "grain": 32}
    refilled = entry | {"plan": in_phases | {"phases": "refill"}}
    pooled = entry | {"plan": in_phases | {"phases": "pool", "slots": 256}}
    for kernels in [[], [plain], [regrouped], [refilled], [pooled], [plain, regrouped]]:
        yield json.dumps({"polyc_tuning": 1, "kernels": kernels}).encode()


def sessions() -> Iterator[bytes]:
    document = {"uri": "file:///a%20b.poly", "version": 1}
    start, end = {"line": 0, "character": 3}, {"line": 1, "character": 1}
    view = {"textDocument": document, "function": "f", "variant": "A"}
    change = {"range": {"start": start, "end": end}, "text": "\ud800"}
    opening: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {"window": {"showDocument": {"support": True}}}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document | {"text": "fn é😀\r\n{}"}}},
    ]
    endings: list[list[dict[str, object]]] = [
        [{"method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": [change]}}],
        [
            {"id": "a", "method": "textDocument/inlayHint", "params": {"textDocument": document}},
            {"method": "textDocument/didClose", "params": {"textDocument": document}},
        ],
        [
            {"id": 2, "method": "textDocument/hover", "params": {"textDocument": document, "position": start}},
            {"method": "$/cancelRequest", "params": {"id": 2}},
        ],
        *(
            [{"id": 2, "method": "workspace/executeCommand", "params": {"command": command, "arguments": [view]}}]
            for command in ("polyc.viewVariant", "polyc.openAsRust")
        ),
        [{"method": "initialized"}, {"method": "textDocument/didSave"}, {"id": 1, "result": None}],
        [{"id": 2, "method": "shutdown"}, {"method": "exit"}],
    ]
    for ending in endings:
        messages = [json.dumps({"jsonrpc": "2.0"} | message).encode() for message in opening + ending]
        yield b"\n".join(messages)
        yield b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(message), message) for message in messages)
    yield b"Content-Type: text\r\ncontent-length:2\n\n{}garbage\r\nContent-Length: 2\r\n\r\n[]"


def quoted_in(quote: str, *patterns: str) -> set[str]:
    """The words that a reader looks for stand in quotes in its source."""
    texts = [path.read_text() for pattern in patterns for path in ROOT.glob(pattern)]
    return {word for text in texts for word in re.findall(rf"{quote}([^\s\\{quote}]{{1,60}}){quote}", text)}


# Each target's inputs, and its dictionary.
TARGETS: dict[str, tuple[Callable[[], Iterable[bytes]], Callable[[], set[str]]]] = {
    "compiler": (programs, lambda: quoted_in("'", "grammar/*.g4") | quoted_in('"', "src/front/declare/attributes.cpp")),
    "npy": (arrays, lambda: quoted_in('"', "src/driver/npy/*.cpp")),
    "tuning": (tuning_files, lambda: quoted_in('"', "src/middle/tuning/file.cpp", "src/base/model/settings.cpp")),
    "lsp": (sessions, lambda: quoted_in('"', "src/driver/lsp/protocol/*.cpp", "src/driver/lsp/server/*.cpp")),
}
NUMBERS = {str(2**bits + step) for bits in (31, 32, 63, 64) for step in (-1, 0)} | {"-1", "1e999"}


def main(target: str, folder: Path) -> None:
    inputs, words = TARGETS[target]
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for content in inputs():
        (folder / "corpus" / hashlib.sha1(content).hexdigest()).write_bytes(content)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words() | NUMBERS))
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in escaped))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
