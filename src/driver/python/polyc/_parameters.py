"""A kernel's parameters, and the values that they take."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import Error
from ._names import python_name
from ._records import read_type
from ._structs import Struct
from ._types import Dtype, Type


class Parameter(NamedTuple):
    """One parameter of a kernel."""

    name: str
    kind: str
    """Such as "value", "cell mut" or "shared"."""
    type: Type
    """Of the value, or of one element."""
    axes: int = 0
    """Of a grid."""

    def annotation(self) -> str:
        """Its whole type, as Poly writes it."""
        _, spelling = _native.SPELLINGS[self.kind]
        return spelling.format(type=self.type.name, Type=self.type.name.capitalize(), axes=self.axes)

    def __str__(self) -> str:
        attribute, _ = _native.SPELLINGS[self.kind]
        declaration = f"{self.name}: {self.annotation()}"
        return f"#[{attribute}] {declaration}" if attribute else declaration


class Overload:
    def __init__(self, number: int, described: Mapping[str, Any]) -> None:
        self.number = number
        self.name: str = described["name"]
        self.doc: str = described["doc"]
        self.type_args: tuple[str, ...] = tuple(described["type_args"])
        self.is_unchecked: bool = described["is_unchecked"]
        self.params = [Parameter(name, kind, read_type(held), axes) for name, kind, held, axes in described["params"]]
        paths = [param.name for param in self.params]
        self.structs = {path: Struct(path, name, doc, paths) for path, name, doc in described["structs"]}
        self.declared: list[tuple[str, str, str]] = []
        """The name, annotation and declaration of each parameter, with a struct of buffers as one."""
        for param in self.params:
            name = param.name.partition(".")[0]
            if name == param.name:
                self.declared.append((name, param.annotation(), str(param)))
            elif not self.declared or self.declared[-1][0] != name:
                annotation = self.structs[name].type_name
                self.declared.append((name, annotation, f"{name}: {annotation}"))
        self.positions = {python_name(param.name): at for at, param in enumerate(self.params)}
        self.positions |= {param.name: at for at, param in enumerate(self.params)}

    def pack(self, at: int, value: Any) -> bytes:
        try:
            return self._pack(at, value)
        except Error as error:
            raise type(error)(f"kernel `{self.name}`: {error}") from None

    def judge(self, at: int, value: Any) -> tuple[str | None, Dtype | None]:
        """Why that parameter can't take the value, if it can't, and the value's own dtype, if it has one."""
        try:
            self._pack(at, value)
        except Error as error:
            return str(error), None
        return None, value.dtype if isinstance(value, np.generic) else None

    def _pack(self, at: int, value: Any) -> bytes:
        return self.params[at].type._pack(value, self.params[at].name)

    def __str__(self) -> str:
        type_args = f"<{', '.join(self.type_args)}>" if self.type_args else ""
        return f"{self.name}{type_args}({', '.join(text for _, _, text in self.declared)})"
