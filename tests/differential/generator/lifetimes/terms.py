"""Lifetimes, types and traits as one kind of tree, and the bounds between them. `str` spells each."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple


class Form(Enum):
    LIFETIME = auto()
    PARAMETER = auto()
    SCALAR = auto()
    REFERENCE = auto()
    """Named `&` or `&mut `, of a lifetime and a type."""
    TUPLE = auto()
    ARRAY = auto()
    """Named by its length."""
    SLICE = auto()
    NAMED = auto()
    """A struct, an enum, an alias or a trait."""
    PROJECTION = auto()
    """An associated type, of a type and a trait."""
    OUTPUT = auto()
    """What a bound says that an associated type is."""
    CALL = auto()
    """`Fn`, `FnMut` or `FnOnce`, of the parameters and then the result."""


class Term(NamedTuple):
    form: Form
    name: str = ""
    parts: tuple["Term", ...] = ()

    def __str__(self) -> str:
        parts = [str(each) for each in self.parts]
        match self.form:
            case Form.REFERENCE:
                return f"&{parts[0]} {self.name[1:]}{parts[1]}"
            case Form.TUPLE:
                return f"({', '.join(parts)})"
            case Form.ARRAY:
                return f"[{parts[0]}; {self.name}]"
            case Form.SLICE:
                return f"[{parts[0]}]"
            case Form.PROJECTION:
                return f"<{parts[0]} as {parts[1]}>::{self.name}"
            case Form.OUTPUT:
                return f"{self.name} = {parts[0]}"
            case Form.CALL:
                return f"{self.name}({', '.join(parts[:-1])}) -> {parts[-1]}"
        return self.name + angled(parts)

    @property
    def is_lifetime(self) -> bool:
        return self.form == Form.LIFETIME

    @property
    def is_unnamed(self) -> bool:
        return self.name.startswith("'_")

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def substitute(self, bindings: "Bindings") -> "Term":
        if not self.parts:
            return bindings.get(self, self)
        return Term(self.form, self.name, tuple(part.substitute(bindings) for part in self.parts))


Bindings = Mapping[Term, Term]


class Bound(NamedTuple):
    """`subject` outlives a lifetime or implements a trait, for all choices of the lifetimes in `binder`."""

    subject: Term
    goal: Term
    binder: tuple[Term, ...] = ()
    output: Term | None = None

    def substitute(self, bindings: Bindings) -> "Bound":
        free = {name: term for name, term in bindings.items() if name not in self.binder} if self.binder else bindings
        output = self.output and self.output.substitute(free)
        return Bound(self.subject.substitute(bindings), self.goal.substitute(free), self.binder, output)

    @property
    def terms(self) -> list[Term]:
        return within(filter(None, [self.subject, self.goal, self.output]))

    @property
    def demand(self) -> str:
        return str(self.goal._replace(parts=(*self.goal.parts, self.output)) if self.output else self.goal)

    @property
    def quantifier(self) -> str:
        named = [each for each in self.binder if not each.is_unnamed]
        return f"for{angled(named)} " if named else ""


class Generics(NamedTuple):
    parameters: tuple[Term, ...] = ()
    """Lifetimes come first."""
    bounds: tuple[Bound, ...] = ()

    def join(self, other: "Generics") -> "Generics":
        return Generics(self.parameters + other.parameters, self.bounds + other.bounds)

    def bounded(self, bounds: Iterable[Bound]) -> "Generics":
        return Generics(self.parameters, tuple(dict.fromkeys([*self.bounds, *bounds])))

    def substitute(self, bindings: Bindings) -> "Generics":
        parameters = tuple(each.substitute(bindings) for each in self.parameters)
        return Generics(parameters, tuple(each.substitute(bindings) for each in self.bounds))

    def used_by(self, terms: Sequence[Term]) -> "Generics":
        unused = set(self.parameters) - set(within(terms))
        kept = [each for each in self.bounds if unused.isdisjoint(each.terms)]
        return Generics(tuple(each for each in self.parameters if each not in unused), tuple(kept))

    @property
    def lifetimes(self) -> list[Term]:
        return [each for each in self.parameters if each.is_lifetime]

    @property
    def bounded_terms(self) -> list[Term]:
        return [term for each in self.bounds for term in each.terms]


def angled(items: Sequence[object]) -> str:
    return f"<{', '.join(map(str, items))}>" if items else ""


def within(terms: Iterable[Term]) -> list[Term]:
    return [each for term in terms for each in term.walk()]


def lifetime(name: str) -> Term:
    """One whose name starts with `_` is left for the compiler to find: see `without_unnamed`."""
    return Term(Form.LIFETIME, f"'{name}")


def without_unnamed(text: str) -> str:
    return re.sub(r"'_\d+", "'_", re.sub(r"&'_\d+ ", "&", text))


def reference(region: Term, target: Term, mode: str = "&") -> Term:
    return Term(Form.REFERENCE, mode, (region, target))


def option(inner: Term) -> Term:
    return Term(Form.NAMED, "Option", (inner,))


def unify(pattern: Term, term: Term, variables: Sequence[Term], bindings: dict[Term, Term]) -> bool:
    """Whether the two have one shape. Each variable is bound where it first stands, and lifetimes aren't compared."""
    if pattern in variables and pattern not in bindings:
        bindings[pattern] = term
        return term.form != Form.SLICE
    if pattern in variables:
        return unify(bindings[pattern], term, (), {})
    if pattern.is_lifetime:
        return True
    if pattern[:2] != term[:2] or len(pattern.parts) != len(term.parts):
        return False
    return all(unify(a, b, variables, bindings) for a, b in zip(pattern.parts, term.parts, strict=True))


STATIC = lifetime("static")
WORD = Term(Form.SCALAR, "u64")
ATOMIC = Term(Form.SCALAR, "AtomicU64")
COPY = Term(Form.NAMED, "Copy")
SELF = Term(Form.PARAMETER, "Self")
OUTER, INNER, CALLABLE = (Term(Form.PARAMETER, name) for name in "TUF")
"""The type parameter of an item, that of a function, and a function's closure."""
