"""Poly's types, as NumPy dtypes and as the bytes of one value."""

import importlib
import math
import struct
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._errors import ArgumentError, Error

Dtype = np.dtype[Any]

BYTES = np.dtype(np.uint8)
OPAQUE_BFLOAT16 = np.dtype("V2")


def is_bfloat16(dtype: Dtype | str) -> bool:
    """NumPy has none. There is that of `ml_dtypes`, which a .npy file keeps as two opaque bytes, and DLPack's."""
    if isinstance(dtype, str):
        return dtype == "bfloat16"
    return dtype.name == "bfloat16" or (dtype.type is np.void and dtype == OPAQUE_BFLOAT16)


class Described(NamedTuple):
    """A dtype, as the native module reads it."""

    kind: str
    """NumPy's letter, which is V for a bfloat16, or ? for what no kernel takes."""
    size: int
    name: str
    fields: list[tuple[str, int, "Described", tuple[int, ...]]] | None = None
    """The name, offset, dtype and shape of each."""


def describe(dtype: Dtype | str) -> Described:
    if isinstance(dtype, str):
        return Described("V", 2, dtype) if is_bfloat16(dtype) else Described("?", 0, dtype)
    if dtype.fields is not None:
        found = [(name, *dtype.fields[name][:2]) for name in dtype.names or ()]
        fields = [(name, offset, describe(held.base), held.shape) for name, held, offset in found]
        return Described("V", dtype.itemsize, str(dtype), fields)
    # Other libraries' dtypes have the letter of opaque bytes too.
    is_known = dtype.isnative and (dtype.kind != "V" or dtype.type is np.void or is_bfloat16(dtype))
    return Described(dtype.kind if is_known else "?", dtype.itemsize, str(dtype))


def show(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 128:
        return f"an integer of {value.bit_length()} bits"
    if isinstance(value, int | float | np.number | np.bool_ | None):
        return str(value)
    if isinstance(value, np.void | np.ndarray):
        return f"of dtype {value.dtype} and shape {value.shape}"
    return f"of type {type(value).__name__}"


class Type:
    """A Poly type that a kernel takes."""

    name: str
    """As Poly writes it."""
    dtype: Dtype
    """For an array of these. NumPy takes the type itself for its dtype too."""
    size: int
    """In bytes."""

    def __init__(self, name: str, dtype: Dtype) -> None:
        self.name, self.dtype, self.size = name, dtype, dtype.itemsize

    def __repr__(self) -> str:
        return f"<polyc type {self.name}>"

    def _pack(self, value: Any, place: str) -> bytes:
        """`place` names the value in an error."""
        raise NotImplementedError

    def _parts(self) -> Sequence["Type"]:
        return ()

    def _refuse(self, value: object, place: str, wanted: str) -> ArgumentError:
        return ArgumentError(f"`{place}` is {show(value)}, but `{self.name}` takes {wanted}")


class Bool(Type):
    def _pack(self, value: Any, place: str) -> bytes:
        if not isinstance(value, bool | np.bool_):
            raise self._refuse(value, place, "True or False")
        return bytes([bool(value)])


def _is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)


def _unwrap(value: Any) -> Any:
    return value[()] if type(value) is np.ndarray and value.ndim == 0 else value


class Integer(Type):
    def _pack(self, value: Any, place: str) -> bytes:
        value = _unwrap(value)
        if not _is_integer(value):
            raise self._refuse(value, place, "an integer")
        try:
            return int(value).to_bytes(self.size, sys.byteorder, signed=self.dtype.kind == "i")
        except OverflowError:
            limits = np.iinfo(self.dtype)
            raise Error(f"`{place}` is {show(value)}, but `{self.name}` holds {limits.min} to {limits.max}") from None


class Float(Type):
    """A float is rounded to nearest, as a literal is. It mustn't become infinite, and an integer mustn't change."""

    def _round(self, number: float) -> tuple[float, bytes]:
        layout = f"={self.dtype.char}"
        packed = struct.pack(layout, number)
        return struct.unpack(layout, packed)[0], packed

    def _pack(self, value: Any, place: str) -> bytes:
        value = _unwrap(value)
        is_float = isinstance(value, float | np.floating)
        if not (is_float or _is_integer(value) or (isinstance(value, np.generic) and value.dtype.name == "bfloat16")):
            raise self._refuse(value, place, "a float")
        try:
            rounded, packed = self._round(float(value))
            if math.isinf(rounded) and rounded != value:
                raise OverflowError
        except OverflowError:
            raise Error(f"`{place}` is {show(value)}, which is too large for `{self.name}`") from None
        if _is_integer(value) and rounded != int(value):
            raise Error(f"`{place}` is {show(value)}, which `{self.name}` can't hold exactly; a float would be rounded")
        return packed


class BrainFloat(Float):
    def __init__(self) -> None:
        self.name, self.size = "bf16", 2

    @cached_property
    def dtype(self) -> Dtype:  # type: ignore[override]  # The import takes longer than loading a program.
        try:
            dtype: Dtype = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
        except ImportError:
            dtype = OPAQUE_BFLOAT16
        return dtype

    def _round(self, number: float) -> tuple[float, bytes]:
        rounded = _native.round_to_bfloat16(number)
        return rounded, struct.pack("<f", rounded)[2:]


class Array(Type):
    def __init__(self, name: str, element: Type, length: int) -> None:
        shape = (length, *element.dtype.shape)
        super().__init__(name, np.dtype((element.dtype.base, shape)))
        self.element, self.length = element, length

    def _pack(self, value: Any, place: str) -> bytes:
        is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
        if not is_sequence:
            raise self._refuse(value, place, f"a list, tuple or NumPy array of {self.length}")
        if len(value) != self.length:
            raise Error(f"`{place}` has length {len(value)}, but is a `{self.name}`")
        return b"".join(self.element._pack(each, f"{place}[{index}]") for index, each in enumerate(value))

    def _parts(self) -> Sequence[Type]:
        return (self.element,)


def plain_type(kind: str, size: int, name: str | None = None) -> Type:
    """`kind` is NumPy's letter."""
    made = {"b": Bool, "i": Integer, "u": Integer, "f": Float}[kind]
    return made(name or ("bool" if kind == "b" else f"{kind}{8 * size}"), np.dtype(f"{kind}{size}"))
