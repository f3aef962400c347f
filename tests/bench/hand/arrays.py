"""Lends the benchmark's device memory to Triton and Numba."""

import numpy as np

from ..devices import Memory


class DeviceArray:
    def __init__(self, memory: Memory, element: type[np.generic] = np.float32) -> None:
        dtype = np.dtype(element)
        self.__cuda_array_interface__ = {
            "shape": (memory.size // dtype.itemsize,),
            "typestr": dtype.str,
            "data": (memory.address, False),
            "version": 3,
        }
