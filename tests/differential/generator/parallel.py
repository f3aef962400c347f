"""Generates a program whose kernels mix parallel loops with all else that a cell does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from differential.generator.parallel_loops import (
    ELEMENTS,
    RELAXED,
    SCALARS,
    SHARED_COUNTERS,
    Items,
    LoopWriter,
    Row,
    Scope,
    made,
)
from differential.generator.program import Program, program_of, source_of
from differential.generator.writer import Dice, braces

ITEMS_FOR_A_LANE = (1, 2, 4, 8, 16, 32, 64)
LENGTHS = (0, 1, 2, 3, 5, 8, 16, 31, 32, 33, 64, 65, 100, 128, 129, 256, 257, 700, 1024, 1027, 2500, 4096, 4099, 9001)
CONTEXT = "all: &[u32], counts: &[AtomicU32], own: usize, n: usize, trap: u64"
CONTEXT_NAMES = "all, counts, own, n, trap"
ALL = Row("all", "u32")
Step = tuple[str, Scope]


@dataclass(frozen=True)
class Launch:
    cells: int
    x_length: int
    y_length: int
    all_length: int
    n: int
    trap: int
    is_ragged: int
    """Then a quarter of the rows have those lengths, and the rest are shorter."""
    is_joined: int


def _is_joined(seed: int) -> bool:
    """Whether the cells' values of `out` are reduced over the launch."""
    return seed % 7 in (3, 6)


