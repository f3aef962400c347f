"""Writes expressions and statements by choosing among weighted rules. A rule gives None where it doesn't apply."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from differential.generator.scope import Scope, Variable
from differential.generator.types import BOOL, UNIT, Array, Length, Option, Tuple, Type

Item = TypeVar("Item")
ExpressionRule = Callable[["Writer", Scope, Type], str | None]
StatementRule = Callable[["Writer", Scope], str | None]


@dataclass(frozen=True)
class Grammar:
    leaf: Callable[["Writer", Scope, Type], str]
    expressions: Sequence[tuple[float, ExpressionRule]]
    statements: Sequence[tuple[float, StatementRule]]


def braces(*lines: str) -> str:
    return "\n".join(["{", *filter(None, lines), "}"])


class Dice:
    """Random choices, and fresh names."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self._names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def choose(self, items: Sequence[Item]) -> Item:
        return self.random.choice(items)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def some_of(self, items: Sequence[Item], at_least: int = 1) -> list[Item]:
        return self.random.sample(items, self.between(at_least, len(items)))

    def name(self, prefix: str = "v") -> str:
        self._names += 1
        return f"{prefix}{self._names}"


class Writer(Dice):
    """An expression has its type with no help from its context, and needs no more parentheses."""

    def __init__(self, seed: int, grammar: Grammar, *, checks_overflow: bool) -> None:
        super().__init__(seed)
        self.checks_overflow = checks_overflow
        self.fuel = 0
        """How many more rules the current function may use."""
        self._leaf = grammar.leaf
        self._expressions = self._skewed(grammar.expressions)
        self._statements = self._skewed(grammar.statements)

    def _skewed(self, rules: Sequence[tuple[float, Item]]) -> list[tuple[float, Item]]:
        """Each program favours a few rules, which then meet each other more often than an even mix would let them."""
        return [(weight * self.choose([0.3, 1, 1, 3]), rule) for weight, rule in rules]

    def _in_random_order(self, rules: Sequence[tuple[float, Item]]) -> Iterator[Item]:
        weights = [weight for weight, _ in rules]
        for _ in range(20):
            yield self.random.choices(rules, weights)[0][1]

    def risks_fault(self) -> bool:
        return self.chance(0.08)

    def type(self, scope: Scope) -> Type:
        if scope.variables and self.chance(0.25):
            ty = self.choose(scope.variables).type
            if isinstance(ty, Array | Tuple | Option):
                return ty
        if scope.generics and self.chance(0.45):
            return self.choose(scope.generics)
        return self.choose(scope.world.types)

    def array_of(self, element: Type) -> Array:
        return Array(element, Length(self.between(2, 4)))

    def expression(self, scope: Scope, ty: Type) -> str:
        ty = scope.resolve(ty)
        if scope.depth > 0 and self.fuel > 0 and self.chance(0.7):
            self.fuel -= 1
            for rule in self._in_random_order(self._expressions):
                if text := rule(self, scope.deeper(), ty):
                    return text
        return self.leaf(scope, ty)

    def leaf(self, scope: Scope, ty: Type) -> str:
        return self._leaf(self, scope, scope.resolve(ty))

    def condition(self, scope: Scope) -> str:
        return self.expression(scope, BOOL)

    def statement(self, scope: Scope) -> str:
        self.fuel -= 1
        for rule in self._in_random_order(self._statements):
            if text := rule(self, scope.deeper()):
                return text
        return ""

    def let(self, scope: Scope, ty: Type) -> tuple[str, Variable]:
        variable = Variable(self.name(), ty, is_mutable=self.chance(0.7))
        annotation = f": {ty}" if self.chance(0.6) else ""
        return (
            f"let {'mut ' * variable.is_mutable}{variable.name}{annotation} = {self.expression(scope, ty)};",
            variable,
        )

    def observe(self, scope: Scope, variables: Sequence[Variable]) -> list[str]:
        """Most values reach the checksum. The others are dead, or die early."""
        return [f"note({each.place}, log);" for each in variables if scope.has_log and self.chance(0.7)]

    def block(self, scope: Scope, ty: Type = UNIT, *, first: str = "", length: int = 0) -> str:
        lines = [first]
        declared: list[Variable] = []
        for position in range(length or self.between(int(ty == UNIT), 3)):
            if position > 0 and (self.fuel <= 0 or scope.depth <= 0):
                break
            if self.chance(0.3 if position > 0 or length else 0.1):
                line, variable = self.let(scope, self.type(scope))
                declared.append(variable)
                scope = scope.declare(variable)
                lines.append(line)
            else:
                lines.append(self.statement(scope))
        lines += self.observe(scope, declared)
        return braces(*lines, "" if ty == UNIT else self.expression(scope, ty))

    def arm(self, scope: Scope, ty: Type) -> str:
        return self.block(scope, ty) if ty == UNIT or self.chance(0.3) else self.expression(scope, ty)

    def exit(self, scope: Scope) -> str:
        """Later exits, which leave less, are likelier."""
        chosen = scope.exits[max(self.between(0, len(scope.exits) - 1) for _ in range(2))]
        return chosen.text if chosen.type is None else f"{chosen.text} {self.expression(scope.deeper(), chosen.type)}"
