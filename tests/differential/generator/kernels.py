"""Writes a program's kernels, one for each schedule, and a way to a choice that lets them be regrouped."""

import random
from collections.abc import Callable

from differential.generator.writer import braces

WORDS_PER_CELL = 4
REGROUPED = ("regroup_split", "regroup_merged")
CUT = ("refill", "pool")
SORTS = ("tile", "launch")
PAYLOADS = ("u8", "u64", "()", "(u16, f32)")

KERNEL = """\
#[kernel({options})]
pub fn {name}(
    space: &Space, samples: &[u64], own: &u16, #[row] row: &[u16], all: &[u16],
    clock: &[AtomicU32], visits: &[AtomicU32], ticket: &mut u32, route: &mut u8, out: &mut u64,{joined}
) {{
*ticket = clock[0].fetch_add(1, core::sync::atomic::Ordering::Relaxed);
visits[space.index()].fetch_add(1, core::sync::atomic::Ordering::Relaxed);
cell(&samples[{sample} as usize * {words}..][..{words}], route, out);{joining}
}}"""
JOINED = " #[reduce(join_cells)] joined: &mut u64, #[append] kept: &mut ArrayVec<u64, 2>,"
JOINING = """
*joined ^= *out;
if *out % 3 != 0 { kept.push(*out); }
if *out % 3 == 2 { kept.push(!*out); }"""
JOIN_CELLS = "fn join_cells(a: u64, b: u64) -> u64 { (a.rotate_left(7) ^ 1).wrapping_add(b.wrapping_mul(17)) }"
"""Neither associative nor commutative. driver.h has the same."""
UNEVEN_LOOP = """let mut sum = input[0];
for round in 0..join(input[2], input[3]) % 199 { sum = join(sum, round); }
*out ^= sum;"""
WAYS_TO_SAMPLE = ("*own", "row[0]", "all[space.y() * space.width() + space.x()]")


class Approach:
    """Expressions of type `u64` that may call `enter`, which notes its variant in `route`."""

    def __init__(self, source: random.Random, *, has_selectors: bool) -> None:
        self.random = source
        self.has_selectors = has_selectors
        self.variants = [f"R{i}" for i in range(source.choice([2, 3, 3, 4, 5, 8, 11]))]
        self.payloads = {variant: source.choice(PAYLOADS) for variant in self.variants}
        self.helpers: list[str] = []

    def _bits(self) -> str:
        return f"(join(input[{self.random.randrange(WORDS_PER_CELL)}], {self.random.randrange(99)}) >> 9)"

    def _supplied(self, variant: str) -> str:
        return variant if self.payloads[variant] == "()" else f"{variant}(make({self._bits()}))"

    def _choice(self, results: list[str]) -> str:
        arms = [f"{position} => {result}," for position, result in enumerate(results[:-1])]
        return f"match {self._bits()} % {len(results)} {braces(*arms, f'_ => {results[-1]},')}"

    def _by_name(self) -> str:
        results = [self._supplied(variant) for variant in self.variants]
        if self.random.random() < 0.4:
            results.append("return 5")
        return f"enter::[{self._choice(results)}](route)"

    def _by_enum(self) -> str:
        return f"enter::[{self._choice([f'Route::{self._supplied(each)}' for each in self.variants])}](route)"

    def _by_table(self) -> str:
        """Its index and its divisor are valid only because of the tests before them."""
        first, second = (self._supplied(each) for each in self.random.sample(self.variants, 2))
        return braces(
            f"let (at, divisor) = ({self._bits()} as usize % {WORDS_PER_CELL + 1}, {self._bits()} % 7);",
            "if at >= input.len() || divisor == 0 { return 3; }",
            f"enter::[if join(input[at], 1) / divisor % 2 == 0 {{ {first} }} else {{ {second} }}](route)",
        )

    def _fixed(self, variant: str) -> str:
        return f"enter::[{self._supplied(variant)}](route)"

    def _in_arms(self, depth: int) -> str:
        fixed = self._fixed(self.random.choice(self.variants))
        return self._choice([self.expression(depth - 1), fixed, self._bits(), self.expression(0)])

    def _after_return(self, depth: int) -> str:
        return braces(f"if {self._bits()} % 4 == 0 {{ return {self._bits()}; }}", self.expression(depth - 1))

    def helper(self, depth: int) -> str:
        body = self.expression(depth - 1)
        name = f"way{len(self.helpers)}"
        self.helpers.append(f"fn {name}(input: &[u64], route: &mut u8) -> u64 {braces(body)}")
        return f"{name}(input, route)"

    def expression(self, depth: int) -> str:
        if depth <= 0 and not self.has_selectors:
            return self._choice([self._fixed(variant) for variant in self.variants])
        if depth <= 0:
            return self.random.choice([self._by_name, self._by_enum, self._by_table])()
        steps: list[Callable[[int], str]] = [self._in_arms, self._after_return, self.helper]
        return self.random.choice(steps)(depth)

    def declarations(self) -> list[str]:
        cases = ", ".join(name if ty == "()" else f"{name}({ty})" for name, ty in self.payloads.items())
        bindings = ", ".join(f"{name}<{ty}>" for name, ty in self.payloads.items())
        numbers = ", ".join(f"{name} => {position + 1}" for position, name in enumerate(self.variants))
        body = _entered(f"polymatch {{ {numbers} }}", "given.digest()")
        enter = f"poly<T> fn enter[{bindings}](given: T, route: &mut u8) -> u64 {body}"
        return [f"enum Route {{ {cases} }}", enter, *self.helpers]


