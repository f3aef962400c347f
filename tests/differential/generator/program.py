"""Generates a whole program from a seed, and joins programs into a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from differential.generator import arithmetic, calls, closures, control, effects, patterns, uneven, values
from differential.generator.declarations import MEMBER, VARIANT_GENERICS, declare_world, variant_types
from differential.generator.indexing import indexing_items
from differential.generator.kernels import WORDS_PER_CELL, cell_and_kernels, must_cut
from differential.generator.lifetimes.program import lifetime_items
from differential.generator.scope import Exit, Function, Parameter, Scope, Variable, World
from differential.generator.types import FLOATS, HALVES, INTEGERS, UNIT, Generic, Option, Slice, Struct, Type
from differential.generator.writer import Grammar, Writer, braces

GRAMMAR = Grammar(
    values.leaf,
    [rule for module in (values, arithmetic, patterns, control, calls, closures) for rule in module.EXPRESSIONS],
    [rule for module in (effects, patterns, control, calls, closures) for rule in module.STATEMENTS],
)
GRAMMAR_WITH_LOOPS = replace(GRAMMAR, statements=[*GRAMMAR.statements, *uneven.STATEMENTS])
ALLOW_CERTAIN_FAULTS = "#![allow(arithmetic_overflow, unconditional_panic)]\n"


@dataclass(frozen=True)
class Program:
    """The body of a module with `pub fn checksum(input: &[u64]) -> u64`."""

    seed: int
    text: str

    @property
    def module(self) -> str:
        return f"p{self.seed}"


def checks_overflow(seed: int) -> bool:
    return seed % 5 == 4


def _signature(w: Writer, scope: Scope, name: str) -> Function:
    """Most `poly fn`s are ones that a selector can call in any variant. The others are for `::[_]`."""
    world = scope.world
    generic = Generic("G") if w.chance(0.25) else None
    is_uniform = bool(scope.variants) and w.chance(0.6)
    pool = replace(scope, generics=(() if is_uniform else scope.generics) + ((generic,) * 3 if generic else ()))
    parameters = []
    for _ in range(w.between(1, 3)):
        ty, mode = w.type(pool), w.choose(["", "", "", "&", "&mut ", "&mut "])
        parameters.append(Parameter(Slice(ty) if mode and w.chance(0.3) else ty, mode))
    if scope.variants and w.chance(0.6):
        parameters[0] = Parameter(calls.SUPPLIED, w.choose(["", "", "&", "&mut "]))
    is_method = w.chance(0.2)
    if is_method:
        owner = next(ty for ty in world.types if isinstance(ty, Struct))
        parameters.insert(0, Parameter(owner, w.choose(["", "&", "&mut "])))
    results: list[Type] = [w.type(pool), w.type(pool), Option(w.type(pool)), UNIT, *[MEMBER] * bool(scope.variants)]
    return Function(name, tuple(parameters), w.choose(results), scope.variants, generic, is_method)


def _head(world: World, function: Function, parameters: list[str]) -> str:
    name = function.name + (f"<{function.generic}: Value>" if function.generic else "")
    rest = f"({', '.join(parameters)}, log: &mut u64) -> {function.result}"
    if not function.variants:
        return f"fn {name}{rest}"
    variants = [f"{each}<{', '.join(map(str, world.bindings[each].values()))}>" for each in function.variants]
    return f"poly<{VARIANT_GENERICS}> fn {name}[{', '.join(variants)}]{rest}"


def _body(w: Writer, scope: Scope, result: Type, size: int) -> str:
    """A few variables, and then statements that each have their own share of `size`."""
    lines = []
    for _ in range(w.between(2, 3)):
        w.fuel = w.between(0, 1)
        line, variable = w.let(scope, w.type(scope))
        lines.append(line)
        scope = scope.declare(variable)
    steps = []
    if scope.functions:  # Nothing else makes sure that every function runs.
        w.fuel = 2
        steps.append(f"note({calls.Call(w, scope, scope.functions[-1]).write()[0]}, log);")
    while size > 0:
        w.fuel = w.choose([2, 3, 4, 6, 10])
        size -= w.fuel
        steps.insert(w.between(0, len(steps)), w.statement(scope))
    lines += steps + w.observe(scope, [each for each in scope.variables if not each.is_reference])
    w.fuel = 3
    return braces(*lines, w.expression(scope, result))


def _define(w: Writer, scope: Scope, function: Function, size: int) -> str:
    parameters, variables = [], []
    for position, parameter in enumerate(function.parameters):
        is_self = function.is_method and position == 0
        is_mutable = parameter.mode == "&mut " or (not parameter.mode and w.chance(0.6))
        variable = Variable("self" if is_self else w.name("a"), parameter.type, is_mutable, bool(parameter.mode))
        prefix = "mut " * (is_mutable and not parameter.mode)
        variables.append(variable)
        parameters.append(
            prefix + (f"{parameter.mode}self" if is_self else f"{variable.name}: {parameter.mode}{parameter.type}")
        )
    generics = scope.generics + ((function.generic,) * 3 if function.generic else ())
    scope = replace(scope.declare(*variables), generics=generics, exits=(Exit("return", function.result),))
    text = f"{_head(scope.world, function, parameters)} {_body(w, scope, function.result, size)}"
    return f"impl {function.parameters[0].type} {braces(text)}" if function.is_method else text


def _checksum(w: Writer, world: World, functions: list[Function]) -> str:
    types = [each.type for function in functions[-2:] for each in function.parameters if each.type in world.types]
    types += [w.choose(world.types), world.types[0], *world.selectors[-1:]]
    variables = [Variable(w.name(), ty, is_mutable=True) for ty in types]
    lines = ["let mut trace = join(input[0], input[1]);", "let log = &mut trace;"]
    for position, each in enumerate(variables):
        lines.append(f"let mut {each.name}: {each.type} = make(input[{position % WORDS_PER_CELL}]);")
    scope = Scope(world, tuple(variables), depth=1)
    for function in [*functions[-2:], *functions[1:][-1:]]:
        w.fuel = 3
        lines.append(f"note({calls.Call(w, scope, function).write()[0]}, log);")
    lines += [f"note({each.name}, log);" for each in variables]
    return f"pub fn checksum(input: &[u64]) -> u64 {braces(*lines, 'trace')}"


def _indented(text: str) -> str:
    lines, depth = [], 1
    for line in text.splitlines():
        lines.append("    " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines)


def program_of(seed: int, items: list[str]) -> Program:
    return Program(seed, _indented("\n".join(["use crate::common::*;", *items])))


def _functions(w: Writer, world: World, count: int, size: int) -> list[str]:
    items: list[str] = []
    functions: list[Function] = []
    for position in range(count):
        scope = Scope(world, functions=tuple(functions), depth=w.between(3, 5))
        if world.bindings and (position == count - 1 or w.chance(0.7)):
            variants = w.some_of(list(world.bindings), len(world.bindings) if w.chance(0.85) else 1)
            scope = replace(scope, variants=tuple(variants), generics=variant_types(w, world))
        functions.append(_signature(w, scope, f"f{position}"))
        items.append(_define(w, scope, functions[-1], size))
    return [*items, _checksum(w, world, functions)]


def generate(seed: int, *, is_plain: bool = False, size: int = 18) -> Program:
    """A plain program is Rust as it stands. `size` is about the number of rules that a function uses."""
    w = Writer(seed, GRAMMAR, checks_overflow=checks_overflow(seed))
    world, items = declare_world(w, is_plain=is_plain)
    return program_of(seed, items + _functions(w, world, w.between(2, 3), size))


def generate_with_loops(seed: int) -> Program:
    """It has one function, since a kernel is cut in only so many places."""
    w = Writer(seed, GRAMMAR_WITH_LOOPS, checks_overflow=checks_overflow(seed))
    world, items = declare_world(w, is_plain=w.chance(0.5))
    return program_of(seed, [uneven.HELPERS, *items, *_functions(w, world, 1, 14 if world.bindings else 26)])


def generate_with_lifetimes(seed: int, topics: int) -> Program:
    return program_of(seed, lifetime_items(seed, topics))


def program_to_run(seed: int) -> Program:
    if must_cut(seed):
        return generate_with_loops(seed)
    if seed % 4 == 3:
        return program_of(seed, indexing_items(seed))
    return generate_with_lifetimes(seed, topics=6) if seed % 8 == 2 else generate(seed)


def _common(*, with_halves: bool) -> str:
    lines = ["#![allow(warnings)]", Path(__file__).with_name("common.poly").read_text()]
    for ty in INTEGERS + FLOATS + HALVES * with_halves:
        digest, make = "self as u64", f"bits as {ty}"
        if ty not in INTEGERS:
            digest, make = "if self != self { 1 } else { self.to_bits() as u64 }", f"common::real(bits) as {ty}"
        functions = f"fn digest(self) -> u64 {{ {digest} }} fn make(bits: u64) -> {ty} {{ {make} }}"
        lines.append(f"impl common::Value for {ty} {{ {functions} }}")
    return "\n".join(lines) + "\n"


def source_of(programs: Sequence[Program], *, with_kernels: bool) -> str:
    """One file with a module for each program, and in that a kernel for each schedule."""
    text = ALLOW_CERTAIN_FAULTS * with_kernels + _common(with_halves=any("f16" in program.text for program in programs))
    for program in programs:
        kernels = _indented(cell_and_kernels(program.seed)) + "\n" if with_kernels else ""
        text += f"pub mod {program.module} {{\n{program.text}\n{kernels}}}\n"
    return text
