"""Chooses a function's signature, and writes the function."""

from collections.abc import Sequence
from dataclasses import replace

from differential.generator.lifetimes.body import Body, Place
from differential.generator.lifetimes.expressions import observe
from differential.generator.lifetimes.facts import require
from differential.generator.lifetimes.items import Function
from differential.generator.lifetimes.scope import Scope, persist
from differential.generator.lifetimes.terms import (
    CALLABLE,
    COPY,
    INNER,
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
    unify,
    within,
)
from differential.generator.writer import braces

BOUND_LIFETIMES = lifetime("x"), lifetime("y")


def _trait_bounds(scope: Scope, subject: Term) -> list[Bound]:
    """One that some `impl` may meet, and those that it needs."""
    dice, binder = scope.dice, BOUND_LIFETIMES[:1]
    model = dice.choose(scope.world.implementations)
    trait = scope.world.traits[model.trait.name]
    whole = Term(Form.TUPLE, "", (model.trait, Term(Form.OUTPUT, trait.output, (model.output,))))
    if dice.chance(0.4):
        whole = whole.substitute(dict.fromkeys(model.generics.lifetimes[:1], binder[0]))
    goal, output = scope.instance(whole, model.generics.parameters, 0).parts
    require(all(each.form != Form.PROJECTION and each != SELF for each in within([goal, output])))
    has_output = trait.output and dice.chance(0.4) and (binder[0] in goal.walk() or binder[0] not in output.walk())
    bound = Bound(subject, goal, binder * (binder[0] in goal.walk()), output if has_output else None)
    needed = scope.facts.needs_of_bound(subject, goal) + scope.facts.needs([output] if has_output else [])
    require(all(binder[0] not in each.terms for each in needed))
    return [bound, *needed]


def choose_generics(scope: Scope, lifetimes: int, parameter: Term | None, *, has_traits: bool = False) -> Generics:
    dice = scope.dice
    own = [each for each in map(lifetime, "abcdef") if each not in scope.facts.parameters][:lifetimes]
    scope = scope.assume(Generics(tuple(own)))
    bounds = []
    for each in own:
        if dice.chance(0.35) and (other := scope.lifetime()) != each:
            bounds.append(Bound(each, other) if other == STATIC or dice.chance(0.5) else Bound(other, each))
    if own and SELF in scope.facts.parameters and dice.chance(0.15):
        bounds.append(Bound(SELF, dice.choose(own)))
    if parameter:
        bounds += [Bound(parameter, goal) for goal in (COPY, scope.lifetime()) if dice.chance(0.35)]
        if has_traits and scope.world.implementations and dice.chance(0.7):
            bounds += _trait_bounds(scope, parameter)
    return Generics((*own, *filter(None, [parameter]))).bounded(bounds)


def result_from(scope: Scope, parameters: Sequence[Term]) -> Term:
    """Mostly a type that the parameters can give a value of, with nothing to spare."""
    dice, facts = scope.dice, scope.facts
    if dice.chance(0.25):
        return WORD if dice.chance(0.3) else scope.valid_type(1)
    body = Body(scope, WORD)
    with body.block():
        place = body.place(lambda _: True, [body.declare(f"a{at}", ty) for at, ty in enumerate(parameters)])
        ty, region, mode = place.type, scope.lifetime(), dice.choose(["&", "&", "&mut "])
        if body.can_lend(place, mode, region) and dice.chance(0.8):
            ty = reference(region, ty, mode)
        else:
            require(body.can_take(place) and (ty != WORD or dice.chance(0.1)))
    shorter = ty.substitute({scope.lifetime(): scope.lifetime()})
    ty = shorter if facts.is_subtype(ty, shorter) else ty
    if dice.chance(0.4):
        data = dice.choose(list(scope.world.data.values()))
        bindings: dict[Term, Term] = {}
        fields = dice.choose(data.cases).fields
        require(fields and unify(dice.choose(fields), ty, data.generics.parameters, bindings))
        unbound = {each: scope.instance(each, [each]) for each in data.generics.parameters if each not in bindings}
        ty = data.type.substitute(bindings | unbound)
    require(facts.hold(facts.needs([ty])))
    return ty


def _closure_bound(scope: Scope) -> Bound:
    dice, kind = scope.dice, scope.dice.choose(["Fn", "Fn", "FnMut", "FnOnce"])
    if dice.chance(0.3):  # One that a constructor suits.
        data = dice.choose(list(scope.world.data.values()))
        ty = scope.instance(data.type, data.generics.parameters)
        parts = (*dice.choose(scope.world.cases(ty)).fields, ty)
        require(scope.facts.hold(scope.facts.needs(parts)))
        return Bound(CALLABLE, Term(Form.CALL, kind, parts))
    binder = BOUND_LIFETIMES[: dice.choose([0, 1, 1, 1, 2])]
    parameters = [
        reference(each, scope.valid_type(dice.between(0, 1)), dice.choose(["&", "&", "&mut "])) for each in binder
    ]
    parameters += [scope.valid_type(1) for _ in range(dice.between(int(not binder), 1))]
    inner = scope.assume(Generics(binder))
    inner = inner.assume(inner.implied_by(parameters))
    goal = Term(Form.CALL, kind, (*parameters, persist(10, lambda: result_from(inner, parameters))))
    if dice.chance(0.5) and {SELF, OUTER}.isdisjoint(within(parameters)):  # An `impl` may put lifetimes in those.
        unnamed = _unnamed(scope, binder, parameters, goal.parts[-1])
        return Bound(CALLABLE, goal.substitute(unnamed), tuple(each.substitute(unnamed) for each in binder))
    return Bound(CALLABLE, goal, binder)


