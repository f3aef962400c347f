"""Chooses and spells types among the generics that are in scope."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from differential.generator.lifetimes.facts import Facts, Stuck, require
from differential.generator.lifetimes.items import Trait, World
from differential.generator.lifetimes.terms import (
    ATOMIC,
    CALLABLE,
    SELF,
    STATIC,
    WORD,
    Bound,
    Form,
    Generics,
    Term,
    angled,
    reference,
    unify,
)
from differential.generator.writer import Dice

Result = TypeVar("Result")


def persist(tries: int, attempt: Callable[[], Result]) -> Result:
    for _ in range(tries - 1):
        try:
            return attempt()
        except Stuck:
            continue
    return attempt()


Rules = Sequence[tuple[float, Callable[..., str]]]


@dataclass(frozen=True)
class Grammar:
    expressions: Rules
    statements: Rules


@dataclass(frozen=True)
class Scope:
    dice: Dice
    grammar: Grammar
    facts: Facts
    shorthands: tuple[tuple[Term, Term], ...] = ()
    """`Self` and its associated type, each with what it stands for."""

    @property
    def world(self) -> World:
        return self.facts.world

    def assume(self, generics: Generics) -> "Scope":
        return replace(self, facts=self.facts.assume(generics))

    def at_top(self) -> "Scope":
        return Scope(self.dice, self.grammar, Facts(self.world))

    def is_self(self, ty: Term) -> bool:
        return (SELF, ty) in self.shorthands

    def lifetime(self) -> Term:
        known = self.facts.lifetimes
        return self.dice.choose(known) if known and self.dice.chance(0.9) else STATIC

    def _opaque_types(self) -> list[Term]:
        types = [each for each in self.facts.parameters if not each.is_lifetime and each != CALLABLE]
        for bound in self.facts.bounds:
            trait = self.world.traits.get(bound.goal.name)
            if trait and trait.output and not bound.binder and not bound.output:
                types.append(Term(Form.PROJECTION, trait.output, (bound.subject, bound.goal)))
        return types

    def instance(self, term: Term, parameters: Sequence[Term], depth: int = 1) -> Term:
        return term.substitute({each: self.lifetime() if each.is_lifetime else self.type(depth) for each in parameters})

    def trait_instance(self, trait: Trait, subject: Term) -> tuple[Term, list[Bound]]:
        """With the bounds that must stand beside one that names it."""
        goal = self.instance(trait.term, trait.generics.parameters)
        require(all(each.form != Form.PROJECTION and each != SELF for each in goal.walk()))
        return goal, self.facts.needs_of_bound(subject, goal)

    def type(self, depth: int = 2) -> Term:
        """It needn't be well formed."""
        dice = self.dice
        if (opaque := self._opaque_types()) and dice.chance(0.25):
            return dice.choose(opaque)
        if depth <= 0 or dice.chance(0.12):
            return WORD if dice.chance(0.96) else ATOMIC
        match dice.choose("&&&&&&mmdddta"):
            case "d":
                data = dice.choose(list(self.world.data.values()))
                return self.instance(data.type, data.generics.parameters, depth - 1)
            case "t":
                return Term(Form.TUPLE, "", (self.type(depth - 1), self.type(depth - 1)))
            case "a":
                return Term(Form.ARRAY, str(dice.between(1, 3)), (self.type(depth - 1),))
            case kind:
                region, target = self.lifetime(), self.type(depth - 1 if dice.chance(0.55) else 0)
                if dice.chance(0.4 if kind == "m" else 0.2):
                    target = Term(Form.SLICE, "", (target,))
                return reference(region, target, "&mut " if kind == "m" and region != STATIC else "&")

    def valid_type(self, depth: int = 2) -> Term:
        def attempt() -> Term:
            ty = self.type(depth)
            require(self.facts.hold(self.facts.needs([ty])))
            return ty

        return persist(20, attempt)

    def implied_by(self, types: Sequence[Term]) -> Generics:
        """The bounds that a declaration gets from the types in it."""
        bounds = [each for each in self.facts.needs(types) if not self.facts.holds(each)]
        for bound in bounds:
            require(bound.goal.is_lifetime and bound.goal != STATIC)
            require(all(each.form != Form.PROJECTION for each in bound.subject.walk()))
        return Generics((), tuple(bounds))

    def _abbreviated(self, term: Term) -> Term:
        for short, meaning in self.shorthands:
            if term == meaning and self.dice.chance(0.6 if term.parts else 0.2):
                return short
        for alias, meaning in self.world.aliases:
            bindings: dict[Term, Term] = {}
            is_alike = unify(meaning, term, alias.parts, bindings) and meaning.substitute(bindings) == term
            if is_alike and self.dice.chance(0.5):
                return alias.substitute(bindings)
        if (
            term.form == Form.PROJECTION
            and Bound(term.parts[0], term.parts[1]) in self.facts.bounds
            and self.dice.chance(0.6)
        ):
            return Term(Form.NAMED, f"{term.parts[0]}::{term.name}")
        return term._replace(parts=tuple(map(self._abbreviated, term.parts)))

    def spell(self, term: Term) -> str:
        return str(self._abbreviated(term))

    def turbofish(self, arguments: Sequence[Term]) -> str:
        return f"::{angled([self.spell(each) for each in arguments])}" if arguments else ""

    def declare(self, generics: Generics) -> tuple[str, str]:
        """The list of parameters, and the `where` clause. Either may have a parameter's bounds."""
        inline: dict[Term, list[str]] = {each: [] for each in generics.parameters if not each.is_unnamed}
        clauses = []
        for bound in generics.bounds:
            if bound.subject in inline and self.dice.chance(0.6):
                inline[bound.subject].append(f"{bound.quantifier}{bound.demand}")
            elif self.dice.chance(0.5):
                clauses.append(f"{bound.subject}: {bound.quantifier}{bound.demand}")
            else:
                clauses.append(f"{bound.quantifier}{bound.subject}: {bound.demand}")
        listed = [f"{name}{colon(goals)}" for name, goals in inline.items()]
        return angled(listed), f" where {', '.join(clauses)}" if clauses else ""


def colon(goals: Sequence[object]) -> str:
    return f": {' + '.join(map(str, goals))}" if goals else ""
