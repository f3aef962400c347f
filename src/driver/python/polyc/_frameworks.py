"""What the native module asks about arrays, streams and devices. It imports no framework that the user hasn't."""

import enum
import operator
import os
import sys
from typing import Any, NamedTuple

import numpy as np

from . import _native, _torch
from ._errors import ArgumentError
from ._types import Dtype

CPU = -1


class Framework(enum.IntEnum):
    NONE = 0
    NUMPY = 1
    TORCH = 2
    CUPY = 3
    JAX = 4
    DLPACK = 5
    CUDA_INTERFACE = 6
    BUFFER = 7
    SCALAR = 8


_KNOWN_TYPES = [
    ("numpy", "ndarray", Framework.NUMPY),
    ("torch", "Tensor", Framework.TORCH),
    ("cupy", "ndarray", Framework.CUPY),
    ("jax", "Array", Framework.JAX),
    ("polyc", "Scalar", Framework.SCALAR),
]


def is_imported(name: str) -> bool:
    """Not while its import is under way, as in another thread."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    return spec is not None and not getattr(spec, "_initializing", False)


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def framework_of(value: Any) -> int:
    if _is_instance(value, "numpy.ma", "MaskedArray"):
        raise TypeError("a kernel can't see its mask; pass `.data` or `.filled()`")
    if _is_instance(value, "torch", "Tensor") and _torch.has_own_operators(value):
        raise TypeError(f"a `{type(value).__name__}` is not its memory; pass a plain tensor, such as its local shard")
    if _is_instance(value, "torch.fx", "Proxy"):
        raise TypeError("`torch.fx` is tracing it, and can't see into a kernel; launch in a custom operator")
    for module, name, framework in _KNOWN_TYPES:
        if _is_instance(value, module, name):
            return framework.value
    if isinstance(value, np.generic):
        return Framework.NONE.value
    if hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__"):
        return Framework.DLPACK.value
    if hasattr(value, "__cuda_array_interface__"):
        return Framework.CUDA_INTERFACE.value
    try:
        memoryview(value)
    except TypeError:
        return Framework.NONE.value
    return Framework.BUFFER.value


def view_buffer(value: Any) -> np.ndarray[Any, Any]:
    return np.asarray(memoryview(value))


def export_dlpack(value: Any, stream: int | None) -> object:
    """The producer has `stream` wait for whatever is still writing the array."""
    try:
        return value.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:  # It predates DLPack 1.0.
        return value.__dlpack__(stream=stream)


def dlpack_dtype(code: int, bits: int, lanes: int) -> Dtype | str:
    """Gives a name where NumPy has no dtype."""
    kinds = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
    name = "bool" if (code, bits) == (6, 8) else f"{kinds[code]}{bits}" if code in kinds else f"{bits}-bit type {code}"
    if lanes != 1:
        return f"{name}x{lanes}"
    return np.dtype(name) if name != "bfloat16" and name in np.sctypeDict else name


class CudaArray(NamedTuple):
    address: int
    is_read_only: bool
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: Dtype
    stream: int | None


def _stream_in(interface: dict[str, Any]) -> int | None:
    """From version 3 on, an array that names no stream is on the default one. Before that, there is no telling."""
    stream: int | None = interface.get("stream")
    return 0 if stream is None and interface.get("version", 0) >= 3 else stream


def stream_beside_dlpack(value: Any) -> int | None:
    try:
        interface = value.__cuda_array_interface__
    except Exception:  # It may have none, or refuse a dtype that only DLPack has.
        return None
    return _stream_in(interface)


def read_cuda_interface(value: Any) -> CudaArray:
    interface = value.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise TypeError("a kernel can't see its mask")
    dtype = np.dtype(interface["typestr"])
    if dtype.kind == "V" and interface.get("descr"):
        dtype = np.lib.format.descr_to_dtype(interface["descr"]) if interface["descr"][0][0] else dtype
    shape = tuple(map(int, interface["shape"]))
    strides = interface.get("strides") or [dtype.itemsize * np.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    address, is_read_only = interface["data"]
    return CudaArray(address or 0, bool(is_read_only), shape, tuple(map(int, strides)), dtype, _stream_in(interface))


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        found = stream.__cuda_stream__
        return int((found() if callable(found) else found)[1])
    for name in ("cuda_stream", "ptr", "handle"):  # PyTorch's, CuPy's and Numba's.
        if hasattr(stream, name):
            handle = getattr(stream, name)
            return int(getattr(handle, "value", handle) or 0)
    if isinstance(stream, bool) or not hasattr(stream, "__index__"):
        raise ArgumentError(f"`stream` must be a CUDA stream or its address, but is of type {type(stream).__name__}")
    return operator.index(stream)


def current_gpu() -> int:
    """PyTorch puts off telling CUDA of its choice, so it is asked first."""
    if is_imported("torch") and sys.modules["torch"].cuda.is_initialized():
        return int(sys.modules["torch"].cuda.current_device())
    return _native.current_gpu()


def device_ordinal(device: Any) -> int:
    """From `cpu`, `cuda` or `cuda:N`, from a device of PyTorch or CuPy, or from `None` for the best."""
    if device is None:
        device = os.environ.get("POLY_DEVICE") or ("cpu" if _native.best_device() == CPU else "cuda")
    name = f"cuda:{device.id}" if _is_instance(device, "cupy.cuda", "Device") else str(device)
    return _native.device_named(f"cuda:{current_gpu()}" if name == "cuda" else name)


def device_name(ordinal: int) -> str:
    return "cpu" if ordinal == CPU else f"cuda:{ordinal}"