def choose_signature(scope: Scope, owner: Term | None = None) -> Function:
    dice = scope.dice
    generics = choose_generics(scope, dice.choose([1, 2, 2, 3]), INNER if dice.chance(0.3) else None, has_traits=True)
    scope = scope.assume(generics)
    parameters = [scope.type() for _ in range(dice.between(1, 2))]
    if INNER in generics.parameters:
        parameters.append(dice.choose([INNER, reference(scope.lifetime(), INNER), option(INNER)]))
    has_receiver = owner is not None and dice.chance(0.65)
    if owner and has_receiver:
        region = dice.choose([generics.parameters[0], generics.parameters[0], scope.lifetime()])
        parameters.insert(0, dice.choose([owner, *(reference(region, owner, mode) for mode in ("&", "&", "&mut "))]))
    made = None
    if owner and owner.form == Form.NAMED and dice.chance(0.35):  # It makes a value like its own.
        made = owner.substitute({scope.lifetime(): scope.lifetime()})
        parameters += dice.choose(scope.world.cases(made)).fields
    scope = scope.assume(scope.implied_by([*parameters, made or WORD]))
    result = made or persist(10, lambda: result_from(scope, parameters))
    if dice.chance(0.3):
        generics = generics.join(Generics((CALLABLE,), (_closure_bound(scope),)))
        parameters.append(CALLABLE)
    function = Function(dice.name("g"), generics, tuple(parameters), result, owner, has_receiver=has_receiver)
    return replace(function, names_closure=dice.chance(0.6))


def _unnamed(
    scope: Scope, lifetimes: Sequence[Term], parameters: Sequence[Term], result: Term, *, has_receiver: bool = False
) -> dict[Term, Term]:
    """Renames those that the rules of elision would put back."""
    given = [each for each in within(parameters) if each.is_lifetime]
    if has_receiver:
        source = parameters[0].parts[0] if parameters[0].form == Form.REFERENCE else None
    else:
        source = given[0] if len(given) == 1 else None
    return {
        each: lifetime(scope.dice.name("_"))
        for each in lifetimes
        if given.count(each) == 1 and (each == source or each not in result.walk())
    }


def _with_elision(scope: Scope, function: Function) -> Function:
    generics, parameters = function.generics, function.parameters or ()
    free = [each for each in generics.lifetimes if each not in generics.bounded_terms and scope.dice.chance(0.4)]
    unnamed = _unnamed(scope, free, parameters, function.result, has_receiver=function.has_receiver)
    return function.substitute(unnamed)


def enter(scope: Scope, generics: Generics, signature: Sequence[Term]) -> Scope:
    """The scope of a function's or a closure's body."""
    return scope.assume(generics.bounded(scope.facts.needs(signature)))


def write_body(body: Body, variables: Sequence[Place], size: int) -> str:
    """The statements and the result, in the block that has the parameters."""
    body.lines.append("let mut sum = 0u64;")
    body.variables[:0] = [Place(name, ty, (name,), (STATIC,), False, False) for name, ty in body.scope.world.statics]
    first = len(body.variables)
    body.statements(size, 2)
    observe(body, [*body.variables[first:], *variables[:size]])
    result = body.value(body.result)
    return braces(*body.lines, result)


def write_function(scope: Scope, function: Function, size: int | None) -> str:
    """With no `size`, it has no body."""
    function = _with_elision(scope, function)
    generics, parameters = function.generics, function.parameters or ()
    scope = enter(scope, generics, [*parameters, function.result])
    closure = next((each for each in generics.bounds if each.subject == CALLABLE), None)
    if not function.names_closure:
        generics = generics.used_by([each for each in generics.parameters if each != CALLABLE])
    listed, clause = scope.declare(generics)
    body = Body(scope, function.result)
    with body.block():
        heads = []
        for at, ty in enumerate(parameters):
            name, is_mutable = scope.dice.name("a"), size is not None and scope.dice.chance(0.5)
            if closure and ty == CALLABLE:
                body.closure = closure, name
                spelt = ty if function.names_closure else f"impl {closure.quantifier}{closure.goal}"
                heads.append(f"{'mut ' * (size is not None)}{name}: {spelt}")
            elif at == 0 and function.has_receiver:
                heads.append(
                    "self" if ty == function.owner else str(reference(ty.parts[0], Term(Form.NAMED, "self"), ty.name))
                )
                body.declare("self", ty)
            else:
                heads.append(f"{'mut ' * is_mutable}{name}: {scope.spell(ty)}")
                body.declare(name, ty, is_mutable=is_mutable)
        head = f"fn {function.name}{listed}({', '.join(heads)}) -> {scope.spell(function.result)}{clause}"
        return f"{head};" if size is None else f"{head} {write_body(body, list(body.variables), size)}"
