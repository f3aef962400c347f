"""Generated programs with a small change, which often breaks a rule of the language."""

import functools
import random
import re

from differential.changes import general, lifetimes
from differential.changes.rewrites import Changes
from differential.generator.program import ALLOW_CERTAIN_FAULTS, Program, generate, generate_with_lifetimes

NUMBERS_PER_SEED = 16


def is_about_lifetimes(number: int) -> bool:
    return number % 2 == 1


def is_plain(number: int) -> bool:
    """Whether it is Rust as it stands."""
    return is_about_lifetimes(number) or number // NUMBERS_PER_SEED % 2 == 0


@functools.lru_cache(maxsize=64)
def _original(seed: int, *, has_lifetimes: bool, is_plain: bool) -> str:
    if has_lifetimes:
        return generate_with_lifetimes(seed, topics=2).text
    # These lints follow values along straight lines, which a `polymatch` breaks and its expansion doesn't.
    return f"    {ALLOW_CERTAIN_FAULTS}" * (not is_plain) + generate(seed, is_plain=is_plain, size=10).text


def _is_in_declaration(match: re.Match[str]) -> bool:
    line = match.string[match.string.rfind("\n", 0, match.start()) + 1 :].lstrip()
    return line.startswith(("use ", "struct ", "enum ", "enumset ", "impl "))


def _changed(text: str, source: random.Random, changes: Changes, *, in_declarations: bool) -> str:
    while True:
        pattern, rewrite = source.choice(changes)
        found = re.finditer(pattern, text, re.MULTILINE)
        if matches := [each for each in found if in_declarations or not _is_in_declaration(each)]:
            match = source.choice(matches)
            changed = text[: match.start()] + rewrite(source, match) + text[match.end() :]
            if changed != text:
                return changed


def mutant(number: int) -> Program:
    has_lifetimes = is_about_lifetimes(number)
    text = _original(number // NUMBERS_PER_SEED, has_lifetimes=has_lifetimes, is_plain=is_plain(number))
    changes = lifetimes.CHANGES if has_lifetimes else general.CHANGES
    return Program(number, _changed(text, random.Random(f"mutant {number}"), changes, in_declarations=has_lifetimes))
