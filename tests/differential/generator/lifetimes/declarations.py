"""Declares structs, enums, aliases, constants, functions and methods. One that gets stuck declares nothing."""

from dataclasses import replace

from differential.generator.lifetimes.body import Body
from differential.generator.lifetimes.facts import require
from differential.generator.lifetimes.functions import choose_generics, choose_signature, write_function
from differential.generator.lifetimes.items import Case, Data, Function
from differential.generator.lifetimes.scope import Scope, persist
from differential.generator.lifetimes.terms import (
    ATOMIC,
    COPY,
    OUTER,
    SELF,
    STATIC,
    Bound,
    Form,
    Generics,
    Term,
    lifetime,
    option,
)
from differential.generator.writer import braces


def item_generics(scope: Scope, least_lifetimes: int = 1) -> Generics:
    generics = choose_generics(
        scope, scope.dice.choose([least_lifetimes, 1, 2]), OUTER if scope.dice.chance(0.3) else None
    )
    return generics._replace(bounds=tuple(each for each in generics.bounds if each.goal != COPY))


def data(scope: Scope) -> str:
    dice = scope.dice
    generics = item_generics(scope)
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
    generics = Generics(item_generics(scope).parameters)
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


def write_member(scope: Scope, function: Function, size: int | None) -> str:
    if function.parameters is not None:
        return write_function(scope, function, size)
    value = "" if size is None else f" = {Body(scope, function.result).value(function.result)}"
    return f"const {function.name}: {scope.spell(function.result)}{value};"


def choose_member(scope: Scope, owner: Term | None, size: int | None) -> tuple[Function, str]:
    def attempt() -> tuple[Function, str]:
        if owner and scope.dice.chance(0.2):
            function = Function(scope.dice.name("C"), Generics(), None, scope.valid_type(1), owner)
        else:
            function = choose_signature(scope, owner)
        return function, write_member(scope, function, size)

    return persist(8, attempt)


def function(scope: Scope) -> str:
    declared, text = choose_member(scope, None, scope.dice.between(1, 4))
    scope.world.functions.append(declared)
    return text


def inside_impl(scope: Scope, generics: Generics, ty: Term) -> Scope:
    inner = scope.assume(generics)
    return replace(inner.assume(inner.implied_by([ty])), shorthands=((SELF, ty),))


def own_type(scope: Scope, generics: Generics) -> Term:
    chosen = scope.dice.choose(list(scope.world.data.values())[1:] or list(scope.world.data.values()))
    inner = scope.assume(generics)
    arguments = {each: inner.instance(each, [each], 0) for each in chosen.generics.parameters}
    return chosen.type.substitute(arguments)


def methods(scope: Scope) -> str:
    require(len(scope.world.data) > 1)
    generics = item_generics(scope)
    ty = own_type(scope, generics)
    generics = generics.used_by([ty])
    inner = inside_impl(scope, generics, ty)
    members = [choose_member(inner, ty, scope.dice.between(0, 2)) for _ in range(scope.dice.between(1, 2))]
    scope.world.functions += [replace(each, outer=generics) for each, _ in members]
    listed, clause = scope.declare(generics)
    return f"impl{listed} {scope.spell(ty)}{clause} {braces(*(text for _, text in members))}"
