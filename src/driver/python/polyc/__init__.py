"""Runs Poly kernels on the arrays of NumPy, PyTorch, CuPy and JAX, with no build and no copy.

signal = polyc.load("signal.poly")
signal.filter.run(x, 5.0, mean, energy)
"""

from . import _native
from ._errors import ArgumentError, CompileError, CompileWarning, Error, Fault
from ._kernel import Kernel
from ._module import Module, compile, load
from ._parameters import Parameter
from ._process import synchronize
from ._records import Case, Enum, Struct
from ._scalar import Scalar
from ._tuning import Tuning
from ._types import Type

__version__: str = _native.version

__all__ = [
    "ArgumentError",
    "Case",
    "CompileError",
    "CompileWarning",
    "Enum",
    "Error",
    "Fault",
    "Kernel",
    "Module",
    "Parameter",
    "Scalar",
    "Struct",
    "Tuning",
    "Type",
    "compile",
    "load",
    "synchronize",
]

# Tracebacks, help and pickles show the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
