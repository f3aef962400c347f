"""One way to make and read the arrays of each framework."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import polyc

ROOT = Path(__file__).resolve().parents[2]
HAS_GPU = polyc.Scalar(0, np.int32).device != "cpu"
KERNELS = str(ROOT / "tests/python/kernels.poly")

needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="left out, as there is no GPU")


def need(name, *, on_gpu=False):
    """A run with POLY_DEVICE=cuda leaves nothing out."""
    if os.environ.get("POLY_DEVICE", "").startswith("cuda"):
        return importlib.import_module(name)
    if on_gpu and not HAS_GPU:
        pytest.skip("left out, as there is no GPU")
    return pytest.importorskip(name, reason=f"left out, as {name} isn't installed")


def run_python(*args, check=True, cwd=None, **variables):
    done = subprocess.run(
        [sys.executable, *args], cwd=cwd, env=os.environ | variables, capture_output=True, text=True, timeout=600
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


class Numpy:
    device = "cpu"

    def put(self, array):
        return np.array(array)

    def get(self, array):
        return np.array(array)

    def zeros(self, shape, dtype=np.float32):
        return self.put(np.zeros(shape, dtype))

    def broadcast(self, array, shape):
        return np.lib.stride_tricks.as_strided(array, shape, (0, *array.strides))


class Torch(Numpy):
    def __init__(self, device):
        self.torch = need("torch", on_gpu=device != "cpu")
        self.device = device

    def put(self, array):
        return self.torch.from_numpy(np.array(array)).to(self.device)

    def get(self, array):
        return array.cpu().numpy()

    def broadcast(self, array, shape):
        return array.expand(shape)


class Cupy(Numpy):
    device = "cuda:0"

    def __init__(self):
        self.cupy = need("cupy", on_gpu=True)

    def put(self, array):
        return self.cupy.array(array)

    def get(self, array):
        return array.get()

    def broadcast(self, array, shape):
        return self.cupy.broadcast_to(array, shape)


FRAMEWORKS = {"numpy": Numpy, "torch-cpu": lambda: Torch("cpu"), "torch-cuda": lambda: Torch("cuda:0"), "cupy": Cupy}


class OnlyDlpack:
    """An array of a framework that polyc has never heard of."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()
