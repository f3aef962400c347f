"""What may be done with a result `r`. A compiler folds an operation into its one use, so each pair is its own code."""

from dataclasses import dataclass

from operations.producers import Producer
from operations.scalars import SCALARS


@dataclass(frozen=True)
class Consumer:
    """`text` may also use `n`, and `d`, which is any 64 bits."""

    text: str
    result: str


def _of_integer(name: str) -> list[Consumer]:
    signed, unsigned = SCALARS[name].signed, SCALARS[name].unsigned
    as_signed, as_unsigned = f"(r as {signed})", f"(r as {unsigned})"
    uses = {
        # Widening and narrowing
        f"{as_signed} as i64": "i64",
        f"{as_unsigned} as u64": "u64",
        "r as i16 as i32": "i32",
        f"{as_signed} as i64 * d as {signed} as i64": "i64",
        # Comparing
        f"{as_signed} < d as {signed}": "bool",
        f"{as_unsigned} < d as {unsigned}": "bool",
        f"if {as_signed} < 0 {{ n }} else {{ 5 }}": "u32",
        f"(d as {signed}).max({as_signed}).max(n as {signed})": signed,
        f"{as_signed}.min(d as {signed}).min(n as {signed})": signed,
        f"(d as {unsigned}).min({as_unsigned}).min(n as {unsigned})": unsigned,
        f"larger(n as {signed}, larger(d as {signed}, {as_signed}))": signed,
        f"{as_unsigned} > {signed}::MAX as {unsigned}": "bool",
        # Shifting and dividing
        f"{as_signed} >> 1": signed,
        f"{as_unsigned} >> n": unsigned,
        f"{as_signed} / 3": signed,
        f"(d as {unsigned}).checked_div({as_unsigned}).unwrap_or(1)": unsigned,
        # Converting
        f"{as_signed} as f32": "f32",
        f"{as_unsigned} as f32": "f32",
        f"{as_unsigned} as i64 as f32": "f32",
        "r as f64 as f32": "f32",
        # Indexing
        "TABLE.get((r as isize + 40_000) as usize / 1024).map_or(1, |&x| x)": "u32",
    }
    if SCALARS[name].width >= 16:
        uses[f"if {as_unsigned} & 0x8000 != 0 {{ n }} else {{ 5 }}"] = "u32"
        uses[f"if ({as_unsigned} >> 15) & 1 != 0 {{ n }} else {{ 5 }}"] = "u32"
    return [Consumer(text, result) for text, result in uses.items()]


def _of_float(name: str) -> list[Consumer]:
    other = f"{name}::from_bits(d as {SCALARS[name].unsigned})"
    uses = {f"r as {to}": to for to in ("f64", "f32", "f16", "bf16", "i8", "u16", "i32", "u32", "i64", "u64")}
    uses |= {f"r < {other}": "bool", "r == 0.0": "bool", f"r + {other}": name, f"r.max({other})": name}
    uses["TABLE.get(r as usize).map_or(1, |&x| x)"] = "u32"
    return [Consumer(text, result) for text, result in uses.items()]


def consumers(producer: Producer) -> list[Consumer]:
    stored = Consumer("r", producer.result)
    if producer.is_approximate:
        return [stored]
    if producer.result == "bool":
        return [stored, Consumer("-(r as i16) as i64", "i64"), Consumer("if r { n } else { 5 }", "u32")]
    uses = _of_float if SCALARS[producer.result].is_float else _of_integer
    return [stored, *uses(producer.result)]
