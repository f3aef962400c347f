"""Branches, loops and the jumps out of them. Every loop ends within a few turns."""

from differential.generator import places
from differential.generator.arithmetic import small, type_among
from differential.generator.patterns import as_statement
from differential.generator.scope import Exit, Scope, Variable
from differential.generator.types import INTEGERS, U8, UNIT, USIZE, Type
from differential.generator.writer import ExpressionRule, StatementRule, Writer, braces


def if_else(w: Writer, scope: Scope, ty: Type) -> str:
    text = f"if {w.condition(scope)} {w.block(scope, ty)}"
    if w.chance(0.2):
        text += f" else if {w.condition(scope)} {w.block(scope, ty)}"
    return f"({text})" if ty == UNIT and w.chance(0.5) else f"({text} else {w.block(scope, ty)})"


def block(w: Writer, scope: Scope, ty: Type) -> str:
    if w.chance(0.6):
        return f"({w.block(scope, ty)})"
    label = w.name("'b")
    inner = scope.with_exits(Exit(f"break {label}", ty))
    return f"({label}: {w.block(inner, ty, first=jump(w, inner) or '')})"


def partition(w: Writer, variants: tuple[str, ...]) -> list[list[str]]:
    shuffled = w.random.sample(variants, len(variants))
    groups = [[shuffled[0]], [shuffled[1]]]
    for variant in shuffled[2:]:
        if w.chance(0.5):
            w.choose(groups).append(variant)
        else:
            groups.append([variant])
    return groups


def polymatch(w: Writer, scope: Scope, ty: Type) -> str | None:
    if len(scope.variants) < 2:
        return None
    arms = []
    if w.chance(0.25):
        guarded = scope.only(w.some_of(scope.variants))
        arms.append(f"{' | '.join(guarded.variants)} if {w.condition(guarded)} => {w.arm(guarded, ty)},")
    groups = partition(w, scope.variants)
    for group in groups:
        head = "_" if group is groups[-1] and w.chance(0.4) else " | ".join(group)
        if ty == UNIT and group is not groups[0] and w.chance(0.35):
            body = w.exit(scope.only(group)) if len(scope.exits) > 1 and w.chance(0.5) else "{}"
        else:
            body = w.arm(scope.only(group), ty)
        arms.append(f"{head} => {body},")
    return f"(polymatch {braces(*arms)})"


def in_loop(scope: Scope, label: str) -> Scope:
    return scope.with_exits(*(Exit(word + suffix) for suffix in (f" {label}", "") for word in ("break", "continue")))


def loop_with_value(w: Writer, scope: Scope, ty: Type) -> str:
    label, turns = w.name("'l"), Variable(w.name(), U8)
    inner = scope.declare(turns).with_exits(Exit(f"continue {label}"), Exit(f"break {label}", ty))
    leave = (
        f"{turns.name} += 1;\nif {turns.name} > {w.between(1, 3)} {{ break {w.leaf(inner.only(scope.variants), ty)}; }}"
    )
    return f"({braces(f'let mut {turns.name} = 0u8;', f'{label}: loop {w.block(inner, first=leave)}')})"


def while_loop(w: Writer, scope: Scope, _: Type) -> str:
    label, turns = w.name("'l"), Variable(w.name(), U8)
    scope = scope.declare(turns)
    condition = f"{turns.name} < {w.between(2, 4)} && {w.condition(scope.with_exits())}"
    body = w.block(in_loop(scope, label), first=f"{turns.name} += 1;")
    return f"({braces(f'let mut {turns.name} = 0u8;', f'{label}: while {condition} {body}')})"


def for_range(w: Writer, scope: Scope, _: Type) -> str:
    label, ty = w.name("'l"), type_among(w, scope, INTEGERS)
    counter, attribute = Variable(w.name(), ty), ""
    match w.between(0, 4):
        case 0:
            source, attribute = f"0{USIZE}..{w.between(1, 3)}", "#[unroll] " if scope.world.bindings else ""
            counter = Variable(counter.name, USIZE)
        case 1:
            source = f"<{ty}>::MAX - {small(w, scope, 3)} as {ty}..=<{ty}>::MAX"
        case 2:
            source = f"(0..{small(w, scope, 6)} as {ty}).{w.choose(['rev()', 'step_by(2)'])}"
        case _:
            source = f"{w.between(0, 1)}{w.choose(['..', '..='])}{small(w, scope, 4)} as {ty}"
    body = w.block(in_loop(scope.declare(counter), label))
    return f"({attribute}{label}: for {counter.name} in {source} {body})"


def for_elements(w: Writer, scope: Scope, _: Type) -> str | None:
    mode = w.choose(["&", "&mut "])
    found = places.sequence(w, scope, mutable=mode != "&")
    if not found:
        return None
    place, element = found
    label, item = w.name("'l"), Variable(w.name(), element, is_mutable=mode != "&", is_reference=True)
    inner = scope.lend(place.root, mode).declare(item)
    head, source = item.name, f"{place.text}.{'iter' if mode == '&' else 'iter_mut'}()"
    source += w.choose(["", "", ".rev()", ".skip(1)", ".step_by(2)", ".take(2)"])
    if w.chance(0.4):
        position = Variable(w.name(), USIZE)
        head, source, inner = f"({position.name}, {head})", f"{source}.enumerate()", inner.declare(position)
    return f"({label}: for {head} in {source} {w.block(in_loop(inner, label))})"


def jump(w: Writer, scope: Scope) -> str | None:
    if not scope.exits or (len(scope.exits) == 1 and w.chance(0.7)):
        return None
    if len(scope.variants) > 1 and w.chance(0.5):
        leaving = scope.only(w.some_of(scope.variants))
        return (
            f"polymatch {{ {' | '.join(leaving.variants)} if {w.condition(leaving)} => {w.exit(leaving)}, _ => {{}} }}"
        )
    return f"if {w.condition(scope)} {{ {w.exit(scope)}; }}"


def assertion(w: Writer, scope: Scope) -> str | None:
    return f"assert!({small(w, scope, 31)} != 17);" if w.chance(0.2) else None


EXPRESSIONS: list[tuple[float, ExpressionRule]] = [(2.5, if_else), (2, block), (10, polymatch), (0.5, loop_with_value)]
STATEMENTS: list[tuple[float, StatementRule]] = [
    (4, as_statement(if_else)),
    (1, as_statement(block)),
    (10, as_statement(polymatch)),
    (1, as_statement(while_loop)),
    (3, as_statement(for_range)),
    (2, as_statement(for_elements)),
    (5, jump),
    (0.5, assertion),
]
