import re

import numpy as np
import pytest
from frameworks import ROOT, need, run_python

import polyc

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_numpy_example(tmp_path):
    need("matplotlib")
    run_python(ROOT / "examples/python_numpy/plot_rolling_mean.py", cwd=tmp_path)
    assert (tmp_path / "rolling_mean.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "script",
    [
        "python_torch/mixed_activation.py",
        "python_rows/normalise.py",
        "python_sparks/sparks.py",
        "python_heat/heat.py",
        "python_filter/sharpen.py",
    ],
)
def test_a_pytorch_example(script):
    need("torch")
    run_python(ROOT / "examples" / script)


def test_the_flow_example(tmp_path):
    need("torch")
    need("matplotlib")
    run_python(ROOT / "examples/python_flow/cavity.py", cwd=tmp_path)
    assert (tmp_path / "cavity.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("on_gpu", [False, True])
def test_the_manual(tmp_path, monkeypatch, on_gpu):
    """Its Poly makes one file, and its Python one session. The blocks that name "cuda" need a GPU."""
    if on_gpu:
        need("torch", on_gpu=True)
    blocks = BLOCK.findall((ROOT / "docs/python.md").read_text())
    (tmp_path / "signal.poly").write_text("\n".join(text for language, text in blocks if language == "rust"))
    scripts = [text for language, text in blocks if language == "python" and (on_gpu or '"cuda"' not in text)]
    assert scripts
    monkeypatch.chdir(tmp_path)
    exec("\n".join(scripts), {})


def test_the_readme(tmp_path, monkeypatch):
    blocks = dict(BLOCK.findall((ROOT / "README.md").read_text()))
    (tmp_path / "signal.poly").write_text(blocks["rust"])
    monkeypatch.chdir(tmp_path)
    mean, energy = np.zeros((2, 2), np.float32)
    exec(blocks["python"], {"polyc": polyc, "samples": np.array([6, 4.5], np.float32), "mean": mean, "energy": energy})
    assert mean.tolist() == [5.25, 4.5] and energy.tolist() == [7.5, 0]
