"""Structs, tuples and enums, as structured dtypes."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError
from ._names import python_name
from ._types import BYTES, Array, BrainFloat, Dtype, Type, plain_type


class Field(NamedTuple):
    name: str
    offset: int
    type: Type


def _structured(fields: Iterable[Field], size: int) -> Dtype:
    names, offsets, types = list(zip(*fields, strict=True)) or ((), (), ())
    formats = [each.dtype for each in types]
    # In a buffer, an element of no size takes one byte. Unless a dtype is aligned, joining arrays drops its padding.
    return np.dtype({"names": names, "offsets": offsets, "formats": formats, "itemsize": max(size, 1), "aligned": True})


def _pack_fields(
    fields: Sequence[Field], size: int, args: Sequence[Any], kwargs: Mapping[str, Any], place: str
) -> bytearray:
    names = [field.name for field in fields]
    listed = f"its fields are ({', '.join(names)})"
    if len(args) > len(fields):
        raise ArgumentError(f"`{place}` got {len(args)} values; {listed}")
    values = dict(zip(names, args, strict=False))
    for keyword, value in kwargs.items():
        name = next((name for name in names if keyword in (name, python_name(name))), None)
        if name is None or name in values:
            raise ArgumentError(f"`{place}` {'got two values for' if name else 'has no field'} `{keyword}`; {listed}")
        values[name] = value

    packed = bytearray(size)
    for name, offset, held in fields:
        if name not in values:
            raise ArgumentError(f"`{place}` got no value for `{name}`; {listed}")
        packed[offset : offset + held.size] = held._pack(values[name], f"{place}.{name}")
    return packed


class Record(Type):
    """A type whose dtype is structured."""

    def __init__(self, name: str, doc: str, fields: Sequence[Field], size: int) -> None:
        super().__init__(name, _structured(fields, size))
        self.__doc__ = doc or type(self).__doc__
        self._fields = fields

    def array(self, values: Iterable[Any]) -> NDArray[np.void]:
        """A NumPy array of these values, each of which is checked as an argument is."""
        packed = b"".join(self._pack(value, f"values[{index}]") for index, value in enumerate(values))
        # NumPy doesn't align as far as `#[repr(align)]` may ask. No alignment exceeds the size's lowest bit.
        align = self.dtype.itemsize & -self.dtype.itemsize
        room = np.empty(len(packed) + align, BYTES)
        aligned = room[-room.ctypes.data % align :][: len(packed)]
        aligned[:] = np.frombuffer(packed, BYTES)
        return aligned.view(self.dtype)

    def to_bytes(self, array: Any) -> NDArray[np.uint8]:
        """A NumPy array of these as `uint8`, with a last axis of `size`: the form that they have on a GPU.

        It is a view if the array is contiguous.
        """
        array = self._array(array)
        return np.ascontiguousarray(array).reshape(-1).view(BYTES).reshape(*array.shape, self.size)

    def from_bytes(self, array: Any) -> NDArray[np.void]:
        """The reverse of `to_bytes`."""
        array = np.asarray(array)
        if array.dtype != BYTES or array.shape[-1:] != (self.size,):
            raise self._refuse(array, "array", f"uint8 with a last axis of {self.size}")
        return np.ascontiguousarray(array).view(self.dtype).reshape(array.shape[:-1])

    def _array(self, array: Any) -> NDArray[np.void]:
        if not self._is((found := np.asarray(array)).dtype):
            raise self._refuse(found, "array", str(self.dtype))
        return found

    def _value(self, packed: bytearray) -> np.void:
        value: np.void = np.frombuffer(packed, self.dtype)[0]
        return value

    def _is(self, dtype: Dtype) -> bool:
        return dtype.names is not None and _native.is_laid_out_as(dtype, self.dtype)

    def _pack(self, value: Any, place: str) -> bytes:
        if isinstance(value, np.void | np.ndarray) and value.shape == () and self._is(value.dtype):
            return value.tobytes()
        return bytes(self._pack_plain(value, place))

    def _pack_plain(self, value: Any, place: str) -> bytearray:
        raise NotImplementedError


class Struct(Record):
    """A struct or tuple. Calling it with its fields, by position or by name, gives a NumPy value.

    Fields of no size are left out.
    """

    def __call__(self, /, *args: Any, **kwargs: Any) -> np.void:
        return self._value(_pack_fields(self._fields, self.size, args, kwargs, self.name))

    def _pack_plain(self, value: Any, place: str) -> bytearray:
        if isinstance(value, tuple) and hasattr(value, "_asdict") and not self.name.startswith("("):
            value = value._asdict()
        if isinstance(value, Mapping):
            return _pack_fields(self._fields, self.size, (), value, place)
        if isinstance(value, tuple):
            return _pack_fields(self._fields, self.size, value, {}, place)
        raise self._refuse(value, place, "a value of its dtype, a tuple or a dict")

    def _parts(self) -> Sequence[Type]:
        return [field.type for field in self._fields]


class Case:
    """One case of an enum. Calling it with its fields, by position or by name, gives a NumPy value of the enum."""

    name: str
    tag: int
    dtype: Dtype
    """Of the enum's size, with this case's fields."""

    def __init__(self, owner: "Enum", name: str, tag: int, fields: Sequence[Field]) -> None:
        self.name, self.tag, self.dtype = name, tag, _structured(fields, owner.size)
        self._owner, self._fields = owner, fields

    def __call__(self, /, *args: Any, **kwargs: Any) -> np.void:
        owner = self._owner
        packed = _pack_fields(self._fields, owner.size, args, kwargs, f"{owner.name}::{self.name}")
        packed[: owner._tag.size] = owner._tag._pack(self.tag, "tag")
        return owner._value(packed)

    def matches(self, array: Any) -> NDArray[np.bool_]:
        """Which elements of a NumPy array of the enum hold this case."""
        return np.asarray(self._owner._array(array)["tag"] == self.tag)

    def view(self, array: Any) -> NDArray[np.void]:
        """A NumPy array of the enum with this case's fields, to read or write. They mean nothing in other cases."""
        return self._owner._array(array).view(self.dtype)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}: {held.name}" for name, _, held in self._fields)
        return f"<polyc case {self._owner.name}::{self.name}({fields})>"


