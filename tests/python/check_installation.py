"""For scripts/test-wheel: all that pip installed is in this environment, and runs rolling.poly."""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import polyc


def command(*words):
    return subprocess.run(["polyc", *words], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


prefix, package = Path(sys.prefix).resolve(), Path(polyc.__file__).parent
for path in (package, Path(shutil.which("polyc")), Path(command("--include-dir"), "poly/poly.h")):
    assert path.exists() and path.resolve().is_relative_to(prefix), path
for path in (package / "py.typed", package / "_native.pyi", prefix / "lib/cmake/Polyc", prefix / "share/doc/polyc"):
    assert path.exists(), path
assert command("--version") == f"polyc {polyc.__version__}" == f"polyc {importlib.metadata.version('polyc')}"
# A machine that only has the wheel has no ANTLR.
loaded = Path("/proc/self/maps").read_text().split()
assert all(Path(name).is_relative_to(prefix) for name in loaded if "antlr" in name)

data = np.random.default_rng(0).uniform(0, 10, 500).astype(np.float32)
wanted = [data[max(at - 10, 0) : at + 11].mean() for at in range(len(data))]
mean, powered = np.zeros((2, len(data)), np.float32)
polyc.load("rolling.poly").rolling.run(data, 7, mean, powered)
np.testing.assert_allclose(mean, wanted, rtol=1e-5)

np.save("data.npy", data)
command("run", "rolling.poly", "rolling", "--space=500", "data=data.npy", "seed=7", "--out", "mean=mean.npy")
np.testing.assert_array_equal(np.load("mean.npy"), mean)
print(f"polyc {polyc.__version__} runs the rolling mean from Python and from the command line")
