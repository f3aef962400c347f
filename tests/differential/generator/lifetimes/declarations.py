"""Declares structs, enums, aliases, constants, traits and `impl`s. One that gets stuck leaves the world as it was."""

from dataclasses import replace
from functools import partial

from differential.generator.lifetimes.body import Body
from differential.generator.lifetimes.facts import require
from differential.generator.lifetimes.functions import choose_generics, choose_signature, write_function
from differential.generator.lifetimes.items import Case, Data, Function, Implementation, Trait
from differential.generator.lifetimes.scope import Scope, colon, persist
from differential.generator.lifetimes.terms import (
    ATOMIC,
    COPY,
    OUTER,
    SELF,
    STATIC,
    WORD,
    Bound,
    Form,
    Generics,
    Term,
    lifetime,
    option,
    reference,
)
from differential.generator.writer import braces


def _item_generics(scope: Scope) -> Generics:
    generics = choose_generics(scope, scope.dice.choose([1, 1, 2]), OUTER if scope.dice.chance(0.3) else None)
    return generics._replace(bounds=tuple(each for each in generics.bounds if each.goal != COPY))


def data(scope: Scope) -> str:
    dice = scope.dice
    generics = _item_generics(scope)
    inner = scope.assume(generics)
    is_enum = dice.chance(0.25)
    name = dice.name("E" if is_enum else "S")
    cases = []
    for path in [f"{name}::{dice.name('K')}" for _ in range(2)] if is_enum else [name]:
        fields = tuple(inner.type(dice.between(1, 2)) for _ in range(dice.choose([0, 1, 1, 1, 1, 1, 2, 2, 2])))
        cases.append(Case(path, fields, has_names=bool(fields) and dice.chance(0.45)))
    types = [each for case in cases for each in case.fields]
    generics = generics.used_by(types)
    implied = scope.assume(generics).implied_by(types)
    is_copy = dice.chance(0.6) and all(map(inner.facts.assume(Generics((), (Bound(OUTER, COPY),))).is_copy, types))
    listed, clause = scope.declare(generics.bounded(each for each in implied.bounds if dice.chance(0.3)))
    spelt = [each.spell(each.path.partition("::")[2], [scope.spell(ty) for ty in each.fields]) for each in cases]
    scope.world.data[name] = Data(name, generics.join(implied), tuple(cases), is_copy)
    if is_enum:
        text = f"enum {name}{listed}{clause} {{ {', '.join(spelt)} }}"
    else:
        text = f"struct {name}{listed}" + (f"{clause}{spelt[0]}" if cases[0].has_names else f"{spelt[0]}{clause};")
    return "#[derive(Clone, Copy)]\n" * is_copy + text


def alias(scope: Scope) -> str:
    generics = Generics(_item_generics(scope).parameters)
    meaning = scope.assume(generics).type(1)
    parameters = generics.used_by([meaning]).parameters
    require(meaning.parts)
    name = Term(Form.NAMED, scope.dice.name("A"), parameters)
    text = f"type {name} = {scope.spell(meaning)};"
    scope.world.aliases.append((name, meaning))
    return text


def constant(scope: Scope) -> str:
    dice = scope.dice
    name, ty = dice.name("C"), scope.valid_type()
    is_static = dice.chance(0.25) and not scope.world.mentions_atomic(ty)
    if not is_static and dice.chance(0.4):
        ty = dice.choose([ATOMIC, option(ATOMIC), Term(Form.TUPLE, "", (ty, ATOMIC)), Term(Form.ARRAY, "2", (ATOMIC,))])
    spelt = scope.spell(ty if dice.chance(0.5) else ty.substitute({STATIC: lifetime(dice.name("_"))}))
    text = f"{'static' if is_static else 'const'} {name}: {spelt} = {Body(scope, ty).value(ty)};"
    if is_static:
        scope.world.statics.append((name, ty))
    else:
        scope.world.functions.append(Function(name, Generics(), None, ty))
    return text


def _member(scope: Scope, function: Function, size: int | None) -> str:
    if function.parameters is not None:
        return write_function(scope, function, size)
    value = "" if size is None else f" = {Body(scope, function.result).value(function.result)}"
    return f"const {function.name}: {scope.spell(function.result)}{value};"


def _choose_member(scope: Scope, owner: Term | None, size: int | None) -> tuple[Function, str]:
    def attempt() -> tuple[Function, str]:
        if owner and scope.dice.chance(0.2):
            function = Function(scope.dice.name("C"), Generics(), None, scope.valid_type(1), owner)
        else:
            function = choose_signature(scope, owner)
        return function, _member(scope, function, size)

    return persist(8, attempt)


def function(scope: Scope) -> str:
    declared, text = _choose_member(scope, None, scope.dice.between(1, 4))
    scope.world.functions.append(declared)
    return text


def _inside_impl(scope: Scope, generics: Generics, ty: Term) -> Scope:
    inner = scope.assume(generics)
    return replace(inner.assume(inner.implied_by([ty])), shorthands=((SELF, ty),))


def _own_type(scope: Scope, generics: Generics) -> Term:
    chosen = scope.dice.choose(list(scope.world.data.values())[1:] or list(scope.world.data.values()))
    inner = scope.assume(generics)
    arguments = {each: inner.instance(each, [each], 0) for each in chosen.generics.parameters}
    return chosen.type.substitute(arguments)


