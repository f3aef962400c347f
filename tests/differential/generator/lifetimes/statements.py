"""Statements that make, move, borrow and overwrite variables. `depth` is how much deeper they may nest."""

from contextlib import suppress
from dataclasses import replace

from differential.generator.lifetimes.body import Body, Place
from differential.generator.lifetimes.calls import any_call, call
from differential.generator.lifetimes.closures import closure
from differential.generator.lifetimes.expressions import condition, observe, variable
from differential.generator.lifetimes.facts import Stuck, require
from differential.generator.lifetimes.functions import result_from
from differential.generator.lifetimes.items import Function
from differential.generator.lifetimes.patterns import Pattern
from differential.generator.lifetimes.scope import Rules
from differential.generator.lifetimes.terms import CALLABLE, WORD, Bound, Form, Generics, Term, lifetime, reference
from differential.generator.writer import braces


def _let(body: Body, _: int) -> str:
    ty = body.scope.valid_type()
    variable(body, ty, body.value(ty))
    return ""


def _borrow(body: Body, _: int) -> str:
    mode, region = body.dice.choose(["&", "&mut "]), body.dice.choose([body.region, body.scope.lifetime()])
    place = body.place(lambda each: body.can_lend(each, mode, region))
    variable(body, reference(region, place.type, mode), body.lend(place, mode, region))
    return ""


def _call(body: Body, _: int) -> str:
    text, ty = any_call(body, None, 1)
    variable(body, ty, text)
    return ""


def _local_closure(body: Body, _: int) -> str:
    """Rust takes a lifetime that is left out of a parameter's type to be any, so the result can't borrow from it."""
    dice, own = body.dice, lifetime("x")
    named = replace(
        body.scope,
        facts=replace(body.facts, parameters=tuple(each for each in body.facts.parameters if not each.is_unnamed)),
    )
    parameters = [named.valid_type(1) for _ in range(dice.between(1, 2))]
    result = result_from(named, parameters)
    parameters += [reference(own, WORD, dice.choose(["&", "&mut "]))] * dice.between(0, 1)
    bound = Bound(CALLABLE, Term(Form.CALL, "Fn", (*parameters, result)), (own,))
    function = Function(dice.name("c"), Generics(bound.binder), tuple(parameters), result, takes_turbofish=False)
    body.end_statement(f"let {function.name} = {closure(body, bound, is_expected=False)};")
    for _ in range(dice.between(1, 2)):
        variable(body, result, call(body, function, None, 0)[0])
        body.end_statement("")
    return ""


def _assignment(body: Body, _: int) -> str:
    wants_lifetime = body.dice.chance(0.7)
    place = body.place(
        lambda each: (
            body.can_write(each)
            and each.type.form != Form.SLICE
            and any(part.is_lifetime for part in each.type.walk()) == wants_lifetime
        )
    )
    text = body.value(place.type)
    body.end_statement("")
    require(body.can_write(place))
    return f"{place.text} = {text};"


def _drop(body: Body, _: int) -> str:
    return f"drop({body.take(body.place(lambda each: not body.facts.is_copy(each.type) and body.can_take(each)))});"


def _finish_block(body: Body, first: int, depth: int) -> str:
    """`first` is the position of the block's first variable."""
    body.statements(body.dice.between(0, 2) if len(body.variables) > first else body.dice.between(1, 2), depth - 1)
    observe(body, body.variables[first:])
    return braces(*body.lines)


def _block(body: Body, depth: int) -> str:
    require(depth > 0)
    head = f"if {condition(body)} " if body.dice.chance(0.4) else ""
    body.end_statement("")
    before = list(body.loans)
    with body.block():
        text = _finish_block(body, len(body.variables), depth)
    return f"for _ in 0..2 {text}" if not head and body.loans == before and body.dice.chance(0.5) else head + text


def _subject(body: Body) -> Place:
    if body.dice.chance(0.4):
        ty = reference(body.region, Term(Form.SLICE, "", (body.scope.valid_type(0),)), "&mut ")
        place = variable(body, ty, body.value(ty, 0)).target()
        body.end_statement("")
        return place
    forms = body.dice.choose([(Form.SLICE,), (Form.SLICE, Form.ARRAY), (Form.NAMED, Form.TUPLE, Form.REFERENCE)])
    return body.place(lambda each: each.type.form in forms)


def _match(body: Body, depth: int) -> str:
    require(depth > 0)
    place = _subject(body)
    first = len(body.variables)
    with body.block():
        pattern = Pattern(body, place)
        body.end_statement("")
        guard = f" if {condition(body)}" if body.dice.chance(0.4) else ""
        body.end_statement("")
        block = _finish_block(body, first, depth)
    if guard or body.dice.chance(0.3):
        other = f"_ => sum = join(sum, {body.dice.between(1, 9)}),"
        return f"match {pattern.subject} {braces(f'{pattern.text}{guard} => {block}', other)}"
    return f"if let {pattern.text} = {pattern.subject} {block}"


def _let_pattern(body: Body, place: Place) -> str:
    loans = list(body.loans)
    with body.block():
        result = body.value(body.result, 0)
        otherwise = " ".join([" else {", *body.lines, f"return {result} }}"])
    body.loans = loans  # What a `return` borrows is free on the other path.
    pattern = Pattern(body, place)
    return f"let {pattern.text} = {pattern.subject}{otherwise * pattern.is_refutable};"


def _destructure(body: Body, _: int) -> str:
    """Takes one place apart, again and again while some of it is free."""
    place = _subject(body)
    body.end_statement(_let_pattern(body, place))
    with suppress(Stuck):
        for _ in range(body.dice.between(0, 2)):
            body.end_statement(body.first_of([(1, _let_pattern)] * 5, place))
    return ""


STATEMENTS: Rules = [
    (3, _let),
    (2, _borrow),
    (5, _call),
    (2.5, _assignment),
    (0.4, _drop),
    (0.8, _local_closure),
    (1.5, _block),
    (1.5, _match),
    (2.5, _destructure),
]
