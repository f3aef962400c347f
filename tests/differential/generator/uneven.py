"""Loops whose rounds differ from cell to cell, and references that live across them: where a kernel is cut."""

from differential.generator import places
from differential.generator.control import in_loop, jump
from differential.generator.patterns import as_statement
from differential.generator.scope import Scope, Variable
from differential.generator.types import BOOL, FLOATS, INTEGERS, U64, UNIT, USIZE, Type
from differential.generator.writer import StatementRule, Writer, braces

HELPERS = """
struct Held<'a, V> { to: &'a mut V, uses: u8 }
impl<'a, V: Value> Held<'a, V> {
fn point(&mut self, to: &'a mut V) { self.to = to; }
fn stir(&mut self, bits: u64) { self.uses ^= 1; self.to.stir(bits ^ self.uses as u64); }
}
enum Either<'a, V> { One(&'a mut V), Two(u8, &'a mut V) }
fn rounds_of(count: u64, mut round: impl FnMut(u64)) { for i in 0..count { round(i); } }
static MARKS: [u16; 12] = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8];
"""


def _bits(w: Writer) -> str:
    """They differ from cell to cell."""
    return f"(join(*log, {w.between(0, 99)}) >> 9)"


def _count(w: Writer) -> str:
    return f"({_bits(w)} % {w.choose([3, 7, 12, 12, 20])})"


def _range(w: Writer) -> tuple[str, Type]:
    ty = w.choose([*INTEGERS, USIZE, USIZE])
    count, dots = f"{_count(w)} as {ty}", w.choose(["..", "..", "..="])
    low = f"0 - {count}" if str(ty).startswith("i") else count
    ranges = [
        f"0{dots}{count}",
        f"<{ty}>::MAX - {count}{dots}<{ty}>::MAX",
        f"<{ty}>::MIN{dots}<{ty}>::MIN + {count}",
        f"{low}{dots}{count}",
        f"(0{dots}{count}).{w.choose(['rev()', 'step_by(2)', 'filter(|i| i % 3 != 1)'])}",
    ]
    return w.choose(ranges), ty


def loop(w: Writer, scope: Scope, *steps: str) -> str:
    """Each round takes the `steps`, unless it is left before."""
    label, counter = w.name("'l"), Variable(w.name(), U64)
    name = counter.name

    def body(inner: Scope, *first: str) -> str:
        lines = [*steps, f"note({name}, log);", jump(w, inner) or "" if w.chance(0.4) else ""]
        w.random.shuffle(lines)
        return w.block(inner, first="\n".join(filter(None, [*first, *lines])), length=w.between(1, 2))

    inner = in_loop(scope.declare(counter), label)
    match w.between(0, 6):
        case 0:
            rounds = f"{label}: while {name} > 0 {body(inner, f'{name} -= 1;')}"
            return braces(f"let mut {name} = {_count(w)};", rounds)
        case 1:
            draw = [f"{name} = join({name}, 1);", f"if ({name} >> 9) % {w.between(2, 6)} == 0 {{ break; }}"]
            return braces(f"let mut {name} = {_bits(w)};", f"{label}: loop {body(inner, *draw)}")
        case 2:
            call = w.choose([f"rounds_of({_count(w)}, ", f"(0..{_count(w)}).for_each("])
            return f"{call}|{name}| {body(scope.declare(counter).in_closure(UNIT))});"
        case 3:
            inner = in_loop(scope.declare(Variable(name, USIZE)), label)
            end = f"{_bits(w)} as usize % {14 if w.risks_fault() else 13}"
            return f"{label}: for {name} in 0..{end} {body(inner, f'note(MARKS[{name}], log);')}"
    source, ty = _range(w)
    return f"{label}: for {name} in {source} {body(in_loop(scope.declare(Variable(name, ty)), label))}"


def plain_loop(w: Writer, scope: Scope, _: Type) -> str | None:
    return f"({braces(loop(w, scope))})" if scope.has_log else None


