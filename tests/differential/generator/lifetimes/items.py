"""What a program has declared so far, beginning with a few things of the library."""

from dataclasses import dataclass, field, replace

from differential.generator.lifetimes.terms import (
    ATOMIC,
    CALLABLE,
    COPY,
    INNER,
    OUTER,
    SELF,
    WORD,
    Bindings,
    Bound,
    Form,
    Generics,
    Term,
    lifetime,
    option,
    reference,
)


@dataclass(frozen=True)
class Case:
    path: str
    fields: tuple[Term, ...]
    has_names: bool = False

    def field_name(self, position: int) -> str:
        return f"{'m' * self.has_names}{position}"

    def spell(self, path: str, parts: list[str]) -> str:
        if self.has_names:
            return f"{path} {{ {', '.join(f'{self.field_name(at)}: {part}' for at, part in enumerate(parts))} }}"
        return f"{path}({', '.join(parts)})" if parts else path


@dataclass(frozen=True)
class Data:
    """A struct, which has one case, or an enum. Its bounds include those that its fields imply."""

    name: str
    generics: Generics
    cases: tuple[Case, ...]
    is_copy: bool

    @property
    def type(self) -> Term:
        return Term(Form.NAMED, self.name, self.generics.parameters)


@dataclass(frozen=True)
class Function:
    """A function, a constant or a closure."""

    name: str
    generics: Generics
    parameters: tuple[Term, ...] | None
    """None for a constant."""
    result: Term
    owner: Term | None = None
    """The type of its `impl`, or `Self`."""
    trait: Term | None = None
    outer: Generics = field(default_factory=Generics)
    """Those of its `impl` or trait."""
    has_receiver: bool = False
    template: str = ""
    """How to call one of the library."""
    takes_turbofish: bool = True
    names_closure: bool = True
    """Not where it takes an `impl Fn`."""

    def substitute(self, bindings: Bindings) -> "Function":
        return replace(
            self,
            generics=self.generics.substitute(bindings),
            parameters=self.parameters and tuple(each.substitute(bindings) for each in self.parameters),
            result=self.result.substitute(bindings),
            owner=self.owner and self.owner.substitute(bindings),
            trait=self.trait and self.trait.substitute(bindings),
        )


@dataclass(frozen=True)
class Trait:
    name: str
    generics: Generics
    """The bounds on `Self` are its supertraits."""
    output: str
    """The name of its associated type, if it has one."""
    output_bounds: tuple[Term, ...]
    functions: list[Function] = field(default_factory=list)
    defaults: set[str] = field(default_factory=set)

    @property
    def term(self) -> Term:
        return Term(Form.NAMED, self.name, self.generics.parameters)


@dataclass(frozen=True)
class Implementation:
    generics: Generics
    type: Term
    trait: Term
    output: Term


def _library() -> list[Function]:
    a, b, x = map(lifetime, "abx")
    items, pair = Term(Form.SLICE, "", (OUTER,)), Term(Form.ARRAY, "2", (OUTER,))
    shared, unique = reference(a, OUTER), reference(a, OUTER, "&mut ")
    mapper = Bound(CALLABLE, Term(Form.CALL, "FnMut", (OUTER, INNER)))

    def function(template: str, parameters: list[Term], result: Term, *bounds: Bound) -> Function:
        generics = Generics((a, b, OUTER, INNER, CALLABLE), bounds)
        generics = generics.used_by([*parameters, result, *(each.goal for each in bounds)])
        return Function("", generics, tuple(parameters), result, template=template)

    def best(key: Term) -> Function:
        bounds = Bound(OUTER, COPY), Bound(CALLABLE, Term(Form.CALL, "FnMut", (reference(x, OUTER), key)), (x,))
        template = "({0}).iter().copied().max_by_key({1})"
        return function(template, [reference(a, items), CALLABLE], option(OUTER), *bounds)

    return [
        function("core::convert::identity{turbofish}({0})", [OUTER], OUTER),
        function("core::mem::replace{turbofish}({0}, {1})", [unique, OUTER], OUTER),
        function("({0}).unwrap_or({1})", [option(OUTER), OUTER], OUTER),
        function("({0}).as_ref()", [reference(a, option(OUTER))], option(shared)),
        function("({0}).last_mut()", [reference(a, items, "&mut ")], option(unique)),
        function("({0}).iter().next()", [reference(a, items)], option(shared)),
        function("({0}).map({1})", [option(OUTER), CALLABLE], option(INNER), mapper),
        function("({0}).map({1})", [pair, CALLABLE], Term(Form.ARRAY, "2", (INNER,)), mapper),
        best(WORD),
        best(reference(b, WORD)),
    ]


def _iterator() -> Trait:
    trait, a = Trait("Iterator", Generics(), "Item", ()), lifetime("a")
    item = Term(Form.PROJECTION, trait.output, (SELF, trait.term))
    outer = Generics((SELF,), (Bound(SELF, trait.term),))
    receiver = reference(a, SELF, "&mut ")
    trait.functions.append(Function("next", Generics((a,)), (receiver,), option(item), SELF, trait.term, outer, True))
    return trait


LIBRARY = _library()
ITERATOR = _iterator()
OPTION = Data("Option", Generics((OUTER,)), (Case("Some", (OUTER,)), Case("None", ())), is_copy=True)


@dataclass
class World:
    data: dict[str, Data] = field(default_factory=lambda: {OPTION.name: OPTION})
    aliases: list[tuple[Term, Term]] = field(default_factory=list)
    """Each with what it stands for."""
    traits: dict[str, Trait] = field(default_factory=lambda: {ITERATOR.name: ITERATOR})
    implementations: list[Implementation] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    statics: list[tuple[str, Term]] = field(default_factory=list)
    items: list[str] = field(default_factory=list)

    def mentions_atomic(self, ty: Term) -> bool:
        fields = [each for case in self.cases(ty) for each in case.fields] if ty.form == Form.NAMED else []
        return ty == ATOMIC or any(map(self.mentions_atomic, [*ty.parts, *fields]))

    def cases(self, ty: Term) -> list[Case]:
        data = self.data[ty.name]
        bindings = dict(zip(data.generics.parameters, ty.parts, strict=True))
        return [
            Case(case.path, tuple(each.substitute(bindings) for each in case.fields), case.has_names)
            for case in data.cases
        ]
