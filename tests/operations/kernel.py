"""A kernel that tries many pairs of an operation and its use: one for each y of the space, on each x's operands."""

from dataclasses import dataclass
from itertools import product
from random import Random

import numpy as np

from operations.chains import chains
from operations.consumers import Consumer, consumers
from operations.producers import Producer, producers
from operations.scalars import ATOMICS, SCALARS, Scalar

COUNTS = [0, 1, 2, 3, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1]
RANDOM_OPERANDS = 64
# Each result is stored in its own width.
RESULTS = np.dtype([(f"bits{width}", f"u{width // 8}") for width in (64, 32, 16, 8)], align=True)
# CUDA's functions and the C library's are each within a few units of the last place, and some methods chain two.
LAST_PLACES = 16

SOURCE = """\
#![allow(unused_variables, arithmetic_overflow)]
use core::sync::atomic::Ordering::Relaxed;

type T = {scalar.name};
type S = {scalar.signed};
pub struct Results {{ bits64: u64, bits32: u32, bits16: u16, bits8: u8 }}
static TABLE: [u32; 80] = {table};

fn larger<N: PartialOrd>(one: N, other: N) -> N {{ if one > other {{ one }} else {{ other }} }}

#[kernel]
fn operations(space: &Space, values: &[[u{scalar.width}; 3]], others: &[[u64; 2]], atomics: &[Atomic{atomic}],
              out: &mut Results) {{
    let [a, b, c] = values[space.x()];
    let (a, b, c) = ({operands});
    let (n, d) = (others[space.x()][0] as u32, others[space.x()][1]);
    match space.y() {{
{arms}
        _ => unreachable!(),
    }}
}}
"""


@dataclass(frozen=True)
class Pair:
    producer: Producer
    consumer: Consumer

    @property
    def stored(self) -> Scalar:
        return SCALARS.get(self.consumer.result, SCALARS["u8"])

    def statement(self) -> str:
        stored = self.stored
        bits = "kept.to_bits()" if stored.is_float else f"kept as u{stored.width}"
        steps = f"let r: {self.producer.result} = {self.producer.text}; let kept: {self.consumer.result} = "
        steps += f"{self.consumer.text}; out.bits{stored.width} = {bits};"
        return f"if {self.producer.guard} {{ {steps} }}" if self.producer.guard else f"{{ {steps} }}"

    def differences(self, expected: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Where two rows of `RESULTS` differ. Rust leaves the bits of a computed NaN open."""
        stored = self.stored
        one, other = expected[f"bits{stored.width}"], found[f"bits{stored.width}"]
        if not stored.is_float:
            return np.asarray(one != other)
        size, other_size = one & stored.sign_bit - 1, other & stored.sign_bit - 1
        is_nan, other_is_nan = size > stored.infinity, other_size > stored.infinity
        distance = np.maximum(one, other) - np.minimum(one, other)
        allowed = (LAST_PLACES if stored.width > 16 else 1) if self.producer.is_approximate else 0
        return np.asarray(np.where(is_nan | other_is_nan, is_nan != other_is_nan, distance > allowed))


@dataclass(frozen=True)
class Kernel:
    scalar: Scalar
    pairs: list[Pair]

    @property
    def atomic(self) -> Scalar:
        return self.scalar if self.scalar.name in ATOMICS else SCALARS["u32"]

    def source(self) -> str:
        conversion = "T::from_bits({})" if self.scalar.is_float else "{} as T"
        return SOURCE.format(
            scalar=self.scalar,
            atomic=self.atomic.name.upper(),
            table=list(range(100, 180)),
            operands=", ".join(map(conversion.format, "abc")),
            arms="\n".join(f"        {row} => {pair.statement()}" for row, pair in enumerate(self.pairs)),
        )

    def operands(self) -> tuple[np.ndarray, np.ndarray]:
        """`values` and `others`. `a` meets each edge as `b`, and each count as `n`."""
        random = Random(self.scalar.name)
        edges = self.scalar.edges()
        wide_edges = edges + SCALARS["i64"].edges()
        values = [[a, b, random.choice(edges)] for a, b in product(edges, edges)]
        values += [[random.getrandbits(self.scalar.width) for _ in "abc"] for _ in range(RANDOM_OPERANDS)]
        others = [[COUNTS[at % len(COUNTS)], random.choice(wide_edges)] for at in range(len(values))]
        return np.array(values, f"u{self.scalar.width // 8}"), np.array(others, "u8")


def kernels(scalar: Scalar, size: int) -> list[Kernel]:
    pairs = [Pair(producer, consumer) for producer in producers(scalar) for consumer in consumers(producer)]
    pairs += [Pair(chain, Consumer("r", scalar.name)) for chain in chains(scalar, size)]
    # Dealt out in turn, so that neighbouring arms have no operation in common that a compiler could share.
    count = -(-len(pairs) // size)
    return [Kernel(scalar, pairs[first::count]) for first in range(count)]