def launches_of(seed: int) -> list[Launch]:
    """Half have one length for everything, so that the host's guess of it is right."""
    dice, launches = Dice(~seed), []
    for position in range(6):
        longest = dice.choose(LENGTHS[4 * position : 4 * position + 4])
        x, y, whole, n = (longest if position % 2 == seed % 2 else dice.between(0, longest) for _ in range(4))
        is_ragged = dice.chance(0.3)
        cells = min(dice.choose([1, 2, 3, 9, 37, 70]) + 4 * is_ragged, 3000 // (longest + 8) + 1 + 4 * is_ragged)
        launches.append(Launch(cells, x, y, whole, n, int(dice.chance(0.75)), int(is_ragged), int(_is_joined(seed))))
    return launches


def elements_of(seed: int) -> list[str]:
    """Of the row that is read, and of the one that is written."""
    return Dice(seed).random.choices(SCALARS, k=2)


def kernels_of(seed: int) -> dict[str, str]:
    """The options of each."""
    dice = Dice(seed)
    alone = dice.choose(["merged", "split", "regroup", "refill"])
    spread = {
        f"items_{items}": f"items = {items}, block = {dice.choose([64, 64, 128, 256])}"
        for items in dice.random.sample(ITEMS_FOR_A_LANE, 2)
    }
    return {"alone": f'schedule = "{alone}"', "automatic": 'schedule = "auto"', **spread}


class CellWriter(LoopWriter):
    """A rule gives a statement and the scope after it, or None where it doesn't apply."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.helpers: list[str] = []
        self.fuel = self.choose([3, 6, 10, 16])

    def _writable(self, scope: Scope) -> Row | None:
        rows = [each for each in scope.rows if each.is_mutable]
        return self.choose(rows) if rows else None

    def _lent(self, scope: Scope, row: Row) -> str:
        whole = f"&mut {row.name}[..]"
        return f"part_mut({whole}, {self.plain(scope.without(row))})" if self.chance(0.25) else f"({whole})"

    def _let(self, scope: Scope) -> Step:
        name = self.name()
        after = replace(scope.with_values(name), places=(*scope.places, name))
        return f"let mut {name} = {self.value(scope)};", after

    def _assign(self, scope: Scope) -> Step | None:
        if not scope.places:
            return None
        place = self.choose(scope.places)
        return f"{place} = join({place}, {self.choose([self.plain, self.value])(scope)});", scope

    def for_each(self, scope: Scope, row: Row | None = None) -> Step:
        row = row or self._writable(scope)
        if row is None:
            return self._count_in_items(scope)
        rest, name = scope.without(row), self.name("e")
        if self.chance(0.3):
            method = self.choose(["par_chunks_mut", "par_chunks_mut", "par_chunks_exact_mut"])
            items = self.adapted(rest, Items(f"{self._lent(scope, row)}.{method}({self.size()})", name))
            inner = items.scope_in(rest).with_row(Row(name, row.element, is_mutable=True, is_short=True))
            body = braces(f"{name}[0] = {made(row.element, self.plain(inner))};", *self.statements(inner, 2))
            return f"{items.text}.for_each(|{items.pattern}| {body});", scope
        old = (f"{name}.digest()",) * self.chance(0.6)
        items, targets = Items(f"{self._lent(scope, row)}.par_iter_mut()", name, old), {name: row}
        if (second := self._writable(rest)) and self.chance(0.4):
            other, rest = self.name("e"), rest.without(second)
            items = Items(f"{items.text}.zip(&mut {second.name}[..])", f"({name}, {other})", old)
            targets[other] = second
        items = self.adapted(rest, items)
        inner = replace(items.scope_in(rest), exits=("return",))
        lines = [f"*{each} = {made(of.element, self.value(inner))};" for each, of in targets.items()]
        if self.chance(0.3):
            lines.insert(self.between(0, 1), f"if {self.plain(inner)} % 3 == 0 {{ return; }}")
        return f"{items.text}.for_each(|{items.pattern}| {braces(*lines)});", scope

    def _count_in_items(self, scope: Scope) -> Step:
        items = self.items(scope)
        return f"{items.text}.for_each(|{items.pattern}| {{ {self.count(items.scope_in(scope))} }});", scope

    def _scan(self, scope: Scope) -> Step | None:
        row = self._writable(scope)
        if row is None:
            return None
        return f"{self._lent(scope, row)}.par_scan({self.operator(scope.without(row), row.element)});", scope

    def _write_alone(self, scope: Scope) -> Step | None:
        row = self._writable(scope)
        if row is None:
            return None
        at, value = self.name(), self.name()
        stirred = made(row.element, f"join(each.digest(), {at})")
        change = self.choose(
            [
                f"store(&mut {row.name}[..], {at}, {value});",
                f"store(&mut {row.name}[..], {at}, {value});",
                f"if !{row.name}.is_empty() {{ {row.name}[0] = {value}; }}",
                f"{self._lent(scope, row)}.reverse();",
                f"{self._lent(scope, row)}.fill({value});",
                f"for each in {row.name}.iter_mut().take(5) {{ *each = {stirred}; }}",
            ]
        )
        return f"let ({at}, {value}) = ({self.plain(scope)}, {made(row.element, self.plain(scope))});\n{change}", scope

    def _atomic(self, scope: Scope) -> Step:
        """No other cell has its own counter, so outside a parallel loop that has one value."""
        if scope.nesting or self.chance(0.5):
            return self.count(scope), scope
        name, method = self.name(), self.choose(["fetch_add", "fetch_xor", "swap"])
        return f"let {name} = counts[own].{method}({self.plain(scope)} as u32, {RELAXED}) as u64;", scope.with_values(
            name
        )

    def _array(self, scope: Scope) -> Step:
        length = self.choose([1, 3, 4, 8] + [17, 32, 64, 100, 256, 300] * (not scope.nesting))
        name, element = self.name("a"), self.choose(ELEMENTS)
        value = f"[{made(element, self.plain(scope))}; {length}]"
        is_wrapped = self.chance(0.2)
        row = Row(f"{name}.1" if is_wrapped else name, element, is_mutable=True, is_short=length <= 8)
        lines, after = [f"let mut {name} = {f'(1u8, {value})' if is_wrapped else value};"], scope.with_row(row)
        if self.chance(0.8):
            lines.append(self.for_each(after, row)[0])
        if self.chance(0.2):
            copy = self.name("a")
            lines.append(f"let mut {copy} = pick(true, {row.name}, {row.name});")
            after = after.with_row(replace(row, name=copy))
        return "\n".join(lines), after

    def _histogram(self, scope: Scope) -> Step:
        """Items count into atomics that are the cell's own."""
        bins, name, items = self.name("a"), self.name(), self.items(scope)
        size, inner = self.choose([1, 5, 40]), items.scope_in(scope)
        add = f"{bins}[{self.value(inner)} as usize % {size}].fetch_add({self.plain(inner)} as u32, {RELAXED});"
        total = self.choose(["iter().map(|bin| {}).fold(0, mix)", "par_iter().map(|bin| {}).reduce(|| 0, mix)"])
        lines = [
            f"let {bins} = [0; {size}].map(AtomicU32::new);",
            f"{items.text}.for_each(|{items.pattern}| {{ {add} }});",
            f"let {name} = {bins}.{total.format(f'bin.load({RELAXED})')} as u64;",
        ]
        return "\n".join(lines), scope.with_values(name)

    def _change_variables(self, scope: Scope) -> Step:
        """Items are lent the cell's scalars."""
        first, second = self.name(), self.name()
        change = f"|(i, each)| **each = join(**each, {self.plain(scope.with_values('(i as u64)'))})"
        lines = [
            f"let (mut {first}, mut {second}) = ({self.plain(scope)}, {self.plain(scope)});",
            f"[&mut {first}, &mut {second}].par_iter_mut().enumerate().for_each({change});",
        ]
        return "\n".join(lines), scope.with_values(first, second)

    def _borrow(self, scope: Scope) -> Step | None:
        """A slice that may be either of two rows."""
        row, name = self._writable(scope), self.name("s")
        if row is None:
            return None
        rest, lent = scope.without(row), f"&mut *{self._lent(scope, row)}"
        alike = [each for each in rest.rows if each.is_mutable and each.element == row.element]
        if alike:
            rest = rest.without(alike[0])
            lent = f"if {self.plain(rest)} % 2 == 0 {{ &mut {row.name}[..] }} else {{ &mut {alike[0].name}[..] }}"
        inner = rest.with_row(Row(name, row.element, is_mutable=True, is_short=bool(scope.nesting)))
        return braces(f"let {name} = {lent};", *self.statements(inner, 2)), scope

    def _keep_reference(self, scope: Scope) -> Step:
        """A loop's result points into a row, while the cell goes on."""
        row, name = self.choose(scope.rows), self.name("r")
        frozen = replace(row, is_mutable=False)
        inner = scope.without(row).with_row(frozen)
        if scope.nesting or self.chance(0.5):
            found, inner = self.found(scope, row), inner.with_values(f"{name}.digest()")
        else:
            found = f"{row.name}.par_chunks({self.size()}).max_by_key(|chunk| join(chunk[0].digest(), 2))"
            inner = inner.with_row(Row(name, row.element, is_short=True))
        return f"if let Some({name}) = {found} {self._block(inner)}", scope

    def _block(self, scope: Scope) -> str:
        return braces(*self.statements(scope, self.between(1, 2)))

    def _branch(self, scope: Scope) -> Step:
        bits = self.choose([self.plain, self.value])(scope)
        if self.chance(0.3):
            arms = [f"{case} => {self._block(scope)}" for case in ("0", "1 | 2", "_")]
            return f"match {bits} % 4 {braces(*arms)}", scope
        otherwise = f" else {self._block(scope)}" if self.chance(0.5) else ""
        return f"if {bits} % 3 != 0 {self._block(scope)}{otherwise}", scope

    def _exit(self, scope: Scope) -> Step | None:
        if not scope.exits:
            return None
        return f"if {self.choose([self.plain, self.value])(scope)} % 5 == 0 {{ {self.choose(scope.exits)}; }}", scope

    def _loop(self, scope: Scope) -> Step:
        name = self.name("k")
        inner = replace(scope.with_values(name), exits=(*scope.exits, "break", "continue"))
        if self.chance(0.6):
            return f"for {name} in 0..{self.choose(['2u64', f'{self.plain(scope)} % 4'])} {self._block(inner)}", scope
        head = f"while {name} < 3 && {self.value(scope.with_values(name))} % 4 != 0"
        return f"let mut {name} = 0u64;\n{head} {braces(f'{name} += 1;', *self.statements(inner, 2))}", scope

    def _closure(self, scope: Scope) -> Step:
        function, argument, name = self.name("f"), self.name(), self.name()
        body = self.value(scope.read_only().with_values(argument))
        lines = f"let {function} = |{argument}: u64| {body};\nlet {name} = {function}({function}({self.plain(scope)}));"
        return lines, scope.with_values(name)

    def _call(self, scope: Scope) -> Step | None:
        """Of a new function, which may be a `poly fn`. Lanes get a copy of it for each call, so it calls no other."""
        row = self._writable(scope)
        if row is None or scope.nesting or "given" in scope.values:
            return None
        read, function, name = self.choose(scope.without(row).rows), self.name("h"), self.name()
        rows = (ALL, Row("x", read.element), Row("y", row.element, is_mutable=True))
        inner = Scope(("given", "(*total)"), rows, ("(*total)",), ("return given",))
        lines = self.statements(inner, self.between(1, 2))
        head, result, selector = f"fn {function}", self.value(inner), ""
        if self.chance(0.5):
            head = f"poly<E> fn {function}[A<u16>, B<u64>, C<u16>]"
            lines.append(f"polymatch {braces(f'A | C => {self._block(inner)}', f'B => {self._block(inner)}')}")
            shared = "x.par_iter().map(|e| e.digest() as E ^ polymatch { A => 1, _ => 2 })"
            result = f"join({result}, {shared}.reduce(|| 0, |a, b| a.wrapping_mul(3) ^ b) as u64)"
            selector = f"::[match {self.plain(scope)} % 3 {{ 0 => A, 1 => B, _ => C }}]"
        parameters = f"x: &[{read.element}], y: &mut [{row.element}], given: u64, total: &mut u64, {CONTEXT}"
        self.helpers.append(f"{head}({parameters}) -> u64 {braces(*lines, result)}")
        arguments = f"&{read.name}[..], &mut {row.name}[..], {name}, &mut {scope.places[0]}, {CONTEXT_NAMES}"
        calls = [f"{name} = {function}{selector}({arguments});"] * self.between(1, 2)
        return "\n".join([f"let mut {name} = {self.plain(scope)};", *calls]), scope.with_values(name)

    def _statement(self, scope: Scope) -> Step:
        self.fuel -= 1
        rules: list[Callable[[Scope], Step | None]] = [self._let, self._assign, self.for_each] * 3
        rules += [self._write_alone, self._atomic, self._exit] * 2 + [self._scan, self._count_in_items]
        if self.fuel > 0 and scope.nesting < 2:
            rules += [self._array, self._branch, self._loop, self._call] * 2
            rules += [self._array, self._borrow, self._keep_reference, self._closure]
            rules += [self._histogram, self._change_variables]
        while (step := self.choose(rules)(scope)) is None:
            pass
        return step

    def statements(self, scope: Scope, count: int) -> list[str]:
        """They end by leaving a trace of all that they declare."""
        lines, inner = [], scope
        for _ in range(count):
            line, inner = self._statement(inner)
            lines.append(line)
        traces = [
            *inner.values[len(scope.values) :],
            *(f"{each.name}.digest()" for each in inner.rows[len(scope.rows) :]),
        ]
        if scope.nesting:
            return lines + [f"counts[own].fetch_add({each} as u32, {RELAXED});" for each in traces]
        return lines + [f"{scope.places[0]} = join({scope.places[0]}, {each});" for each in traces]


def generate_parallel(seed: int) -> Program:
    w, (read, written) = CellWriter(seed), elements_of(seed)
    x, y = Row("x", read), Row("y", written, is_mutable=True)
    # Lanes meet at each store to `out`, which would hide a meeting that is missing elsewhere.
    places = w.choose([("trace",), ("trace", "(*out)"), ("(*out)", "trace")])
    scope = Scope((*places, "(*salt)"), (ALL, x, x, y), places, ("{ *out ^= trace; return }",))
    lines = w.statements(scope, w.between(1, 2 + w.fuel // 3))
    last = w.choose([f"*out ^= {w.reduction(scope)};", w.count(scope), w.for_each(scope)[0]])
    body = braces("let mut trace = *salt;", *lines, *w.some_of([last, "*out ^= trace;"], 2))
    parameters = f"salt: &u64, #[row] x: &[{read}], #[row] y: &mut [{written}], out: &mut u64"
    cell = f"fn cell({parameters.replace('#[row] ', '')}, {CONTEXT}) {body}"
    call = braces(f"let own = {SHARED_COUNTERS} + space.index();", f"cell(salt, x, y, out, {CONTEXT_NAMES});")
    head = f"space: &Space, {parameters}, {CONTEXT.replace(' own: usize,', '')}"
    head = head.replace("out:", "#[reduce(join)] out:") if _is_joined(seed) else head
    kernels = [f"#[kernel({options})]\npub fn {name}({head}) {call}" for name, options in kernels_of(seed).items()]
    return program_of(seed, ["use crate::sliced::*;", "use poly::par::*;", *w.helpers, cell, *kernels])


def file_of(programs: Sequence[Program]) -> str:
    return source_of(programs, with_kernels=False) + Path(__file__).with_name("parallel.poly").read_text()
