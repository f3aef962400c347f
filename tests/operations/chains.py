"""Random expressions of several operations, since a GPU has instructions that do up to three at once."""

from collections.abc import Callable
from random import Random

from operations.producers import Producer
from operations.scalars import FLOATS, INTEGERS, Scalar

# `X` stands for another expression, `K` for a constant, `B` for a number of bits, and `U` for another type.
EITHER = ["(X + X)", "(X - X)", "(X * X)", "X.min(X)", "X.max(X)", "X.min(X).min(X)", "X.max(X).max(X)"]
EITHER += ["(X as U as T)", "larger(X, X)", "(if X < X { X } else { X })", "(if X >= K { X } else { X })"]
INTEGER = ["(0 - X)", "(!X)", "(X & X)", "(X | X)", "(X ^ X)", "(X << B)", "(X >> B)", "(X >> n)", "(X / 3)", "(X % 8)"]
INTEGER += ["((X as S).wrapping_abs() as T)", "(X.abs_diff(X) as T)", "X.saturating_add(X)", "X.saturating_sub(X)"]
INTEGER += ["X.rotate_left(B)", "X.swap_bytes()", "(X.leading_zeros() as T)", "((X < X) as T)", "X.midpoint(X)"]
INTEGER += ["((X as U * X as U >> 4) as T)", "({ let v = X; if (v as S) < 0 { 0 - v } else { v } })"]
FLOAT = ["(-X)", "X.abs()", "(X / X)", "X.mul_add(X, X)", "X.sqrt()", "X.floor()", "X.round()", "X.clamp(0.0, 1.0)"]


def _expression(scalar: Scalar, random: Random, depth: int) -> str:
    def constant() -> str:
        bits = f"{random.choice([0, 1, *scalar.edges()])}u{scalar.width}"
        return f"T::from_bits({bits})" if scalar.is_float else f"({bits} as T)"

    if depth == 0:
        return constant() if random.random() < 0.2 else random.choice("abc")
    other = random.choice(INTEGERS + FLOATS if scalar.is_float else INTEGERS).name
    parts: dict[str, Callable[[], str]] = {
        "X": lambda: _expression(scalar, random, random.choice([0, depth - 1, depth - 1])),
        "K": constant,
        "B": lambda: str(random.randrange(scalar.width)),
        "U": lambda: other,
    }
    form = random.choice(EITHER + (FLOAT if scalar.is_float else INTEGER))
    return "".join(parts[letter]() if letter in parts else letter for letter in form)


def chains(scalar: Scalar, count: int, seed: int = 0) -> list[Producer]:
    random = Random(f"{scalar.name} {seed}")
    return [Producer(_expression(scalar, random, random.choice([2, 3, 3])), scalar.name) for _ in range(count)]
