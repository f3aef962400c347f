"""Every operation on a scalar type, as an expression over `a`, `b` and `c` of that type and the `u32` `n`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from operations.scalars import ATOMICS, INTEGERS, SCALARS, Scalar

LIBRARY = Path(__file__).resolve().parents[2] / "runtime" / "library"
METHOD = re.compile(r"^ +pub (?:const )?fn (\w+)\(&?(?:mut )?self((?:, [^,)]+)*)\) -> ([^{]+) \{", re.M)
APPROXIMATE = re.compile(r"\b(cbrt|hypot|powf|exp\w*|ln\w*|log\d*|a?(sin|cos|tan)\w*|erfc?|rsqrt)\(")

# What keeps an operation of integers from faulting, by its text.
DIVIDES = "b != 0 && (a, b) != (T::MIN, !0)"
INTEGER_GUARDS = {
    r"[/%] b|(?<!checked)(?<!checked_next)[._](div|rem|next_multiple)": DIVIDES,
    r"\.ilog": "a > 0 && b >= 2",
    r"isqrt": "a >= 0",
    r"clamp": "b <= c",
}

# Other spellings of a negation or a magnitude, which optimisers recognise.
NEGATIONS = [
    "0 - a",
    "a * !0",
    "!a + 1",
    "!(a - 1)",
    "b - a - b",
    "(0 - a as i64) as T",
    "(a as S).max(0 - a as S) as T",
    "if (a as S) < 0 { 0 - a } else { a }",
    "if (a as S) < 0 { a } else { 0 - a }",
    "(a ^ (a as S >> T::BITS - 1) as T) - (a as S >> T::BITS - 1) as T",
    "if a >> T::BITS - 1 != 0 { 0 - a } else { a }",
    "if a & 1 << T::BITS - 1 != 0 { 0 - a } else { a }",
    "if ((a - b) as S) < 0 { b - a } else { a - b }",
]


@dataclass(frozen=True)
class Producer:
    text: str
    result: str
    guard: str = ""

    @property
    def is_approximate(self) -> bool:
        return APPROXIMATE.search(self.text) is not None


def _methods(scalar: Scalar, files: list[str]) -> Iterator[Producer]:
    """The library is read, so that a new method is tested without being listed here."""
    names = {"Int": scalar.name, "Real": scalar.name, "Bits": scalar.unsigned}
    names |= {"Unsigned": scalar.unsigned, "Signed": scalar.signed}

    def filled(text: str) -> str:
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

    for file in files:
        for name, parameters, result in METHOD.findall((LIBRARY / "num" / f"{file}.poly").read_text()):
            operands = iter("bc")
            arguments = []
            for kind in re.findall(r": ([^,]+)", parameters):
                operand = "n" if kind in ("u32", "i32") else next(operands)
                arguments.append(f"&{operand}" if kind.startswith("&") else f"{operand} as {filled(kind)}")
            yield Producer(f"a.{name}({', '.join(arguments)})", filled(result))


def _atomics(scalar: Scalar) -> Iterator[Producer]:
    names = ["swap", "fetch_add", "fetch_sub", "fetch_min", "fetch_max"]
    names += [] if scalar.is_float else ["fetch_and", "fetch_or", "fetch_xor", "fetch_nand"]
    updates = [f"{name}(b, Relaxed)" for name in names] + ["compare_exchange(b, c, Relaxed, Relaxed).unwrap_or(a)"]
    for place in ("&atomics[space.index()]", f"Atomic{scalar.name.upper()}::default()"):
        for update in updates:
            steps = f"let x = {place}; x.store(a, Relaxed); (x.{update}, x.load(Relaxed))"
            yield Producer(f"{{ {steps} }}", f"({scalar.name}, {scalar.name})")


def _operations(scalar: Scalar) -> Iterator[Producer]:
    own = ["a", "a + b", "a - b", "a * b", "a / b", "a % b", "a.clamp(b, c)", "if a < b { b } else { c }"]
    if scalar.is_float:
        own += ["-a", "a * b + c", "a / 2.0", "a / 3.0", "a * 1.0", "a + 0.0"]
        own += [f"poly::math::{name}(a)" for name in ("erf", "erfc", "sin_pi", "cos_pi", "rsqrt")]
        yield from _methods(scalar, ["float"])
        # Only these keep the bits of a NaN.
        yield from (Producer(f"{text}.to_bits()", scalar.unsigned) for text in ("(-a)", "a.abs()", "a.copysign(-b)"))
    else:
        own += ["!a", "a & b", "a | b", "a ^ b", "a << n", "a >> n", "a << 7", "a >> 7", "a.min(b)", "a.max(b)"]
        own += ["a / 2", "a / 7", "a % 4", "a % 7", *NEGATIONS, *(["-a"] if scalar.is_signed else [])]
        files = ["integer", "signed" if scalar.is_signed else "unsigned"]
        yield from _methods(scalar, files + (["ascii"] if scalar.name == "u8" else []))
        yield from (Producer(f"{to.name}::try_from(a).is_ok()", "bool") for to in INTEGERS)
    yield from (Producer(text, scalar.name) for text in own)
    yield from (Producer(f"a {relation} b", "bool") for relation in ("==", "!=", "<", "<=", ">", ">="))
    yield from (Producer(f"a as {name}", name) for name in SCALARS)
    yield Producer("T::from_le_bytes(a.to_be_bytes())", scalar.name)
    yield Producer("a.partial_cmp(&b).map_or(2, |order| order as i8)", "i8")
    if scalar.name in ATOMICS:
        yield from _atomics(scalar)


def _scalar_parts(whole: Producer) -> list[Producer]:
    if whole.result.startswith("("):
        kinds = whole.result.strip("()").split(", ")
        return [replace(whole, text=f"({whole.text}).{at}", result=kind) for at, kind in enumerate(kinds)]
    if whole.result.startswith("Option<"):
        return [replace(whole, text=f"{whole.text}.unwrap_or(77)", result=whole.result[len("Option<") : -1])]
    if whole.result in ("Ordering", "FpCategory"):
        return [replace(whole, text=f"{whole.text} as i8", result="i8")]
    return [whole]


def producers(scalar: Scalar) -> list[Producer]:
    guards = {"clamp": "b <= c"} if scalar.is_float else INTEGER_GUARDS
    found = []
    for whole in _operations(scalar):
        guard = " && ".join(guard for pattern, guard in guards.items() if re.search(pattern, whole.text))
        found += _scalar_parts(replace(whole, guard=guard))
    return found
