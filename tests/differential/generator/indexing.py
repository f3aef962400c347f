"""Programs for the range analysis: loops and guards that are right, or wrong by one, or wrong only when a sum wraps.

A fault hides all that follows it, so a program is many short probes, and each cell runs one of them.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from differential.generator.writer import braces

PROBES = 6
PARAMETERS = "a: &[u32], b: &[u32], out: &mut [u32], n: usize, m: usize, d: i32, log: &mut u64"
HELPERS = """
fn edge(bits: u64) -> usize {
const EDGES: [usize; 8] = [usize::MAX, usize::MAX - 2, 1 << 63, 1 << 32, 0xffff_ffff, 1 << 31, 0x1_0000_0002, 255];
if bits % 8 == 0 { EDGES[(bits >> 3) as usize % 8] } else { (bits >> 3) as usize % 7 }
}
static STEPS: [usize; 4] = [0, 3, 1, 2];
struct Cursor { at: usize, end: usize }
impl Cursor {
fn step(&mut self) { self.at = self.at.wrapping_add(1); }
}
fn load(items: &[u32], at: usize) -> u32 { items[at] }
fn inside(at: usize, len: usize) -> bool { at < len }
fn bump(at: &mut usize) { *at = at.wrapping_add(1); }
fn before(at: usize) -> Option<usize> { if at > 0 { Some(at - 1) } else { None } }
fn halve(at: usize) -> usize { at / 2 }
fn fitted(at: usize, len: usize) -> Result<usize, usize> { if at < len { Ok(at) } else { Err(at - len) } }
#[derive(Clone, Copy)]
struct Mark(u16);
#[derive(Clone, Copy, PartialEq)]
pub enum Tile { Empty, Grass, Wall }
fn tile(bits: u64) -> Tile { match bits % 3 { 0 => Tile::Empty, 1 => Tile::Grass, _ => Tile::Wall } }
fn leap(at: &mut usize, by: usize) -> bool { *at = at.wrapping_add(by); by % 2 == 0 }
/// Only the tags of a type that the host can store are checked.
#[kernel]
pub fn takes_tiles(_tiles: &[Tile]) {}
"""


@dataclass(frozen=True)
class Place:
    """What a statement may use. The latest names are the likeliest."""

    sizes: tuple[str, ...] = ("n", "m")
    mutable: tuple[str, ...] = ()
    slices: tuple[str, ...] = ("a", "b", "out")
    labels: tuple[str, ...] = ()
    """Of the loops around it."""
    depth: int = 3

    def having(self, size: str) -> "Place":
        return replace(self, sizes=(*self.sizes, size))

    def inside(self) -> "Place":
        return replace(self, depth=self.depth - 1)

    def in_loop(self, name: str) -> "Place":
        """The loop's variable gives it its label."""
        return replace(self.having(name), labels=(*self.labels, f"'{name}"))


