"""A kernel's parameters, and the choice among a generic kernel's overloads. The native module remembers the choices."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import ArgumentError, Error
from ._names import python_name
from ._records import read_type
from ._types import Shape, Type


class Parameter(NamedTuple):
    """One parameter of a kernel."""

    name: str
    kind: str
    """Such as "value", "cell mut" or "shared"."""
    type: Type
    """Of the value, or of one element."""

    def annotation(self) -> str:
        """Its whole type, as Poly writes it."""
        _, spelling = _native.SPELLINGS[self.kind]
        return spelling.format(type=self.type.name, TYPE=self.type.name.upper())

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
        self.params = [Parameter(name, kind, read_type(held)) for name, kind, held in described["params"]]

    def __str__(self) -> str:
        type_args = f"<{', '.join(self.type_args)}>" if self.type_args else ""
        return f"{self.name}{type_args}({', '.join(map(str, self.params))})"


class Choice(NamedTuple):
    overload: int
    element_shapes: list[Shape]
    follows_dtypes: bool
    """Whether the arrays alone decided it."""


class Overloads:
    def __init__(self, overloads: Sequence[Overload]) -> None:
        self._all = {overload.number: overload for overload in overloads}
        self._name = overloads[0].name
        self._params = overloads[0].params
        self.first = overloads[0].number
        self.names = ", ".join(param.name for param in self._params)
        self.positions = {python_name(param.name): at for at, param in enumerate(self._params)}
        self.positions |= {param.name: at for at, param in enumerate(self._params)}

    def choose(self, given: Sequence[Any]) -> Choice:
        """`given` has each array's dtype, and each value."""
        left = list(self._all.values())
        for at, param in enumerate(self._params):
            if param.kind != "value":
                left = self._narrow(left, at, given[at])
        chosen = left[0] if len(left) == 1 else self._choose_by_values(left, given)
        shapes = [
            () if param.kind == "value" else param.type._element_shape(dtype) or ()
            for param, dtype in zip(chosen.params, given, strict=True)
        ]
        return Choice(chosen.number, shapes, follows_dtypes=len(left) == 1)

    def pack(self, overload: int, at: int, value: Any) -> bytes:
        param = self._all[overload].params[at]
        try:
            return param.type._pack(value, param.name)
        except Error as error:
            raise type(error)(f"kernel `{self._name}`: {error}") from None

    def _narrow(self, left: list[Overload], at: int, dtype: Any) -> list[Overload]:
        if fitting := [each for each in left if each.params[at].type._element_shape(dtype) is not None]:
            return fitting
        wanted = " or ".join(dict.fromkeys(each.params[at].type._wanted() for each in left))
        types = " or ".join(dict.fromkeys(f"`{each.params[at].type.name}`" for each in left))
        reason = ", to suit the arguments before it" if len(left) < len(self._all) else ""
        if getattr(dtype, "names", None) and dtype.names == left[0].params[at].type.dtype.base.names:
            reason += "; `.astype()` lays its fields out anew"
        raise ArgumentError(
            f"kernel `{self._name}`: `{self._params[at].name}` has the dtype {dtype}, but must hold {types}"
            f" ({wanted}){reason}"
        )

    def _choose_by_values(self, left: list[Overload], given: Sequence[Any]) -> Overload:
        """A NumPy value names its type. A Python number does only if no other overload could take it."""
        places = [at for at, param in enumerate(self._params) if param.kind == "value"]
        for at in places:
            if isinstance(given[at], np.generic):
                left = [each for each in left if each.params[at].type._is(given[at].dtype)] or left
        errors, fitting = [], []
        for overload in left:
            try:
                for at in places:
                    self.pack(overload.number, at, given[at])
                fitting.append(overload)
            except Error as error:
                errors.append(error)
        if not fitting:
            raise errors[0]
        if len(fitting) > 1:
            spelled = " or ".join(f"[{', '.join(map(repr, each.type_args))}]" for each in fitting)
            raise ArgumentError(f"kernel `{self._name}`: the arguments suit several overloads; index it with {spelled}")
        return fitting[0]
