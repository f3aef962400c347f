"""The benchmark's contests on tensors, as far as they run without a GPU."""

import importlib

import pytest
from frameworks import ROOT


@pytest.fixture
def contests(torch, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests")
    return lambda module: importlib.import_module(f"bench.contests.{module}")


def test_wrong_and_unwritten_results_fail(torch, contests):
    contest = contests("contest").Contest(None, "cpu")
    out = contest.output(4)
    contest.wants(torch.ones(4), rtol=1e-3)
    contest.add("right", lambda: out.fill_(1.0001))
    contest.add("lazy", lambda: out[:3].fill_(1), out)
    contest.add("rough", lambda: out.fill_(1.01))
    _, errors = contest.run()
    assert {error.split()[0] for error in errors} == {"lazy", "rough"}


def test_the_kernels_compile(contests):
    assert "cross_entropy" in contests("contest").load(contests("contest").KERNELS)
    assert set(contests("stencils").load_stencils()) == {"clamped", "guarded"}
    assert {"by_blocks", "by_fours"} < set(contests("products").load_dequant())
    assert {"step", "step_alone", "planar_step"} < set(contests("joins").load_cavity())
    assert {"copy", "add", "advance"} <= set(contests("layouts").load_layouts())
    assert {"gelu", "noise", "resonances", "all_pairs"} <= set(contests("maths").load_maths())
