"""A change is a pattern, and a way to rewrite one of its matches. It keeps a program parsing."""

import random
import re
from collections.abc import Callable, Sequence

VARIABLE = r"\b[var]\d+\b"
Rewrite = Callable[[random.Random, re.Match[str]], str]
Changes = Sequence[tuple[str, Rewrite]]


def one_of(*texts: str) -> Rewrite:
    return lambda source, match: match.expand(source.choice(texts))


def nearby(pattern: str) -> Rewrite:
    """Something of the same kind, which is often in scope."""
    return lambda source, match: source.choice(
        re.findall(pattern, match.string[: match.end() + 100])[-8:] or [match[0]]
    )


def after_a_use(*templates: str) -> Rewrite:
    """Puts a statement before a line, about a variable or reference that was just mentioned."""
    return lambda source, match: f"{source.choice(templates).replace('@', nearby(VARIABLE)(source, match))} {match[0]}"
