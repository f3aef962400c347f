"""Kernels that have a twin, whose two forms the JIT compiles at once."""

import numpy as np
import pytest
from frameworks import ROOT, need, needs_gpu, run_python

import polyc

pytestmark = needs_gpu

SOURCE = ROOT / "tests/runtime/twins.poly"


def inputs(cells):
    cupy = need("cupy", on_gpu=True)
    seeds = np.random.default_rng(0).integers(0, 2**32, cells, np.uint32)
    return cupy.asarray(seeds), cupy.arange(256, dtype=np.float32)


@pytest.mark.parametrize("name", ["walk", "choose"])
@pytest.mark.parametrize("cells", [1001, 600001])
@pytest.mark.parametrize("stride", [1, 2])
def test_launches_agree_with_those_in_order(name, cells, stride):
    cupy = need("cupy", on_gpu=True)
    kernels, arguments = polyc.load(SOURCE), inputs(cells)
    got, wanted = (cupy.zeros(stride * cells, np.float32)[::stride] for _ in range(2))
    for _ in range(5):
        getattr(kernels, name).run(*arguments, got)
        getattr(kernels, f"{name}_in_order").run(*arguments, wanted)
    polyc.synchronize()
    np.testing.assert_array_equal(got.get(), wanted.get())


def test_both_forms_are_launched():
    torch = need("torch", on_gpu=True)
    # Under a profiler the choice may be either, but a trial is made whatever the times are.
    kernel = polyc.load(SOURCE, block=128).walk
    seeds, table = (torch.as_tensor(each, device="cuda") for each in inputs(3_000_000))
    out = torch.zeros(len(seeds), device="cuda")
    names = set()
    for _ in range(100):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            kernel.run(seeds, table, out)
            polyc.synchronize()
        names |= {event.name for event in profile.events() if "walk" in event.name}
        if len(names) == 2:
            break
    assert sorted("walk_in_order" in name for name in names) == [False, True]


def test_a_process_may_fork_and_end_right_after_its_first_launch():
    script = f"""
import os, cupy, polyc
polyc.load({str(ROOT / "tests/bench/loops.poly")!r}).photon.run(cupy.zeros(1000, "f4"))
if (child := os.fork()) == 0:
    os._exit(0)
print(os.waitpid(child, 0)[1])
"""
    assert run_python("-c", script, POLY_CACHE_SIZE="0").stdout == "0\n"
