"""Writes expressions with the loops of `poly::par`. Values pass between their parts as `u64`s."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from differential.generator.program import checks_overflow
from differential.generator.writer import Dice, braces

SCALARS = ("u8", "u16", "u32", "u32", "u64", "f32", "f32", "f64")
ELEMENTS = (*SCALARS, "(u16, f32)", "[u32; 3]", "Option<u8>", "bool")
SHARED_COUNTERS = 8
RELAXED = "core::sync::atomic::Ordering::Relaxed"


@dataclass(frozen=True)
class Row:
    """An array or a slice."""

    name: str
    element: str
    is_mutable: bool = False
    is_short: bool = False


@dataclass(frozen=True)
class Scope:
    values: tuple[str, ...]
    rows: tuple[Row, ...]
    places: tuple[str, ...] = ()
    """The values that can be assigned to."""
    exits: tuple[str, ...] = ()
    nesting: int = 0
    """In how many parallel loops this is."""

    def with_values(self, *values: str) -> "Scope":
        return replace(self, values=self.values + values)

    def with_row(self, row: Row) -> "Scope":
        return replace(self, rows=(*self.rows, row))

    def without(self, row: Row) -> "Scope":
        return replace(self, rows=tuple(each for each in self.rows if each != row))

    def read_only(self) -> "Scope":
        return replace(self, rows=tuple(replace(each, is_mutable=False) for each in self.rows), places=(), exits=())

    def in_item(self) -> "Scope":
        return replace(self.read_only(), nesting=self.nesting + 1)


@dataclass(frozen=True)
class Items:
    """A parallel iterator, the pattern of its items, and what that binds."""

    text: str
    pattern: str
    values: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()

    def scope_in(self, outer: Scope) -> Scope:
        inner = outer.in_item()
        return replace(inner, values=inner.values + self.values * 4, rows=inner.rows + self.rows * 3)


def made(element: str, bits: str) -> str:
    """It has no NaN, which would hide what it is joined with."""
    if element in ("f32", "f64"):
        return f"({bits} as i16 as {element} / 48.0)"
    if element == "(u16, f32)":
        return f"{{ let bits = {bits}; (bits as u16, {made('f32', '(bits >> 9)')}) }}"
    return f"({bits} as {element})" if element in SCALARS else f"make::<{element}>({bits})"


class LoopWriter(Dice):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.checks_overflow = checks_overflow(seed)
        self.may_fault = self.chance(0.5)

    def _risked(self, bits: str) -> str:
        return f"risk({bits}, {self.choose([5, 97, 1009])}, trap)" if self.may_fault and self.chance(0.2) else bits

    def plain(self, scope: Scope) -> str:
        """A value that takes no loop."""
        first, second = self.choose(scope.values[-3:]), self.choose(scope.values)
        if self.chance(0.25):
            second = f"some(&{self.choose(scope.rows).name}[..], {second}).map_or(0, |found| found.digest())"
        return self._risked(f"join({first}, {self.choose([second, second, str(self.between(0, 99))])})")

    def value(self, scope: Scope) -> str:
        """In an item, it is at times a further reduction."""
        if not self.chance((1.0, 0.2, 0.1, 0.0)[min(scope.nesting, 3)]):
            return self.plain(scope)
        return f"join({self.plain(scope)}, {self.reduction(scope)})"

    def _slice(self, scope: Scope, row: Row) -> str:
        if scope.nesting and not row.is_short:
            return f"head(&{row.name}[..], {self.choose([1, 3, 8])})"
        return f"part(&{row.name}[..], {self.plain(scope)})" if self.chance(0.25) else row.name

    def size(self) -> int:
        return self.choose([1, 2, 3, 4, 4, 7, 8, 16, 33])

    def _range(self, scope: Scope) -> Items:
        name = self.name("i")
        ends = ["3", "8", f"{self.plain(scope)} as usize % 7"]
        if not scope.nesting:
            ends += ["n", "n", "n", "64", "333", f"{self.choose(scope.rows).name}.len()", "n / 2"]
            ends += [f"{self.plain(scope)} as usize % 700"]
        start, dots = self.choose(["0usize", "0usize", "2usize"]), self.choose(["..", "..", "..="])
        return Items(f"({start}{dots}{self.choose(ends)}).into_par_iter()", name, (f"({name} as u64)",))

    def _source(self, scope: Scope) -> Items:
        row, name, kind = self.choose(scope.rows), self.name("e"), self.random.random()
        if kind < 0.2:
            return self._range(scope)
        if kind < 0.35:
            method = self.choose(["par_chunks", "par_chunks", "par_chunks_exact", "par_windows"])
            chunk = Row(name, row.element, is_short=True)
            first = f"{name}[0].digest()"
            return Items(f"{self._slice(scope, row)}.{method}({self.size()})", name, (first,), (chunk,))
        if kind < 0.39:
            return Items(f"[{', '.join(self.plain(scope) for _ in range(3))}].into_par_iter()", name, (name,))
        adapter = self.choose(["", "", ".copied()", ".cloned()"])
        return Items(f"{self._slice(scope, row)}.par_iter(){adapter}", name, (f"{name}.digest()",))

    def adapted(self, scope: Scope, items: Items) -> Items:
        for _ in range(self.choose([0, 0, 1, 1, 2])):
            kind = self.random.random()
            if kind < 0.55:
                other = self._source(scope)
                text, pattern = f"{items.text}.zip({other.text})", f"({items.pattern}, {other.pattern})"
                items = Items(text, pattern, items.values + other.values, items.rows + other.rows)
            elif kind < 0.9:
                name = self.name("i")
                values = (f"({name} as u64)", *items.values)
                items = Items(f"{items.text}.enumerate()", f"({name}, {items.pattern})", values, items.rows)
            else:
                items = replace(items, text=f"{items.text}.take({self.choose(['5', '70', 'n'])})")
        return items

    def items(self, scope: Scope) -> Items:
        return self.adapted(scope, self._source(scope))

    def count(self, scope: Scope) -> str:
        """A statement whose result doesn't depend on when it runs."""
        counter = self.choose([f"{self.plain(scope)} as usize % {SHARED_COUNTERS}", "own"])
        return f"counts[{counter}].fetch_add({self.plain(scope)} as u32, {RELAXED});"

    def _mapped(self, scope: Scope, convert: Callable[[str], str]) -> str:
        items = self.items(scope)
        inner = items.scope_in(scope)
        result = convert(self.value(inner))
        body = braces(self.count(inner), result) if self.chance(0.12) else result
        return f"{items.text}.map(|{items.pattern}| {body})"

    def operator(self, scope: Scope, element: str) -> str:
        if element in ("f32", "f64"):
            return self.choose(["|a, b| a * 0.5 + b * 0.25", "|a, b| (a * 0.5).max(b + 1.0) + 0.0"])
        if element == "u32" and self.chance(0.5):
            return "mix"
        inner = scope.in_item().with_values("a.digest()", "b.digest()")
        bits = self._risked("join(a.digest(), b.digest())")
        body = made(element, f"join({bits}, {self.value(inner)})" if self.chance(0.3) else bits)
        return f"|a: {element}, b: {element}| {braces(self.count(inner), body) if self.chance(0.12) else body}"

    def _reduce(self, scope: Scope) -> str:
        element = self.choose((*ELEMENTS, "[u64; 9]", "()"))
        mapped, op = self._mapped(scope, lambda bits: made(element, bits)), self.operator(scope, element)
        if self.chance(0.3):
            return f"{mapped}.reduce_with({op}).digest()"
        return f"{mapped}.reduce(|| {made(element, self.plain(scope))}, {op}).digest()"

    def _sum(self, scope: Scope) -> str:
        row = self.choose(scope.rows)
        if row.element in ("f32", "f64") and self.chance(0.7):
            return f"{self._slice(scope, row)}.par_iter().sum::<{row.element}>().digest()"
        if not self.checks_overflow and self.chance(0.2):
            return f"{self._mapped(scope, lambda bits: f'{bits} | 1')}.product::<u64>()"
        element = self.choose(["f32", "f64", "u16", "u32"])
        mapped = self._mapped(scope, lambda bits: made(element, f"({bits} % 199)"))
        return f"{mapped}.sum::<{element}>().digest()"

    def _with_copies(self, scope: Scope) -> str:
        """Its closures own what they capture."""
        table, salt, row = self.name("a"), self.name(), self.choose(scope.rows)
        lets = f"let ({table}, {salt}) = (make::<[u32; 3]>({self.plain(scope)}), {self.plain(scope)} as u32);"
        mapped = f"{self._slice(scope, row)}.par_iter().map(move |e| {table}[e.digest() as usize % 3])"
        return f"({braces(lets, f'{mapped}.reduce(move || {salt}, move |a, b| mix(a, b) ^ {salt}) as u64')})"

    def _question(self, scope: Scope) -> str:
        items, odds = self.items(scope), self.choose([2, 50, 900])
        bits = self.value(items.scope_in(scope))
        ends = [f"any(|{items.pattern}| {bits} % {odds} == 0)", f"all(|{items.pattern}| {bits} % {odds} != 0)"]
        return f"({items.text}.{self.choose([*ends, *ends, 'count()'])} as u64)"

    def _extreme(self, scope: Scope) -> str:
        """Many items tie."""
        mapped = self._mapped(scope, lambda bits: f"{{ let bits = {bits}; (bits as u8 % 9, bits) }}")
        end = self.choose(["min()", "max()", "min_by_key(|a| a.0)", "max_by(|a, b| a.0.cmp(&b.0))"])
        return f"{mapped}.{end}.digest()"

    def found(self, scope: Scope, row: Row) -> str:
        """An `Option` of a reference to an element."""
        end = self.choose(["min_by_key", "max_by_key"])
        return f"{self._slice(scope, row)}.par_iter().{end}(|a| join(a.digest(), 1) % 11)"

    def _by_reference(self, scope: Scope) -> str:
        if self.chance(0.5):
            return f"{self.found(scope, self.choose(scope.rows))}.map_or(0, |found| found.digest())"
        first, second = self.name(), self.name()
        mapped = self._mapped(scope, lambda bits: f"pick({bits} % 3 == 0, &{first}, &{second})")
        picked = f"*{mapped}.reduce(|| &{first}, |a, b| pick(join(*a, *b) % 3 == 0, a, b))"
        return f"({braces(f'let ({first}, {second}) = ({self.plain(scope)}, {self.plain(scope)});', picked)})"

    def reduction(self, scope: Scope) -> str:
        rules = [self._reduce] * 4 + [self._sum, self._sum, self._question, self._extreme, self._by_reference]
        return self.choose([*rules, self._with_copies])(scope)