class ProbeWriter:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0
        self.is_poly = False

    def one_of(self, *choices: str) -> str:
        return self.random.choice(choices)

    def recent(self, names: tuple[str, ...]) -> str:
        return names[max(self.random.randrange(len(names)) for _ in range(2))]

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def small(self) -> str:
        if self.is_poly and self.random.random() < 0.3:
            return "K"
        return self.one_of("1", "1", "2", "3", "4") + "usize"

    def atom(self, at: Place) -> str:
        return self.one_of(*[self.recent(at.sizes)] * 4, f"{self.recent(at.slices)}.len()", self.small())

    def size(self, at: Place) -> str:
        x, y, k = self.recent(at.sizes), self.atom(at), self.small()
        if self.random.random() < 0.15:
            x = self.size(at)
        common = [x, x, f"({x} + {k})", f"({x} - {k})", f"({x} + {y})", f"({y} - {x})", f"({x} * {k} + {y})"]
        rare = [
            f"({x} * {y} + {self.atom(at)})",
            f"({x} / {k})",
            f"({x} % {y})",
            f"({x} / {y})",
            f"({x} >> 1)",
            f"({x} << {self.one_of('1', '31', '32', '63', '(m % 40)')})",
            f"({x} & {y})",
            f"({x} {self.one_of('|', '^')} {y})",
            f"{x}.{self.one_of('min', 'max', 'saturating_sub', 'saturating_add', 'wrapping_sub', 'abs_diff')}({y})",
            f"{x}.wrapping_add(usize::MAX)",
            f"({x} as {self.one_of('u8', 'i8', 'u32', 'i32')} as usize)",
            f"(({x} as i32).wrapping_{self.one_of('add', 'mul', 'sub')}(d) as usize)",
            f"(({x} as i32 {self.one_of('/', '%', '>>')} {self.one_of('2', '3', 'd')}) as usize)",
            f"(if {x} < {y} {{ {self.atom(at)} }} else {{ {self.atom(at)} }})",
            f"{x}.checked_sub({y}).unwrap_or({k})",
            f"before({x}).unwrap_or({y})",
            f"halve({x})",
            f"(match fitted({x}, {y}) {{ Ok(at) => at, Err(over) => {self.one_of('over', k)} }})",
            f"[{x}, {y}, {k}][{self.atom(at)} % 3]",
            f"STEPS[{x} % 4]",
        ]
        return self.one_of(*(common if self.random.random() < 0.55 else rare))

    def near(self, size: str) -> str:
        return self.one_of(size, size, size, size, size, f"({size} + 1)", f"({size} - 1)")

    def bound(self, at: Place, items: str) -> str:
        length = f"{items}.len()"
        return self.one_of(length, length, self.near(length), f"{length}.min({self.atom(at)})", self.size(at))

    def fits(self, at: Place, index: str, items: str) -> str:
        index, bound = self.near(index), self.bound(at, items)
        test = self.one_of(
            *[f"{index} < {bound}"] * 3,
            f"{index} <= {bound}",
            f"!({bound} <= {index})",
            f"{index} != {bound}",
            f"inside({index}, {bound})",
            f"{index} as i32 >= 0 && ({index} as i32) < {bound} as i32",
        )
        other = f"{self.atom(at)} {self.one_of('<', '>', '==', '!=', '>=')} {self.atom(at)}"
        return self.one_of(test, test, test, f"{other} && {test}", f"({test} || {other})", f"({test}) & ({other})")

    def access(self, index: str, items: str) -> str:
        if items == "out" and self.random.random() < 0.5:
            return f"out[{index}] ^= *log as u32;"
        value = self.one_of(
            *[f"{items}[{index}]"] * 4, f"load({items}, {index})", f"(|at: usize| {items}[at])({index})"
        )
        return f"let value = {value}; note(value, log);"

    def plain_access(self, at: Place) -> str:
        return self.access(self.size(at), self.recent(at.slices))

    def guarded_access(self, at: Place) -> str:
        index, items, binding = self.size(at), self.recent(at.slices), ""
        if self.random.random() < 0.4:
            name = self.name()
            index, binding = name, f"let {name}: usize = {index};"
        between = self.change(at) if self.random.random() < 0.2 else ""
        return f"{binding} if {self.fits(at, index, items)} {braces(between, self.access(index, items))}"

    def observe(self, at: Place) -> str:
        size = self.size(at)
        value = self.one_of(f"{size} as u64", f"{size} as u64", f"{size} as f32", f"{size} < {self.size(at)}")
        return f"note({value}, log);"

    def change(self, at: Place) -> str:
        if not at.mutable:
            return self.observe(at)
        name = self.recent(at.mutable)
        if name == "cursor.at" and self.random.random() < 0.4:
            return "cursor.step();"
        steps = [f"{name} += {self.small()};", f"{name} -= 1;", f"{name} = {self.size(at)};", f"{name} /= 2;"]
        unnamed = [f"bump(&mut {name});", f"(|| {name} += 1)();", f"core::mem::swap(&mut {name}, &mut {{ m }});"]
        step = self.one_of(*steps, f"{name} += 1;", self.one_of(*unnamed))
        return self.one_of(step, f"if *log & 4 == 0 {{ {step} }}")

    def leave(self, at: Place) -> str:
        word = f"{self.one_of('break', 'continue')} {self.recent(at.labels)}" if at.labels else "return"
        return f"if !({self.fits(at, self.recent(at.sizes), self.recent(at.slices))}) {{ {word}; }}"

    def rounds(self, at: Place, first: str = "", last: str = "") -> str:
        limit = "turns += 1; if turns > 30 { return; }"
        return braces(limit, first, self.block(at.inside()), last)

    def counted_loop(self, at: Place) -> str:
        name, items = self.name(), self.recent(at.slices)
        start = self.one_of("0", "0", "1", self.size(at))
        span = f"{start}{self.one_of('..', '..', '..', '..=')}{self.bound(at, items)}"
        source = self.one_of(span, span, span, f"({span}).rev()", f"({span}).step_by({self.small()})")
        first = self.access(self.near(name), items) if self.random.random() < 0.5 else ""
        if self.random.random() < 0.15:
            first = f"let {name} = ({self.atom(at)} as i32).wrapping_add({name}) as usize;"
            source = self.one_of("-1..=1", "d..3", "0..d")
        return f"'{name}: for {name} in {source} {self.rounds(at.in_loop(name), first)}"

    def while_loop(self, at: Place) -> str:
        name, items = self.name(), self.recent(at.slices)
        inner = replace(at.in_loop(name), mutable=(*at.mutable, name))
        if self.random.random() < 0.6:
            start, test = self.one_of("0", self.size(at)), self.fits(at, name, items)
            body = self.rounds(inner, self.access(self.near(name), items), f"{name} += {self.atom(at)};")
        else:
            start, test = self.bound(at, items), f"{name} {self.one_of('>', '!=', '>=')} {self.one_of('0', '1', 'm')}"
            body = self.rounds(inner, f"{name} -= {self.small()}; {self.access(self.near(name), items)}")
        return f"let mut {name}: usize = {start}; '{name}: while {test} {body}"

    def iterator_loop(self, at: Place) -> str:
        index, item = self.name(), self.name()
        items = self.recent(tuple(each for each in at.slices if each != "out"))
        kind = self.one_of("iter", "iter", "windows", "chunks", "chunks_exact")
        source = f"{items}.{kind}({'' if kind == 'iter' else self.one_of(self.small(), self.atom(at))})"
        for _ in range(self.random.randint(0, 2)):
            # Rust's `nth` of a `step_by` all but hangs if both numbers are huge.
            limit = " % 300" if "step_by" in source else ""
            source += self.one_of(".rev()", *(f".{how}({self.atom(at)}{limit})" for how in ("skip", "take", "step_by")))
        inner, first = at.in_loop(index), f"note(*{item}, log);"
        if kind != "iter":
            inner, first = replace(inner, slices=(*at.slices, item)), self.access(self.one_of("0", "1", "2"), item)
        head = f"({index}, {item}) in {source}.enumerate()"
        if self.random.random() < 0.3:
            head = f"({item}, {index}) in {source}.zip({self.atom(at)}..{self.size(at)})"
        return f"'{index}: for {head} {self.rounds(inner, first)}"

    def local_array(self, at: Place) -> str:
        """Its length may differ by variant, and what it holds is then used as an index."""
        array, counter, length = self.name(), self.name(), self.one_of("K", "K", "3") if self.is_poly else "3"
        index = self.one_of(f"{self.size(at)} % {length}", f"{length} - 1", f"{length} / 2", self.size(at))
        return braces(
            f"let mut {array} = [{self.small()}; {length}];",
            f"for {counter} in 0..{length} {{ {array}[{counter}] = {self.size(at.having(counter))}; }}",
            self.guarded_access(at.having(f"{array}[{index}]")),
        )

    def inlined_write(self, at: Place) -> str:
        """The library writes through a reference and then reads through it, and the two may be simplified apart."""
        return braces(
            f"let (mut marks, mut at) = ([None; 4], {self.size(at)} % 3); bump(&mut at);",
            "if marks[at].is_none() { note(marks[at].insert(Mark(*log as u16)).0, log); }",
        )

    def tag_test(self, at: Place) -> str:
        """The rest of the condition may move the index of the tag that it has compared."""
        test = f"tiles[at] {self.one_of('==', '!=')} {self.one_of('Tile::Empty', 'Tile::Wall')}"
        rest = self.one_of(f"leap(&mut at, {self.atom(at)})", "tiles[at] != Tile::Grass", "*log & 2 == 0")
        return braces(
            "let tiles = [tile(*log), tile(*log >> 8), tile(*log >> 16)];",
            f"for mut at in 0..3 {{ if {test} {self.one_of('&&', '||')} {rest} {{ note(at as u64, log); }} }}",
        )

    def part(self, at: Place) -> str:
        name, items = self.name(), self.recent(tuple(each for each in at.slices if each != "out"))
        start, end = self.size(at), self.bound(at, items)
        span = self.one_of(f"{start}..{end}", f"..{end}", f"{start}..", f"{start}..{start} + {self.small()}")
        inner = self.block(replace(at.inside(), slices=(*at.slices, name)))
        return f"if {self.fits(at, start, items)} {braces(f'let {name} = &{items}[{span}];', inner)}"

    def branch(self, at: Place) -> str:
        first, second = (braces(self.block(at.inside())) for _ in range(2))
        if self.is_poly and self.random.random() < 0.5:
            return f"polymatch {{ One => {first} _ => {second} }}"
        if self.random.random() < 0.3:
            return f"match {self.size(at)} {{ 0 | 2 => {first} 1 => {{}} _ => {second} }}"
        return f"if {self.fits(at, self.recent(at.sizes), self.recent(at.slices))} {first} else {second}"

    def block(self, at: Place) -> str:
        rules: list[tuple[float, Callable[[Place], str]]] = [(1, self.plain_access), (4, self.guarded_access)]
        rules += [(2, self.observe), (2.5, self.change), (1, self.leave)]
        rules += [(0.8, self.local_array), (0.3, self.inlined_write), (0.3, self.tag_test)]
        if at.depth > 0:
            nested = [self.counted_loop, self.counted_loop, self.while_loop, self.iterator_loop, self.part, self.branch]
            rules += [(at.depth**2 / 3, rule) for rule in nested]
        lines = []
        for _ in range(self.random.randint(1, 2)):
            if self.random.random() < 0.25:
                name = self.name()
                lines.append(f"let mut {name}: usize = {self.size(at)};")
                at = replace(at.having(name), mutable=(*at.mutable, name))
            lines.append(self.random.choices(rules, [weight for weight, _ in rules])[0][1](at))
        lines += [self.guarded_access(at.having(name)) for name in at.mutable[-1:] if self.random.random() < 0.5]
        return "\n".join(lines)

    def probe(self, name: str) -> tuple[str, str]:
        """Its definition, and how a call starts."""
        self.is_poly = self.random.random() < 0.3
        at, lines = Place(), ["let mut turns = 0u32;"]
        if self.random.random() < 0.25:
            lines.append("let mut cursor = Cursor { at: n, end: m };")
            at = Place(("n", "cursor.end", "cursor.at"), ("cursor.at",))
        body = braces(*lines, self.block(at))
        if not self.is_poly:
            return f"fn {name}({PARAMETERS}) {body}", name
        head = f"poly<const K: usize> fn {name}[One<1>, Two<2>, Five<5>]({PARAMETERS})"
        return f"{head} {body}", f"{name}::[match input[1] % 3 {{ 0 => One, 1 => Two, _ => Five }}]"


def indexing_items(seed: int) -> list[str]:
    writer = ProbeWriter(seed)
    probes = [writer.probe(f"probe{number}") for number in range(PROBES)]
    arguments = "&a[..length(1)], &b[..length(2)], &mut out[..length(3)], n, m, d, &mut trace"
    checksum = braces(
        "let mut trace = join(input[0], input[1]);",
        "let bits = |salt: u64| join(join(input[2], salt), input[3] ^ input[0]) >> 8;",
        "let length = |salt: u64| (bits(salt) % 8) as usize;",
        "let (a, b, mut out) = ([1, 2, 3, 4, 5, 6, 7, 8], [11, 12, 13, 14, 15, 16, 17, 18], [0; 8]);",
        "let (n, m, d) = (edge(bits(4)), edge(bits(5)), (edge(bits(6)) as i32).wrapping_sub(2));",
        f"match bits(7) % {PROBES} "
        + braces(*(f"{number} => {call}({arguments})," for number, (_, call) in enumerate(probes)), "_ => {}"),
        "join(trace, out.digest())",
    )
    return [HELPERS, *(text for text, _ in probes), f"pub fn checksum(input: &[u64]) -> u64 {checksum}"]
