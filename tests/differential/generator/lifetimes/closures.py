"""Arguments for a bound such as `for<'x> Fn(&'x u64) -> &'x u64`: closures, functions and constructors."""

from differential.generator.lifetimes.body import Body, Loan
from differential.generator.lifetimes.expressions import constructor
from differential.generator.lifetimes.facts import require
from differential.generator.lifetimes.functions import enter, write_body, write_function
from differential.generator.lifetimes.items import Function
from differential.generator.lifetimes.terms import STATIC, Bound, Form, Generics, lifetime, within


def closure(body: Body, bound: Bound, *, is_expected: bool = True) -> str:
    """One that no call expects has its types written out, and keeps what it captures until the block ends."""
    dice = body.dice
    unnamed = {each: lifetime(dice.name("_")) for each in bound.binder}
    *parameters, result = bound.goal.substitute(unnamed).parts
    inner = Body(enter(body.scope, Generics(tuple(unnamed.values())), parameters), result)
    with inner.block():
        for each in body.variables:
            if body.facts.is_copy(each.type) and body.is_free(each) and dice.chance(0.3):
                inner.declare(body.take(each), each.type)
                if not is_expected:
                    body.loans.append(Loan(each.path, False, body.region))
        variables = [inner.declare(dice.name(), ty) for ty in parameters]
        heads = [
            each.text + f": {body.scope.spell(each.type)}" * (not is_expected or dice.chance(0.3)) for each in variables
        ]
        arrow = f" -> {body.scope.spell(result)}" * (not is_expected and dice.chance(0.6))
        text = write_body(inner, variables, dice.between(0, 1))
    return f"{'move ' * dice.chance(0.3)}|{', '.join(heads)}|{arrow} {text}"


def _function(body: Body, bound: Bound) -> str:
    """A new one, which is generic over every lifetime of the bound."""
    terms = within([bound.goal])
    require(all(each.form != Form.PARAMETER for each in terms))
    lifetimes = dict.fromkeys(each for each in terms if each.is_lifetime and each != STATIC)
    renamed = {each: lifetime(chr(ord("a") + at)) for at, each in enumerate(lifetimes)}
    *parameters, result = bound.goal.substitute(renamed).parts
    function = Function(body.dice.name("g"), Generics(tuple(renamed.values())), tuple(parameters), result)
    body.scope.world.items.append(write_function(body.scope.at_top(), function, 0))
    return function.name


def _constructor(body: Body, bound: Bound) -> str:
    require(not bound.binder)
    *parameters, result = bound.goal.parts
    if parameters == [result]:
        return "core::convert::identity"
    cases = body.scope.world.cases(result) if result.form == Form.NAMED else []
    cases = [each for each in cases if parameters and list(each.fields) == parameters and not each.has_names]
    require(cases)
    return constructor(body, result, cases[0])


def closure_for(body: Body, bound: Bound) -> str:
    return body.first_of([(1, closure), (1.5, _function), (9, _constructor)], bound)
