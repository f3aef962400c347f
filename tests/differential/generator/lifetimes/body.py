"""A function's variables and loans. Each block is a lifetime, and a loan lasts until its block ends."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from differential.generator.lifetimes.facts import Facts, Stuck, require
from differential.generator.lifetimes.scope import Rules, Scope
from differential.generator.lifetimes.terms import STATIC, Bound, Form, Generics, Term, lifetime

ANYWHERE = range(-9, 9)
Path = tuple[str | range, ...]
"""A variable, and then fields, `*`, and the positions of elements, which are negative from the end of a slice."""


@dataclass(frozen=True)
class Place:
    text: str
    type: Term
    path: Path
    limits: tuple[Term, ...]
    """A borrow of it can outlive none of these."""
    is_mutable: bool
    is_movable: bool = True
    is_shared: bool = False
    """Whether it is behind a shared reference."""

    @property
    def receiver(self) -> str:
        return self.text.lstrip("*")

    def part(self, step: str | range, ty: Term, suffix: str = "") -> "Place":
        is_movable = self.is_movable and step != ANYWHERE and self.type.form != Form.SLICE
        path = (*self.path, step)
        return Place(self.receiver + suffix, ty, path, self.limits, self.is_mutable, is_movable, self.is_shared)

    def target(self) -> "Place":
        region, ty = self.type.parts
        is_shared = self.is_shared or self.type.name == "&"
        limits = (*self.limits, region) if self.type.name != "&" and "*" in self.path else (region,)
        return Place(f"*{self.text}", ty, (*self.path, "*"), limits, not is_shared, False, is_shared)


class Loan(NamedTuple):
    path: Path
    is_unique: bool
    until: Term | None
    """None is the end of the statement."""


def _may_meet(a: str | range, b: str | range) -> bool:
    if isinstance(a, str) or isinstance(b, str):
        return a == b
    return (a.start < 0) != (b.start < 0) or max(a.start, b.start) < min(a.stop, b.stop)


class Body:
    def __init__(self, scope: Scope, result: Term) -> None:
        self.scope, self.dice, self.result = scope, scope.dice, result
        self.variables: list[Place] = []
        self.loans: list[Loan] = []
        self.lines: list[str] = []
        """Of the innermost block. An expression may add the variables that it needs."""
        self.region = STATIC
        """That block's lifetime, or `'static` in a constant."""
        self.is_promoted = False
        self.closure: tuple[Bound, str] | None = None
        """The bound and the name of a parameter that can be called."""

    @property
    def facts(self) -> Facts:
        return self.scope.facts

    @property
    def is_constant(self) -> bool:
        return self.region == STATIC

    def declare(self, name: str, ty: Term, *, is_mutable: bool = False) -> Place:
        self.variables.append(Place(name, ty, (name,), (self.region,), is_mutable))
        return self.variables[-1]

    def _parts(self, place: Place) -> Iterator[Place]:
        yield place
        ty = place.type
        if ty.form == Form.REFERENCE:
            yield from self._parts(place.target())
        elif ty.form in (Form.ARRAY, Form.SLICE):
            yield from self._parts(place.part(ANYWHERE, ty.parts[0], "[0]"))
        elif ty.form == Form.TUPLE:
            for at, field in enumerate(ty.parts):
                yield from self._parts(place.part(str(at), field, f".{at}"))
        elif ty.form == Form.NAMED and len(cases := self.scope.world.cases(ty)) == 1:
            for at, field in enumerate(cases[0].fields):
                yield from self._parts(place.part(str(at), field, f".{cases[0].field_name(at)}"))

    def place(self, accepts: Callable[[Place], bool], roots: Sequence[Place] = ()) -> Place:
        """Later variables are likelier."""
        found = [place for root in roots or self.variables for place in self._parts(root) if accepts(place)]
        require(found)
        return found[max(self.dice.between(0, len(found) - 1) for _ in range(2))]

    def is_free(self, place: Place, *, is_unique: bool = False) -> bool:
        return not any(
            (is_unique or each.is_unique) and all(map(_may_meet, each.path, place.path)) for each in self.loans
        )

    def can_match(self, place: Place) -> bool:
        """Its parts may be lent or moved, since a pattern needn't look at them."""
        whole = [each for each in self.loans if each.is_unique and len(each.path) <= len(place.path)]
        return not any(all(map(_may_meet, each.path, place.path)) for each in whole)

    def can_take(self, place: Place) -> bool:
        if self.facts.is_copy(place.type):
            return self.is_free(place)
        return place.is_movable and self.is_free(place, is_unique=True)

    def read(self, place: Place) -> None:
        self.loans.append(Loan(place.path, False, None))

    def take(self, place: Place) -> str:
        """A move is a loan that never ends."""
        if self.facts.is_copy(place.type):
            self.read(place)
        else:
            self.loans.append(Loan(place.path, True, STATIC))
        return place.text

    def can_write(self, place: Place) -> bool:
        return place.is_mutable and self.is_free(place, is_unique=True)

    def can_lend(self, place: Place, mode: str, region: Term) -> bool:
        is_free = self.is_free(place) if mode == "&" else self.can_write(place)
        return is_free and all(self.facts.outlives(each, region) for each in (*place.limits, place.type))

    def lend(self, place: Place, mode: str, region: Term) -> str:
        self.loans.append(Loan(place.path, mode != "&", None if place.is_shared else region))
        return mode + place.text

    def end_statement(self, text: str) -> None:
        self.lines += [text] if text else []
        self.loans = [each for each in self.loans if each.until]

    @contextmanager
    def block(self) -> Iterator[list[str]]:
        outer = self.scope, self.region, self.lines, list(self.variables)
        region = lifetime(self.dice.name("_"))
        bounds = tuple(Bound(each, region) for each in self.facts.parameters)
        self.scope, self.region, self.lines = self.scope.assume(Generics((region,), bounds)), region, []
        try:
            yield self.lines
        finally:
            self.scope, self.region, self.lines, self.variables = outer
            self.loans = [each for each in self.loans if each.until != region]

    def first_of(self, rules: Rules, *arguments: object) -> str:
        """Tries the rules in a random order, heavier ones sooner, and undoes what those that get stuck did."""
        for _, rule in sorted(rules, key=lambda each: self.dice.random.expovariate(each[0])):
            loans, lines, variables = list(self.loans), len(self.lines), len(self.variables)
            try:
                return rule(self, *arguments)
            except Stuck:
                self.loans = loans
                del self.lines[lines:], self.variables[variables:]
        raise Stuck

    def value(self, ty: Term, depth: int = 2) -> str:
        """`depth` bounds the rules that don't make the type smaller."""
        return self.first_of(self.scope.grammar.expressions, ty, depth)

    def statements(self, count: int, depth: int) -> None:
        for _ in range(count):
            self.end_statement(self.first_of(self.scope.grammar.statements, depth))
