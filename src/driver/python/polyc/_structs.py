"""Structs of buffers. A launch takes their fields as parameters of their own, named as in `tables.xs`."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._errors import ArgumentError
from ._names import python_name


def _attribute_for(field: str) -> str:
    return f"_{field}" if field.isdigit() else python_name(field)


def _names_within(prefix: str, paths: Iterable[str]) -> list[str]:
    """The parts of `paths` that come right after `prefix`, each once."""
    return list(dict.fromkeys(path[len(prefix) :].partition(".")[0] for path in paths if path.startswith(prefix)))


class Struct:
    """A parameter or a field that is a struct of buffers."""

    def __init__(self, path: str, type_name: str, doc: str, paths: Sequence[str]) -> None:
        self.path, self.type_name, self.doc = path, type_name, doc
        self.fields = [(name, _attribute_for(name), f"{path}.{name}") for name in _names_within(f"{path}.", paths)]

    def make_class(self) -> type:
        attributes = [attribute for _, attribute, _ in self.fields]
        made = dataclasses.make_dataclass(self.type_name.partition("<")[0], attributes, eq=False)
        made.__doc__ = self.doc or made.__doc__
        return made


class Flattener:
    """Puts each struct's fields in its place among the arguments of a call."""

    def __init__(self, kernel: str, names: Sequence[str], structs: Mapping[str, Struct]) -> None:
        self._kernel, self._names, self._structs = kernel, names, structs
        self._by_keyword = {key: name for name in names if name in structs for key in (python_name(name), name)}

    def __call__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        if len(args) > len(self._names):
            names = ", ".join(self._names)
            raise ArgumentError(f"kernel `{self._kernel}` got {len(args)} arguments; it takes ({names})")
        by_position: dict[str, Any] = {}
        for name, value in zip(self._names, args, strict=False):
            self._add(name, value, by_position)
        by_keyword: dict[str, Any] = {}
        for key, value in kwargs.items():
            self._add(self._by_keyword.get(key, key), value, by_keyword)
        return tuple(by_position.values()), by_keyword

    def _add(self, path: str, value: Any, flat: dict[str, Any]) -> None:
        struct = self._structs.get(path)
        if struct is None:
            flat[path] = value
            return
        is_mapping = isinstance(value, Mapping)
        for name, attribute, inner in struct.fields:
            try:
                field = value[name] if is_mapping else getattr(value, attribute)
            except (KeyError, AttributeError):
                raise ArgumentError(
                    f"kernel `{self._kernel}`: `{path}` must be a `{struct.type_name}`, "
                    f"but is of type {type(value).__name__}, with no field `{name}`"
                ) from None
            self._add(inner, field, flat)
