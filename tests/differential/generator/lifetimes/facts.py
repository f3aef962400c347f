"""What follows from the bounds in scope. It may prove less than Rust does, but never more."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from differential.generator.lifetimes.items import Function, Implementation, World
from differential.generator.lifetimes.terms import (
    COPY,
    SELF,
    STATIC,
    WORD,
    Bindings,
    Bound,
    Form,
    Generics,
    Term,
    lifetime,
    unify,
)


class Stuck(Exception):
    """What was chosen can't be made valid, so the chooser must try something else."""


def require(condition: object) -> None:
    if not condition:
        raise Stuck


def _components(term: Term) -> list[Term]:
    """A type outlives a lifetime if all of these do."""
    if term.form in (Form.LIFETIME, Form.PARAMETER, Form.PROJECTION):
        return [term]
    return [each for part in term.parts for each in _components(part)]


@dataclass(frozen=True)
class Facts:
    world: World
    parameters: tuple[Term, ...] = ()
    bounds: tuple[Bound, ...] = ()

    @property
    def lifetimes(self) -> list[Term]:
        return [each for each in self.parameters if each.is_lifetime]

    def trait_bindings(self, ty: Term, trait: Term) -> dict[Term, Term]:
        return dict(zip((SELF, *self.world.traits[trait.name].generics.parameters), (ty, *trait.parts), strict=True))

    def trait_bounds(self, ty: Term, trait: Term) -> list[Bound]:
        """What must hold for `ty` to implement it."""
        bindings = self.trait_bindings(ty, trait)
        return [each.substitute(bindings) for each in self.world.traits[trait.name].generics.bounds]

    def needs_of_bound(self, ty: Term, trait: Term) -> list[Bound]:
        """What makes `ty: trait` well formed."""
        bindings = self.trait_bindings(ty, trait)
        own = [each for each in self.world.traits[trait.name].generics.bounds if each.subject != SELF]
        return [each.substitute(bindings) for each in own] + self.needs([trait])

    def output_bounds(self, ty: Term, trait: Term) -> list[Term]:
        bindings = self.trait_bindings(ty, trait)
        return [each.substitute(bindings) for each in self.world.traits[trait.name].output_bounds]

    def _consequences(self, bound: Bound) -> Iterator[Bound]:
        if bound.goal.is_lifetime:
            yield from (Bound(each, bound.goal) for each in _components(bound.subject))
            return
        yield bound
        if bound.goal.name in self.world.traits:
            for each in self.trait_bounds(bound.subject, bound.goal):
                if each.subject == bound.subject:
                    yield from self._consequences(each._replace(binder=bound.binder))

    def assume(self, generics: Generics) -> "Facts":
        bounds = tuple(each for bound in generics.bounds for each in self._consequences(bound))
        return replace(self, parameters=self.parameters + generics.parameters, bounds=self.bounds + bounds)

    def _reaches(self, component: Term, region: Term, seen: frozenset[Term]) -> bool:
        if component in (region, STATIC):
            return True
        shorter = [each.goal for each in self.bounds if each.subject == component and each.goal.is_lifetime]
        if component.form == Form.PROJECTION:
            shorter += [each for each in self.output_bounds(*component.parts) if each.is_lifetime]
            if all(self.outlives(part, region) for part in component.parts):
                return True
        return region in shorter or any(
            self._reaches(each, region, seen | {component}) for each in shorter if each not in seen
        )

    def outlives(self, term: Term, region: Term) -> bool:
        return all(self._reaches(each, region, frozenset()) for each in _components(term))

    def is_copy(self, ty: Term) -> bool:
        match ty.form:
            case Form.REFERENCE:
                return ty.name == "&"
            case Form.PARAMETER:
                return Bound(ty, COPY) in self.bounds
            case Form.PROJECTION:
                return COPY in self.output_bounds(*ty.parts)
            case Form.TUPLE | Form.ARRAY:
                return all(map(self.is_copy, ty.parts))
            case Form.NAMED:
                return self.world.data[ty.name].is_copy and all(map(self.is_copy, ty.parts))
        return ty == WORD or ty.is_lifetime

    def _implementation(self, ty: Term, trait: Term) -> tuple[Implementation, Bindings] | None:
        for each in self.world.implementations:
            bindings: dict[Term, Term] = {}
            header, wanted = (Term(Form.TUPLE, "", parts) for parts in ((each.type, each.trait), (ty, trait)))
            if unify(header, wanted, each.generics.parameters, bindings) and header.substitute(bindings) == wanted:
                return each, bindings
        return None

    def _assumption(self, ty: Term, trait: Term) -> Bound | None:
        for each in self.bounds:
            bindings: dict[Term, Term] = {}
            if each.subject == ty and unify(each.goal, trait, each.binder, bindings):
                instance = each._replace(binder=()).substitute(bindings)
                if instance.goal == trait:
                    return instance
        return None

    def holds(self, bound: Bound) -> bool:
        if bound.goal.is_lifetime:
            return self.outlives(bound.subject, bound.goal)
        if bound.goal == COPY:
            return self.is_copy(bound.subject)
        if bound.goal.form == Form.CALL:  # A closure is written to suit its bound.
            return True
        subject, goal, _, output = bound._replace(binder=()).substitute({x: lifetime(f"any{x}") for x in bound.binder})
        if not self._assumption(subject, goal):
            found = self._implementation(subject, goal)
            if not found or not self.hold(each.substitute(found[1]) for each in found[0].generics.bounds):
                return False
        return not output or self.normal(Term(Form.PROJECTION, output.name, (subject, goal))) == output.parts[0]

    def hold(self, bounds: Iterable[Bound]) -> bool:
        return all(map(self.holds, bounds))

    def normal(self, term: Term) -> Term:
        """Puts in the associated types that are known."""
        if term.form == Form.PROJECTION and term.parts[0].form != Form.PARAMETER:
            found = self._implementation(*term.parts)
            if not found:
                raise Stuck
            return found[0].output.substitute(found[1])
        if term.form == Form.PROJECTION and (assumed := self._assumption(*term.parts)) and assumed.output:
            return assumed.output.parts[0]
        return term._replace(parts=tuple(map(self.normal, term.parts))) if term.parts else term

    def normal_function(self, function: Function) -> Function:
        bounds = tuple(each._replace(goal=self.normal(each.goal)) for each in function.generics.bounds)
        return replace(
            function,
            generics=function.generics._replace(bounds=bounds),
            parameters=function.parameters and tuple(map(self.normal, function.parameters)),
            result=self.normal(function.result),
        )

    def needs(self, types: Iterable[Term]) -> list[Bound]:
        """What makes them well formed."""
        bounds = []
        for ty in (each for whole in types for each in whole.walk()):
            if ty.form == Form.REFERENCE:
                bounds += [Bound(each, ty.parts[0]) for each in _components(ty.parts[1])]
            elif ty.form == Form.NAMED and (data := self.world.data.get(ty.name)):
                bindings = dict(zip(data.generics.parameters, ty.parts, strict=True))
                bounds += [each.substitute(bindings) for each in data.generics.bounds]
        return bounds

    def _is_invariant(self, parameter: Term, ty: Term) -> bool:
        return any(
            parameter in part.walk() and (self._is_invariant_part(ty, at) or self._is_invariant(parameter, part))
            for at, part in enumerate(ty.parts)
        )

    def _is_invariant_part(self, ty: Term, position: int) -> bool:
        if ty.form == Form.NAMED and (data := self.world.data.get(ty.name)):
            parameter = data.generics.parameters[position]
            return any(self._is_invariant(parameter, each) for case in data.cases for each in case.fields)
        return ty.form == Form.PROJECTION or (ty.name == "&mut " and position == 1)

    def is_subtype(self, a: Term, b: Term) -> bool:
        if a == b:
            return True
        if a.is_lifetime:
            return self.outlives(a, b)
        if a[:2] != b[:2] or len(a.parts) != len(b.parts):
            return False
        return all(
            x == y or (self.is_subtype(x, y) and not self._is_invariant_part(a, at))
            for at, (x, y) in enumerate(zip(a.parts, b.parts, strict=True))
        )