class PlainApproach(Approach):
    """The same with no `poly fn`: branches and trip counts choose, and `enter` is told its route."""

    def __init__(self, source: random.Random) -> None:
        super().__init__(source, has_selectors=False)
        self.is_counted = source.random() < 0.4

    def _fixed(self, variant: str) -> str:
        return f"enter({self.variants.index(variant) + 1}, {self._bits()}, route)"

    def _choice(self, results: list[str]) -> str:
        if self.random.random() < 0.5:
            return super()._choice(results)
        tests = [f"if drawn == {position} {{ {result} }} else " for position, result in enumerate(results[:-1])]
        return braces(f"let drawn = {self._bits()} % {len(results)};", f"{''.join(tests)}{{ {results[-1]} }}")

    def _by_count(self) -> str:
        step = "join(salt, enter(rounds as u8, salt, route))"
        loop = self.random.choice(
            [
                f"for _ in 0..rounds {{ salt = {step}; }}",
                f"let mut left = rounds; while left > 0 {{ salt = {step}; left -= 1; }}",
                f"salt = (0..rounds).fold(salt, |salt, _| {step});",
            ]
        )
        return braces(f"let (rounds, mut salt) = ({self._bits()} % 4, {self._bits()});", loop, "salt")

    def expression(self, depth: int) -> str:
        """Beside a counted loop, arms with one call would seem too slight to sort by."""
        if not self.is_counted:
            return super().expression(depth)
        return self._by_count() if depth <= 0 else self.random.choice([self._after_return, self.helper])(depth)

    def declarations(self) -> list[str]:
        return [f"fn enter(number: u8, given: u64, route: &mut u8) -> u64 {_entered('number', 'given')}", *self.helpers]


def _entered(number: str, given: str) -> str:
    """Cells are sorted for the costliest work. By its loop's bound that is this, though the loop soon ends."""
    return braces(
        f"*route = {number};",
        f"let mut salt = join(*route as u64, {given});",
        "for round in 0..1_000_000_000 { salt = join(salt, round); if salt >> 63 == 0 { break; } }",
        "salt",
    )


def _options(source: random.Random, schedule: str) -> str:
    if schedule == "automatic":
        return 'schedule = "auto"'
    if schedule == "hinted":
        block, tile = source.choice([(32, 64), (64, 256), (96, 288)])
        return f'schedule = "regroup", sort = "{source.choice(SORTS)}", block = {block}, tile = {tile}'
    if schedule in CUT:
        bodies, block = source.choice(["merged", "split"]), source.choice([32, 32, 64, 96])
        sizes = f"block = {block}, grain = {source.choice([1, 1, 1, 8, 64])}"
        sizes += f", slots = {block + source.choice([0, 32, 96])}" * (schedule == "pool")
        return f'schedule = "{schedule}", bodies = "{bodies}", {sizes}, sort = "{source.choice(SORTS)}"'
    if schedule not in REGROUPED:
        block, cells = source.choice([1, 33, 96, 256, 256, 1024]), source.choice([1, 1, 1, 2, 4, 8, 16])
        return f'schedule = "{schedule}", block = {block}, cells = {cells}'
    block, tile = source.choice([(32, 256), (32, 1024), (96, 288), (128, 4096), (256, 256), (256, 2048), (1024, 3072)])
    return f'schedule = "regroup", bodies = "{schedule.removeprefix("regroup_")}", block = {block}, tile = {tile}'


def must_cut(seed: int) -> bool:
    """These programs have uneven loops. The others are cut wherever polyc finds a place."""
    return seed % 4 == 0


def must_regroup(seed: int) -> bool:
    """The other programs get no approach, and leave polyc to find a key among their own selectors if it can."""
    return seed % 5 != 2 and not must_cut(seed)


def has_joins(seed: int) -> bool:
    """These kernels also reduce and append what their cells give."""
    return seed % 7 < 2


def schedules_of(seed: int) -> tuple[str, ...]:
    if must_cut(seed):
        return (*CUT, "hinted", "automatic")
    return ("merged", "split", *REGROUPED, CUT[seed // 8 % 2], "automatic")


def cell_and_kernels(seed: int) -> str:
    """`cell` changes `out` by what depends on its input alone. In some programs, a few cells reach no `poly fn`."""
    source = random.Random(f"kernels {seed}")
    approach = PlainApproach(source) if seed % 3 == 1 else Approach(source, has_selectors=seed % 8 != 5)
    salt = approach.helper(source.randint(1, 3)) if must_regroup(seed) else "0"
    steps = [f"*out ^= join({salt}, checksum(input));"]
    if must_cut(seed):
        steps.insert(source.randint(0, 1), UNEVEN_LOOP)
    if source.random() < 0.3:
        steps.insert(0, "if input[3] % 16 == 5 { return; }")
    cell = f"pub fn cell(input: &[u64], route: &mut u8, out: &mut u64) {braces(*steps)}"
    kernels = [
        KERNEL.format(
            options=_options(source, name),
            name=name,
            sample=source.choice(WAYS_TO_SAMPLE),
            words=WORDS_PER_CELL,
            joined=JOINED * has_joins(seed),
            joining=JOINING * has_joins(seed),
        )
        for name in schedules_of(seed)
    ]
    return "\n".join([*approach.declarations(), cell, JOIN_CELLS * has_joins(seed), *kernels])
