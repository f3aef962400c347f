"""The scalar types, and the values at which their arithmetic is most likely to go wrong."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scalar:
    name: str
    width: int
    fraction_bits: int = 0

    @property
    def is_float(self) -> bool:
        return self.fraction_bits != 0

    @property
    def is_signed(self) -> bool:
        return self.name.startswith("i")

    @property
    def unsigned(self) -> str:
        return "usize" if self.name.endswith("size") else f"u{self.width}"

    @property
    def signed(self) -> str:
        return "i" + self.unsigned[1:]

    @property
    def sign_bit(self) -> int:
        return 1 << self.width - 1

    @property
    def infinity(self) -> int:
        return self.sign_bit - (1 << self.fraction_bits)

    def edges(self) -> list[int]:
        """As bits."""
        if not self.is_float:
            limits = [1 << bits for bits in (7, 8, 15, 16, 24, 31, 32, 53, 63) if bits < self.width]
            sizes = [0, 1, 2, 3, 7, 10, 100, *(limit + step for limit in limits for step in (-1, 0, 1))]
            return sorted({sign * size % (1 << self.width) for size in sizes for sign in (1, -1)})
        unit = 1 << self.fraction_bits
        one = self.infinity // 2 - unit // 2
        # Powers of two at which a cast saturates, and around the least addend that a subnormal can't change.
        powers = [one + exponent * unit for exponent in (-102, -101, -1, 7, 8, 15, 16, 31, 32, 63, 64)]
        sizes = [0, 1, unit - 1, unit, unit + 1, one - unit - 1, one, one + 1, one + unit // 2, one + unit + unit // 4]
        sizes += [power for power in powers if 0 < power < self.infinity]
        sizes += [self.infinity - 1, self.infinity, self.infinity + unit // 2]
        return sorted({sign | size for size in sizes for sign in (0, self.sign_bit)})


INTEGERS = [Scalar(f"{sign}{width}", width) for sign in "iu" for width in (8, 16, 32, 64)]
INTEGERS += [Scalar("isize", 64), Scalar("usize", 64)]
FLOATS = [Scalar("f16", 16, 10), Scalar("bf16", 16, 7), Scalar("f32", 32, 23), Scalar("f64", 64, 52)]
SCALARS = {scalar.name: scalar for scalar in INTEGERS + FLOATS}
ATOMICS = {"u32", "i32", "u64", "f32", "f64"}
