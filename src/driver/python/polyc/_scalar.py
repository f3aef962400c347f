from typing import Any

import numpy as np

from . import _native
from ._errors import ArgumentError
from ._frameworks import device_name, device_ordinal
from ._records import Record
from ._types import BrainFloat, Dtype, Type, is_bfloat16, plain_type


def _type_of(dtype: Any) -> Type:
    if isinstance(dtype, Record):
        return dtype
    name = str(dtype).removeprefix("torch.")
    try:
        found = name if name == "bfloat16" else np.dtype(name if name != str(dtype) else dtype)
    except TypeError:
        found = name
    if is_bfloat16(found):
        return BrainFloat()
    if isinstance(found, str) or found.kind not in "biuf" or found.itemsize > 8 or not found.isnative:
        raise ArgumentError(f"a scalar's dtype is a number's or bool, or a module's struct or enum, and not {dtype}")
    return plain_type(found.kind, found.itemsize)


class Scalar:
    """One value on a device, for a `&Scalar<T>`. It changes between launches, or replays of a graph, with no wait.

    It goes wherever an array of one element does, so a kernel can write it too.

    dtype: of NumPy or PyTorch, or a struct or enum of a module.
    device: "cpu", "cuda" for the current GPU, "cuda:N", or a framework's device. By default `POLY_DEVICE`, or else the
    current GPU if there is one.
    """

    dtype: Dtype
    device: str

    def __init__(self, value: Any, dtype: Any, device: Any = None) -> None:
        self._type = _type_of(dtype)
        ordinal = device_ordinal(device)
        self.dtype, self.device = self._type.dtype, device_name(ordinal)
        self._value = _native.DeviceValue(ordinal, self._type._pack(value, "value"))

    def write(self, value: Any, stream: Any = None) -> None:
        """Takes effect after the work that is on `stream` now, and before what comes there later.

        With no stream, it follows all that has used the scalar, and may wait for the device. While PyTorch or CuPy
        captures a graph, it is a part of that.
        """
        self._value.write(self._type._pack(value, "value"), stream)

    def read(self) -> Any:
        """Waits for the device, raises its pending `Fault`, and gives a NumPy value."""
        return np.frombuffer(self._value.read(), self.dtype)[0]

    def __repr__(self) -> str:
        return f"<polyc.Scalar of {self._type.name} on {self.device}>"
