"""Declares traits, and implements them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from differential.generator.lifetimes.declarations import (
    choose_member,
    inside_impl,
    item_generics,
    own_type,
    write_member,
)
from differential.generator.lifetimes.facts import Stuck, require
from differential.generator.lifetimes.items import ITERATOR, Function, Implementation, Trait
from differential.generator.lifetimes.scope import Scope, colon, persist
from differential.generator.lifetimes.terms import (
    COPY,
    OUTER,
    SELF,
    WORD,
    Bound,
    Form,
    Generics,
    Term,
    lifetime,
    reference,
)
from differential.generator.writer import braces


def trait(scope: Scope) -> str:
    dice, world = scope.dice, scope.world
    generics = item_generics(scope, least_lifetimes=0)
    inner = scope.assume(generics)
    supertraits = [inner.lifetime()] if dice.chance(0.2) else []
    if world.implementations and dice.chance(0.7):
        parent, needed = inner.trait_instance(world.traits[dice.choose(world.implementations).trait.name], SELF)
        supertraits.append(parent)
        generics = generics.bounded(needed)
    output_bounds = tuple(each for each in (inner.lifetime(), COPY) if dice.chance(0.45))
    whole = generics.bounded(Bound(SELF, each) for each in supertraits)
    declared = Trait(dice.name("Tr"), whole, dice.name("Out") if dice.chance(0.6) else "", output_bounds)
    world.traits[declared.name] = declared
    outer = Generics((SELF, *generics.parameters), (Bound(SELF, declared.term), *generics.bounds))
    lines = [f"type {declared.output}{colon(output_bounds)};"] if declared.output else []
    members = []
    for _ in range(dice.between(1, 2)):
        has_default = dice.chance(0.2)
        with suppress(Stuck):
            member, text = choose_member(scope.assume(outer), SELF, 1 if has_default else None)
            members.append(replace(member, trait=declared.term, outer=outer))
            declared.defaults.update([member.name] * has_default)
            lines.append(text)
    declared.functions.extend(members)
    world.functions += members
    listed, clause = scope.declare(generics)
    return f"trait {declared.name}{listed}{colon(['Sized', *supertraits])}{clause} {braces(*lines)}"


def _header(scope: Scope, declared: Trait) -> Implementation:
    """Its generics get whatever bounds the trait needs."""
    dice, world = scope.dice, scope.world
    parents = [
        each for each in world.implementations if any(b.goal.name == each.trait.name for b in declared.generics.bounds)
    ]
    if parents:
        parent = dice.choose(parents)
        generics, ty = parent.generics, parent.type
    else:
        generics = item_generics(scope)
        ty, inner = own_type(scope, generics), scope.assume(generics)
        require(ty.name != "Option")
        if declared is not ITERATOR and dice.chance(0.4):
            ty = dice.choose([WORD, reference(inner.lifetime(), inner.type(0))])
    require(all(each.type[:2] != ty[:2] for each in world.implementations if each.trait.name == declared.name))
    goal, _ = scope.assume(generics).trait_instance(declared, ty)
    require(OUTER in ty.walk() or OUTER not in goal.walk())  # Or a call might leave it open.
    generics = generics.used_by([ty, goal])
    inner = inside_impl(scope, generics, ty)
    facts, output = inner.facts, inner.valid_type(1)
    needed = facts.trait_bounds(ty, goal) + [Bound(output, each) for each in facts.output_bounds(ty, goal)]
    generics = generics.bounded(each for each in needed if each.goal.is_lifetime and not facts.holds(each))
    # rustc compares a method with its trait's without the bounds that the header implies.
    stated = scope.assume(generics).facts
    generics = generics.bounded(each for each in facts.needs([ty, goal, output]) if not stated.holds(each))
    require(inside_impl(scope, generics, ty).facts.hold(needed))
    return Implementation(generics, ty, goal, output)


def _as_implemented(scope: Scope, member: Function, header: Implementation) -> Function:
    """Its lifetimes get names that the `impl` hasn't taken."""
    free = [each for each in map(lifetime, "abcdef") if each not in header.generics.parameters]
    renamed = dict(zip(member.generics.lifetimes, free, strict=False))
    world = replace(scope.world, implementations=[*scope.world.implementations, header])
    facts = replace(scope.facts, world=world)
    return facts.normal_function(member.substitute(facts.trait_bindings(header.type, header.trait) | renamed))


def _implement(scope: Scope, declared: Trait) -> str:
    header = persist(10, lambda: _header(scope, declared))
    inner = inside_impl(scope, header.generics, header.type)
    lines = []
    if declared.output:
        lines.append(f"type {declared.output} = {inner.spell(header.output)};")
        shorthand = Term(Form.NAMED, f"Self::{declared.output}"), header.output
        inner = replace(inner, shorthands=(*inner.shorthands, shorthand))
    for each in declared.functions:
        if each.name not in declared.defaults or scope.dice.chance(0.3):
            member = _as_implemented(inner, each, header)
            lines.append(persist(4, partial(write_member, inner, member, scope.dice.between(0, 1))))
    scope.world.implementations.append(header)  # Only now, so that no method can call itself.
    listed, clause = scope.declare(header.generics)
    return f"impl{listed} {header.trait} for {scope.spell(header.type)}{clause} {braces(*lines)}"


def implementation(scope: Scope) -> str:
    """Of the latest trait."""
    return _implement(scope, list(scope.world.traits.values())[-1])


def iterator(scope: Scope) -> str:
    require(len(scope.world.traits) == 1)  # Or `next` could call what calls it.
    text = _implement(scope, ITERATOR)
    scope.world.functions += ITERATOR.functions
    return text
