"""Calls and constants, with generic arguments that meet their bounds."""

from contextlib import suppress

from differential.generator.lifetimes.body import Body, Loan, Place
from differential.generator.lifetimes.closures import closure_for
from differential.generator.lifetimes.facts import Stuck, require
from differential.generator.lifetimes.items import LIBRARY, Function
from differential.generator.lifetimes.scope import Rules, persist
from differential.generator.lifetimes.terms import CALLABLE, STATIC, Bound, Form, Generics, Term, unify, within


def _implementor(body: Body, trait: str) -> Term:
    """A type, in a tuple with the trait as it implements it."""
    found = [Term(Form.TUPLE, "", each[:2]) for each in body.facts.bounds if each.goal.name == trait] * 2
    found = [body.scope.instance(each, [x for x in each.walk() if x.name == "'x"]) for each in found]
    for each in body.scope.world.implementations:
        if each.trait.name == trait:
            found.append(body.scope.instance(Term(Form.TUPLE, "", (each.type, each.trait)), each.generics.parameters))
    require(found)
    return body.dice.choose(found)


def _suit_a_place(body: Body, ty: Term, variables: list[Term], bindings: dict[Term, Term]) -> None:
    pattern = ty.parts[1] if ty.form == Form.REFERENCE and body.dice.chance(0.5) else ty
    with suppress(Stuck):
        place = body.place(lambda each: unify(pattern, each.type, variables, dict(bindings)))
        unify(pattern, place.type, variables, bindings)


def _instantiate(body: Body, function: Function, wanted: Term | None) -> tuple[Function, dict[Term, Term]]:
    generics, facts = function.outer.join(function.generics), body.facts
    variables = [each for each in generics.parameters if each != CALLABLE]
    bindings: dict[Term, Term] = {}
    require(wanted is None or unify(function.result, wanted, variables, bindings))
    for bound in generics.bounds:
        if bound.goal.name in body.scope.world.traits:
            implementor = _implementor(body, bound.goal.name)
            unify(Term(Form.TUPLE, "", bound[:2]), implementor, variables, bindings)
            if bound.output:
                output = facts.normal(Term(Form.PROJECTION, bound.output.name, implementor.parts))
                unify(bound.output.parts[0], output, variables, bindings)
    for ty in function.parameters or ():
        if body.dice.chance(0.6):
            _suit_a_place(body, ty, variables, bindings)
    for each in variables:
        if each not in bindings:
            is_local = each.is_lifetime and body.dice.chance(0.6)
            bindings[each] = body.region if is_local else body.scope.instance(each, [each])
    require(facts.hold(generics.substitute(bindings).bounds))
    instance = facts.normal_function(function.substitute(bindings))
    require(facts.hold(facts.needs([*(instance.parameters or ()), instance.result, *bindings.values()])))
    require(instance.owner is None or facts.hold(facts.needs([instance.owner])))
    require(wanted is None or facts.is_subtype(instance.result, wanted))
    return instance, bindings


def _turbofish(body: Body, function: Function, bindings: dict[Term, Term]) -> str:
    """Lifetimes can be given only if all of them are early-bound."""
    generics = function.generics
    types = [
        each for each in generics.parameters if not each.is_lifetime and (each != CALLABLE or function.names_closure)
    ]
    needs_types = CALLABLE in generics.parameters and any(each != CALLABLE for each in types)
    if not function.takes_turbofish or (not needs_types and body.dice.chance(0.4)):
        return ""
    are_early = not function.template and set(generics.lifetimes) <= set(generics.bounded_terms)
    listed = [*generics.lifetimes * are_early, *types]
    return body.scope.turbofish([bindings.get(each, Term(Form.NAMED, "_")) for each in listed])


def _path(body: Body, instance: Function) -> str:
    owner, trait, spell = instance.owner, instance.trait, body.scope.spell
    if owner is None:
        return instance.name
    if trait and instance.has_receiver and body.dice.chance(0.4):
        return f"{trait.name}{body.scope.turbofish(trait.parts * body.dice.between(0, 1))}::{instance.name}"
    if trait and (owner.form == Form.REFERENCE or body.dice.chance(0.6)):
        return f"<{spell(owner)} as {trait}>::{instance.name}"
    if owner.form in (Form.NAMED, Form.PARAMETER) and body.dice.chance(0.6):
        is_self = body.scope.is_self(owner)
        return f"{'Self' if is_self else owner.name + body.scope.turbofish(owner.parts)}::{instance.name}"
    return f"<{spell(owner)}>::{instance.name}"


def call(body: Body, function: Function, wanted: Term | None, depth: int) -> tuple[str, Term]:
    instance, bindings = persist(4, lambda: _instantiate(body, function, wanted))
    if instance.parameters is None:
        return _path(body, instance), instance.result
    closure = next((each for each in instance.generics.bounds if each.subject == CALLABLE), None)
    arguments = [
        closure_for(body, closure) if closure and ty == CALLABLE else body.value(ty, depth)
        for ty in instance.parameters
    ]
    turbofish = _turbofish(body, function, bindings)
    if function.template:
        return function.template.format(*arguments, turbofish=turbofish), instance.result
    if function.has_receiver and body.dice.chance(0.5):
        return f"({arguments[0]}).{function.name}{turbofish}({', '.join(arguments[1:])})", instance.result
    return f"{_path(body, instance)}{turbofish}({', '.join(arguments)})", instance.result


def _own_closure(body: Body, bound: Bound, name: str) -> Function:
    require(body.is_free(Place(name, CALLABLE, (name,), (), False)))
    body.loans.append(Loan((name,), True, STATIC if bound.goal.name == "FnOnce" else None))
    return Function(name, Generics(bound.binder), bound.goal.parts[:-1], bound.goal.parts[-1], takes_turbofish=False)


def any_call(body: Body, wanted: Term | None, depth: int) -> tuple[str, Term]:
    dice, functions = body.dice, body.scope.world.functions
    if body.closure and dice.chance(0.5):
        return call(body, _own_closure(body, *body.closure), wanted, depth)
    return call(body, dice.choose(functions if functions and dice.chance(0.75) else LIBRARY), wanted, depth)


def _called(body: Body, ty: Term, depth: int) -> str:
    require(depth > 0 and not body.is_constant)
    return any_call(body, ty, depth - 1)[0]


def _constant(body: Body, ty: Term, _: int) -> str:
    """One of a type that may hold an atomic isn't promoted."""
    constants = [each for each in body.scope.world.functions if each.parameters is None]
    is_plain = body.facts.is_copy(ty) and all(each.form != Form.PARAMETER for each in within([ty]))
    require(constants and (is_plain or not body.is_promoted))
    return call(body, body.dice.choose(constants), ty, 0)[0]


EXPRESSIONS: Rules = [(1.5, _called), (1, _constant)]
