"""Kernels that sort by a hint, through the JIT."""

import numpy as np
import pytest
from frameworks import need

import polyc

SOURCE = """
#[kernel]
fn total(start: &i32, table: &[i32], out: &mut i32) {
    poly::hint::regroup_by(*start);
    for value in &table[*start as usize..][..*start as usize % 20] { *out += value; }
}
"""
TABLE = np.arange(1 << 20, dtype=np.int32)


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "hinted.poly"
    path.write_text(SOURCE)
    return path


def starts_and_totals(seed):
    starts = np.random.default_rng(seed).integers(0, TABLE.size - 20, 600_001, np.int32)
    counts = starts % 20
    return starts, counts * starts + counts * (counts - 1) // 2


@pytest.mark.parametrize("sort", [None, "tile", "launch"])
def test_no_sort_changes_a_result(source, xp, sort):
    starts, totals = starts_and_totals(1)
    out = xp.put(np.zeros_like(starts))
    polyc.load(source, sort=sort).total.run(xp.put(starts), xp.put(TABLE), out)
    np.testing.assert_array_equal(xp.get(out), totals)


def test_a_graph_sorts_at_each_replay(source):
    torch = need("torch", on_gpu=True)
    total = polyc.load(source).total
    table = torch.from_numpy(TABLE).cuda()
    # Strided, and so for the general instance.
    starts = torch.zeros((600_001, 2), dtype=torch.int32, device="cuda")[:, 0]
    out = torch.zeros_like(starts)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out.zero_()
        total.run(starts, table, out)
    for seed in (2, 3):
        values, totals = starts_and_totals(seed)
        starts.copy_(torch.from_numpy(values))
        graph.replay()
        np.testing.assert_array_equal(out.cpu().numpy(), totals)
