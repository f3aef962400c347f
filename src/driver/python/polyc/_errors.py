import json
from collections.abc import Sequence
from typing import Any


class Error(Exception):
    """A refused argument, a missing file or device, or a failure of CUDA. All of polyc's errors derive from it."""

    def __str__(self) -> str:
        # The other arguments are there for pickle, which takes an error from one process to another.
        return str(self.args[0]) if self.args else ""


class ArgumentError(Error, TypeError):
    """A call with the wrong number, names or types of arguments."""


class CompileError(Error):
    """The program has errors. Its text is all that `polyc check` would print."""

    diagnostics: list[dict[str, Any]]
    """Each error and warning, as `--diagnostics=json` gives it."""

    def __init__(self, text: str, messages: Sequence[str] = ()) -> None:
        super().__init__(text, messages)
        self.diagnostics = [json.loads(message) for message in messages]


class CompileWarning(UserWarning):
    """A warning about a Poly program."""


class Fault(Error):
    """What would be a panic in Rust, in one cell of a launch. That launch's outputs are unspecified."""

    file: str
    line: int
    message: str
    """What went wrong, without where."""
    cell: int
    variant: str
    """Empty outside a `poly fn`."""

    def __init__(self, text: str, file: str, line: int, message: str, cell: int, variant: str) -> None:
        super().__init__(text, file, line, message, cell, variant)
        self.file, self.line, self.message, self.cell, self.variant = file, line, message, cell, variant