def _holders(w: Writer, h: str, a: str, b: str) -> list[tuple[str, str, str]]:
    """Ways for `h` to hold the references `a` and `b`: its value, how each round uses it, and a change in between."""
    stir, test = f"stir({_bits(w)});", f"{_bits(w)} % 2 == 0"
    swap = f"core::mem::swap(&mut {h}.0, &mut {h}.1);"
    either = f"match &mut {h} {{ Either::One(to) | Either::Two(_, to) => {{ to.{stir} }} }}"
    each = f"if let Some(to) = {h}.next() {{ to.{stir} }}"
    return [
        (a, f"{h}.{stir}", ""),
        (a, f"*{h} = make({_bits(w)});", f"if {test} {{ {h} = {b}; }}"),
        (f"if {test} {{ {a} }} else {{ {b} }}", f"*{h} = make({_bits(w)});", ""),
        (f"pick_mut({test}, {a}, {b})", f"{h}.{stir}", ""),
        (f"Held {{ to: {a}, uses: 0 }}", f"{h}.{stir}", ""),
        (f"Held {{ to: {a}, uses: 0 }}", f"{h}.{stir}", f"if {test} {{ {h}.point({b}); }}"),
        (f"({a}, {b})", f"{h}.0.{stir} if {test} {{ {swap} }}", ""),
        (f"({a}, {b})", f"{h}.1.{stir}", swap),
        (f"[{a}, {b}]", f"{h}[0].{stir}", f"{h}.swap(0, {_bits(w)} as usize % 2);"),
        (f"Some({a})", f"if let Some(to) = &mut {h} {{ to.{stir} }}", f"if {test} {{ {h}.replace({b}); }}"),
        (f"if {test} {{ Either::One({a}) }} else {{ Either::Two(1, {b}) }}", either, ""),
        (f"&mut {a}", f"{h}.{stir}", f"if {test} {{ *{h} = {b}; }}"),
        (f"{{ let to = {a}; move |bits| to.stir(bits) }}", f"{h}({_bits(w)});", ""),
        (f"[{a}, {b}].into_iter()", each, ""),
    ]


def held_reference(w: Writer, scope: Scope, _: Type) -> str | None:
    place = places.sized(w, scope, mutable=True)
    if not place or not scope.has_log:
        return None
    holder, other, inner = w.name("h"), w.name(), scope.hide(place.root)
    value, use, change = w.choose(_holders(w, holder, f"&mut {place.text}", f"&mut {other}"))
    start = f"let mut {holder} = {value};"
    if w.chance(0.3):  # Then only its targets live across a cut.
        held = braces(loop(w, inner, braces(start, change, use)))
    else:
        held = braces(start, *w.random.sample([change, loop(w, inner, *[use] * w.chance(0.8))], 2), use)
    return f"({braces(f'let mut {other}: {place.type} = make({_bits(w)});', held, f'note({other}, log);')})"


def local_array(w: Writer, scope: Scope, _: Type) -> str | None:
    """It may be too large to be copied from phase to phase."""
    if not scope.has_log:
        return None
    name, length = w.name(), w.choose([3, 9, 20])
    lines = [f"let mut {name} = [{_bits(w)} as {w.choose(['u8', 'u32', 'u64'])}; {length}];"]
    part = w.choose([name, w.name("r")])
    lines += [f"let {part} = &mut {name}[{_bits(w)} as usize % 3..];"] * (part != name)
    lines.append(loop(w, scope, f"{part}[{_bits(w)} as usize % {part}.len()] ^= 5;"))
    return f"({braces(*lines, f'note({name}, log);')})"


def hint(w: Writer, scope: Scope) -> str | None:
    keys = [places.find(w, scope, lambda each: scope.is_among(each, (*INTEGERS, *FLOATS, BOOL))) for _ in range(2)]
    parts = [key.text for key in keys if key][: w.between(1, 2)]
    return f"poly::hint::regroup_by(({', '.join(parts)}));" if parts else None


STATEMENTS: list[tuple[float, StatementRule]] = [
    (14, as_statement(plain_loop)),
    (14, as_statement(held_reference)),
    (3, as_statement(local_array)),
    (4, hint),
]
