"""Expressions of a wanted type, or of a subtype. Each needs its context only to find its lifetimes."""

from collections.abc import Sequence
from contextlib import suppress

from differential.generator.lifetimes.body import Body, Place
from differential.generator.lifetimes.facts import Stuck, require
from differential.generator.lifetimes.items import Case
from differential.generator.lifetimes.scope import Rules
from differential.generator.lifetimes.terms import ATOMIC, WORD, Form, Term

UNSIZING = Form.ARRAY, Form.SLICE


def weight(body: Body, place: Place) -> str:
    """A number that depends on a part of the place."""
    ty, dice = place.type, body.dice
    if ty == WORD:
        return place.text
    if ty == ATOMIC:
        return f"{place.receiver}.load(Relaxed)"
    if ty.form == Form.SLICE and dice.chance(0.5):
        return f"({place.receiver}.len() as u64)"
    cases = body.scope.world.cases(ty) if ty.form == Form.NAMED else []
    if len(cases) > 1 and (case := dice.choose(cases)).fields:
        name = dice.name()
        inner = weight(body, Place(f"*{name}", case.fields[0], (name,), (), False))
        pattern = case.spell(case.path, [name, *"_" * (len(case.fields) - 1)])
        return f"(if let {pattern} = &{place.text} {{ {inner} }} else {{ 0 }})"
    try:
        return weight(body, body.place(lambda each: len(each.path) == len(place.path) + 1, [place]))
    except Stuck:
        return f"touch(&{place.text})"


def observe(body: Body, variables: Sequence[Place]) -> None:
    """Adds to the checksum, and keeps alive what the variables borrow."""
    for each in variables:
        with suppress(Stuck):
            if body.dice.chance(0.8):
                body.end_statement(f"sum = join(sum, {weight(body, _readable(body, each))});")


def _readable(body: Body, variable: Place) -> Place:
    return variable if body.is_free(variable) else body.place(body.is_free, [variable])


def condition(body: Body) -> str:
    require(not body.is_constant)
    return f"{body.first_of([(3, _weighed), (1, _literal)], WORD, 0)} % {body.dice.between(2, 3)} == 0"


def variable(body: Body, ty: Term, text: str) -> Place:
    name, is_mutable = body.dice.name(), body.dice.chance(0.7)
    annotation = f": {body.scope.spell(ty)}" if body.dice.chance(0.6) else ""
    body.lines.append(f"let {'mut ' * is_mutable}{name}{annotation} = {text};")
    return body.declare(name, ty, is_mutable=is_mutable)


def constructor(body: Body, ty: Term, case: Case) -> str:
    """The path of a struct, or of an enum's case."""
    if body.scope.is_self(ty) and body.dice.chance(0.6):
        return case.path.replace(ty.name, "Self", 1)
    if all(each.is_lifetime for each in ty.parts) and body.dice.chance(0.6):
        return case.path
    arguments = body.scope.turbofish(ty.parts)
    # Rust takes no lifetimes before the name of a case with named fields.
    is_early = "::" in case.path and not case.has_names and body.dice.chance(0.6)
    return case.path.replace("::", f"{arguments}::") if is_early else case.path + arguments


def _literal(body: Body, ty: Term, _: int) -> str:
    number = f"{body.dice.between(1, 99)}u64"
    if ty == ATOMIC and not body.is_promoted:
        return f"AtomicU64::new({number})"
    require(ty == WORD)
    return number if body.is_constant else f"join(sum, {number})"


def _weighed(body: Body, ty: Term, _: int) -> str:
    require(ty == WORD)
    place = body.place(body.is_free)
    body.read(place)
    return weight(body, place)


def _taken(body: Body, ty: Term, _: int) -> str:
    return body.take(body.place(lambda each: body.facts.is_subtype(each.type, ty) and body.can_take(each)))


def _borrowed(body: Body, ty: Term, _: int) -> str:
    require(ty.form == Form.REFERENCE)
    region, target = ty.parts

    def suits(place: Place) -> bool:
        seen = Term(Form.SLICE, "", place.type.parts) if (place.type.form, target.form) == UNSIZING else place.type
        fits = seen == target or (ty.name == "&" and body.facts.is_subtype(seen, target))
        return fits and body.can_lend(place, ty.name, region)

    place = body.place(suits)
    text = body.lend(place, ty.name, region)
    return text if place.type.form == target.form else f"{ty.name}{place.receiver}[..]"


def _sized(body: Body, ty: Term) -> Term:
    return Term(Form.ARRAY, str(body.dice.between(1, 3)), ty.parts) if ty.form == Form.SLICE else ty


def _borrowed_from_new_variable(body: Body, ty: Term, depth: int) -> str:
    require(ty.form == Form.REFERENCE and ty.parts[0] == body.region and not body.is_constant)
    target = _sized(body, ty.parts[1])
    name = body.dice.name()
    body.lines.append(f"let {ty.name[1:]}{name} = {body.value(target, depth)};")
    text = body.lend(body.declare(name, target, is_mutable=ty.name != "&"), ty.name, body.region)
    return text if target == ty.parts[1] else f"{text}[..]"


def _promoted(body: Body, ty: Term, _: int) -> str:
    require(ty.name == "&")
    constant = Body(body.scope, ty)
    constant.is_promoted = True
    target = _sized(body, ty.parts[1])
    text = f"&{constant.value(target, 0)}"
    return text if target == ty.parts[1] else f"({text} as {body.scope.spell(ty)})"


def _constructed(body: Body, ty: Term, depth: int) -> str:
    if ty.form == Form.TUPLE:
        return f"({', '.join(body.value(each, depth) for each in ty.parts)})"
    if ty.form == Form.ARRAY:
        return f"[{', '.join(body.value(ty.parts[0], depth - 1) for _ in range(int(ty.name)))}]"
    require(ty.form == Form.NAMED)
    cases = body.scope.world.cases(ty)
    case = cases[0] if body.dice.chance(0.5) else body.dice.choose(cases)
    return case.spell(constructor(body, ty, case), [body.value(each, depth) for each in case.fields])


def _conditional(body: Body, ty: Term, depth: int) -> str:
    require(depth > 0)
    test, a, b = condition(body), body.value(ty, depth - 1), body.value(ty, depth - 1)
    if body.dice.chance(0.5):
        return f"pick{body.scope.turbofish([ty] * body.dice.between(0, 1))}({test}, {a}, {b})"
    return f"(if {test} {{ {a} }} else {{ {b} }})"


def _named(body: Body, ty: Term, depth: int) -> str:
    require(depth > 0 and not body.is_constant)
    return body.take(variable(body, ty, body.value(ty, depth - 1)))


def _cast(body: Body, ty: Term, depth: int) -> str:
    require(depth > 0 and ty.form == Form.REFERENCE)
    return f"({body.value(ty, depth - 1)} as {body.scope.spell(ty)})"


EXPRESSIONS: Rules = [
    (1, _literal),
    (2, _weighed),
    (6, _taken),
    (6, _borrowed),
    (2, _borrowed_from_new_variable),
    (0.1, _promoted),
    (5, _constructed),
    (0.5, _conditional),
    (0.3, _named),
    (0.2, _cast),
]