def methods(scope: Scope) -> str:
    require(len(scope.world.data) > 1)
    generics = _item_generics(scope)
    ty = _own_type(scope, generics)
    generics = generics.used_by([ty])
    inner = _inside_impl(scope, generics, ty)
    members = [_choose_member(inner, ty, scope.dice.between(0, 2)) for _ in range(scope.dice.between(1, 2))]
    scope.world.functions += [replace(each, outer=generics) for each, _ in members]
    listed, clause = scope.declare(generics)
    return f"impl{listed} {scope.spell(ty)}{clause} {braces(*(text for _, text in members))}"


def trait(scope: Scope) -> str:
    dice, world = scope.dice, scope.world
    name = dice.name("Tr")
    generics = choose_generics(scope, dice.choose([0, 1, 1, 1, 2]), None)
    inner = scope.assume(generics)
    supertraits = [inner.lifetime()] if dice.chance(0.2) else []
    if world.traits and dice.chance(0.7):
        parent = dice.choose(list(world.traits.values()))
        supertraits.append(inner.instance(parent.term, parent.generics.parameters))
        generics = generics.bounded(
            each for each in inner.facts.trait_bounds(SELF, supertraits[-1]) if each.subject != SELF
        )
    output_bounds = tuple(each for each in (inner.lifetime(), COPY) if dice.chance(0.45))
    whole = generics.bounded(Bound(SELF, each) for each in supertraits)
    declared = Trait(name, whole, dice.name("Out") if dice.chance(0.6) else "", output_bounds)
    world.traits[name] = declared
    try:
        outer = Generics((SELF, *generics.parameters), (Bound(SELF, declared.term), *generics.bounds))
        inner = scope.assume(outer)
        sizes = [None if dice.chance(0.8) else 1 for _ in range(dice.between(1, 2))]
        members = [_choose_member(inner, SELF, size) for size in sizes]
    finally:
        del world.traits[name]
    world.traits[name] = declared
    declared.functions.extend(replace(each, trait=declared.term, outer=outer) for each, _ in members)
    declared.defaults.update(each.name for (each, _), size in zip(members, sizes, strict=True) if size)
    world.functions += declared.functions
    lines = [f"type {declared.output}{colon(output_bounds)};"] if declared.output else []
    listed, clause = scope.declare(generics)
    return (
        f"trait {name}{listed}{colon(['Sized', *supertraits])}{clause} {braces(*lines, *(text for _, text in members))}"
    )


def _header(scope: Scope, declared: Trait) -> Implementation:
    """Its generics get whatever bounds the trait needs."""
    dice, world = scope.dice, scope.world
    parents = [each.goal.name for each in declared.generics.bounds if each.goal.name in world.traits]
    if parents:
        candidates = [each for each in world.implementations if each.trait.name == parents[0]]
        require(candidates)
        parent = dice.choose(candidates)
        generics, ty = parent.generics, parent.type
    else:
        generics = _item_generics(scope)
        inner = scope.assume(generics)
        ty = dice.choose([_own_type(scope, generics)] * 3 + [WORD, reference(inner.lifetime(), inner.type(0))])
    require(ty.form != Form.PARAMETER)
    require(all(each.type[:2] != ty[:2] for each in world.implementations if each.trait.name == declared.name))
    goal = scope.assume(generics).instance(declared.term, declared.generics.parameters)
    generics = generics.used_by([ty, goal])
    inner = _inside_impl(scope, generics, ty)
    output = inner.valid_type(1)
    needed = inner.facts.trait_bounds(ty, goal) + [Bound(output, each) for each in inner.facts.output_bounds(ty, goal)]
    generics = generics.bounded(each for each in needed if each.goal.is_lifetime and not inner.facts.holds(each))
    # rustc compares a method with its trait's without the bounds that the header implies.
    generics = generics.bounded(
        each for each in inner.facts.needs([output]) if not scope.assume(generics).facts.holds(each)
    )
    require(_inside_impl(scope, generics, ty).facts.hold(needed))
    return Implementation(generics, ty, goal, output)


def implementation(scope: Scope) -> str:
    dice, world = scope.dice, scope.world
    require(world.traits)
    declared = list(world.traits.values())[-1]
    header = persist(10, lambda: _header(scope, declared))
    inner = _inside_impl(scope, header.generics, header.type)
    lines = [f"type {declared.output} = {inner.spell(header.output)};"] if declared.output else []
    if declared.output:
        inner = replace(
            inner, shorthands=(*inner.shorthands, (Term(Form.NAMED, f"Self::{declared.output}"), header.output))
        )
    with_it = replace(inner.facts, world=replace(world, implementations=[*world.implementations, header]))
    for each in declared.functions:
        if each.name not in declared.defaults or dice.chance(0.3):
            member = with_it.normal_function(
                each.substitute(inner.facts.trait_bindings(header.type, header.trait) | _apart(each, header))
            )
            lines.append(persist(4, partial(_member, inner, member, dice.between(0, 1))))
    world.implementations.append(header)  # Only now, so that no method can call itself.
    listed, clause = scope.declare(header.generics)
    return f"impl{listed} {header.trait} for {scope.spell(header.type)}{clause} {braces(*lines)}"


def _apart(member: Function, header: Implementation) -> dict[Term, Term]:
    """Names for a method's lifetimes that its `impl` hasn't taken."""
    free = [each for each in map(lifetime, "abcdef") if each not in header.generics.parameters]
    return dict(zip(member.generics.lifetimes, free, strict=False))