class Enum(Record):
    """An enum, whose dtype has a `tag` and opaque `payload` bytes. Each `Case` is an attribute, and is in `cases`."""

    cases: dict[str, Case]

    def __init__(self, described: Mapping[str, Any]) -> None:
        self._tag = read_type(described["inner"][0])
        size, start = described["size"], described["payload_offset"]
        fields = [Field("tag", 0, self._tag)]
        if start < size:
            fields.append(Field("payload", start, Type("payload", np.dtype(f"V{size - start}"))))
        super().__init__(described["name"], described["doc"], fields, size)
        self.cases = {}
        for name, bits, held in described["cases"]:
            tag_bytes = bits.to_bytes(8, sys.byteorder)[: self._tag.size]
            tag = int.from_bytes(tag_bytes, sys.byteorder, signed=self._tag.dtype.kind == "i")
            self.cases[name] = Case(self, name, tag, _read_fields(held))
            vars(self).setdefault(python_name(name), self.cases[name])

    def __getattr__(self, name: str) -> Case:
        known = vars(self)
        raise AttributeError(f"`{known.get('name')}` has no case `{name}`; it has {', '.join(known.get('cases', ()))}")

    def _pack_plain(self, value: Any, place: str) -> bytearray:
        if not (isinstance(value, Case) and value._owner.name == self.name and not value._fields):
            raise self._refuse(value, place, "what one of its cases gives")
        return bytearray(self._pack(value(), place))

    def _parts(self) -> Sequence[Type]:
        return [field.type for case in self.cases.values() for field in case._fields]


def _read_fields(described: Iterable[tuple[str, int, Any]]) -> list[Field]:
    return [Field(name, offset, read_type(held)) for name, offset, held in described]


def read_type(described: Mapping[str, Any]) -> Type:
    kind, name, size = described["kind"], described["name"], described["size"]
    if kind == "struct" or size == 0:
        return Struct(name, described["doc"], _read_fields(described["fields"]), size)
    if kind == "enum":
        return Enum(described)
    if kind == "array":
        return Array(name, read_type(described["inner"][0]), described["length"])
    if kind == "brain float":
        return BrainFloat()
    return plain_type({"bool": "b", "signed": "i", "unsigned": "u", "float": "f"}[kind], size, name)
