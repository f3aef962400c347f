"""Programs about lifetimes, in plain Rust: a few declarations, each of which may use those before it."""

from contextlib import suppress
from functools import partial

from differential.generator.kernels import WORDS_PER_CELL
from differential.generator.lifetimes import calls, declarations, expressions, statements, traits
from differential.generator.lifetimes.body import Body
from differential.generator.lifetimes.facts import Facts, Stuck
from differential.generator.lifetimes.items import Function, World
from differential.generator.lifetimes.scope import Grammar, Scope, persist
from differential.generator.lifetimes.terms import WORD, without_unnamed
from differential.generator.writer import Dice, braces

GRAMMAR = Grammar([*expressions.EXPRESSIONS, *calls.EXPRESSIONS], statements.STATEMENTS)
TRAIT = [traits.trait, traits.implementation]
TOPICS = [
    [declarations.data, declarations.methods],
    [declarations.methods, declarations.function],
    [declarations.data, declarations.function],
    [declarations.alias, declarations.function],
    [declarations.constant, declarations.constant],
    [declarations.function],
    [*TRAIT, traits.implementation],
    [traits.iterator, declarations.function],
    [*TRAIT, declarations.function],
    TRAIT * 2,
]


def _observed_call(body: Body, function: Function) -> str:
    with body.block():
        text, ty = calls.call(body, function, None, 1)
        first = len(body.variables) - 1
        expressions.variable(body, ty, text)
        body.end_statement("")
        expressions.observe(body, body.variables[first:][::-1])
        return braces(*body.lines)


def _checksum(scope: Scope, calls_wanted: int) -> str:
    body = Body(scope, WORD)
    with body.block():
        body.lines.append("let mut sum = input[0];")
        for at in range(1, WORDS_PER_CELL - 1):
            name = body.declare(scope.dice.name(), WORD, is_mutable=True).text
            body.lines.append(f"let mut {name} = input[{at}];")
        for function in scope.world.functions[-calls_wanted:]:
            with suppress(Stuck):
                body.end_statement(body.first_of([(1, _observed_call)] * 6, function))
        body.statements(1, 2)
        expressions.observe(body, list(body.variables))
        return f"pub fn checksum(input: &[u64]) -> u64 {braces(*body.lines, 'sum')}"


def lifetime_items(seed: int, topics: int) -> list[str]:
    scope = Scope(Dice(seed), GRAMMAR, Facts(World()))
    items = scope.world.items
    items.append("use core::sync::atomic::{AtomicU64, Ordering::Relaxed};")
    for declare in [declarations.data, *(each for _ in range(topics) for each in scope.dice.choose(TOPICS))]:
        with suppress(Stuck):
            items.append(persist(6, partial(declare, scope)))
    items.append(_checksum(scope, 2 * topics))
    return [without_unnamed(each) for each in items]
