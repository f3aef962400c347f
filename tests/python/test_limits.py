"""Launches that a count on the device limits."""

import numpy as np
import pytest
from frameworks import need

import polyc

LIGHT = "#[kernel({})] fn count(seed: &i32, runs: &mut i32) {{ *runs += 1 + *seed / 100_000_000; }}"
UNEVEN = """
#[kernel({})]
fn count(seed: &i32, runs: &mut i32) {{
    {}
    let mut x = 1.0f32;
    for _ in 0..*seed % 32 {{ x = x.sin() + x.cos(); }}
    *runs += (x < 2.0) as i32;
}}
"""
HINT = "poly::hint::regroup_by(*seed);"
SOURCES = {
    "one cell": LIGHT.format("cells = 1"),
    "packed": LIGHT.format(""),
    "twins": UNEVEN.format("", ""),
    "in turn": UNEVEN.format('schedule = "split", cells = 16', ""),
    "regrouped": UNEVEN.format('schedule = "regroup"', ""),
    "refilled": UNEVEN.format('schedule = "refill"', ""),
    "pooled": UNEVEN.format('schedule = "pool"', ""),
    "sorted tiles": UNEVEN.format('schedule = "regroup", sort = "tile"', HINT),
    "sorted launch": UNEVEN.format('sort = "launch"', HINT),
    "spread": """
        use poly::par::*;
        #[kernel]
        fn count(seed: &i32, runs: &mut i32) { *runs += (0..200).into_par_iter().any(|i| i == *seed % 200) as i32; }""",
}
CELLS = 600_001
COUNTS = [CELLS + 1, 0, 1, 31, 1024, 8191, 300_007, CELLS]
SEEDS = np.random.default_rng(1).integers(0, 1 << 20, CELLS, np.int32)
RUNS = sum(np.arange(CELLS) < count for count in COUNTS)


def test_only_the_first_cells_run(xp):
    kernel = polyc.compile(SOURCES["packed"]).count
    runs = xp.zeros(CELLS, np.int32)
    for count in COUNTS:
        kernel.run(xp.put(SEEDS), runs, limit=xp.put(np.int64([count])))
    np.testing.assert_array_equal(xp.get(runs), RUNS)


@pytest.mark.parametrize("shape", SOURCES)
def test_each_entry_obeys_it_in_a_launch_and_in_each_replay(shape):
    torch = need("torch", on_gpu=True)
    kernel = polyc.compile(SOURCES[shape]).count
    seeds = torch.from_numpy(SEEDS).cuda()
    runs, replays = torch.zeros_like(seeds), torch.zeros_like(seeds)
    limit = torch.zeros((), dtype=torch.int64, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        kernel.run(seeds, replays, limit=limit)
    for count in COUNTS:
        limit.fill_(count)
        kernel.run(seeds, runs, limit=limit)
        graph.replay()
    np.testing.assert_array_equal(runs.cpu(), RUNS)
    np.testing.assert_array_equal(replays.cpu(), RUNS)


def test_a_scalar_is_a_limit(kernels, ramp):
    out = np.zeros_like(ramp)
    kernels.scale.run(ramp, 2.0, out, limit=polyc.Scalar(3, np.uint64, device="cpu"))
    assert out.tolist() == [0, 2, 4] + [0] * 21


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        (3, "the limit must be an array, but is of type int"),
        (np.float32([3]), "the limit has the dtype float32, but must hold integers of 32 or 64 bits"),
        (np.int32([3, 4]), r"the limit has the shape \(2,\), but must be one integer"),
    ],
)
def test_refusals(kernels, ramp, limit, message):
    with pytest.raises(polyc.Error, match=message):
        kernels.scale.run(ramp, 2.0, np.zeros_like(ramp), limit=limit)
