"""Rows between offsets."""

import numpy as np
import pytest
from frameworks import need

import polyc

SOURCE = """
#[kernel]
fn product(#[row] values: &[f32], #[row] columns: &[i32], x: &[f32], y: &mut f32) {
    *y = values.iter().zip(columns).map(|(value, &column)| value * x[column as usize]).sum();
}

#[kernel]
fn churn(#[row] row: &mut [i32]) {
    let mut state = row.len() as i32;
    for i in 0..row.len() {
        for _ in 0..20 { state = (state * 75 + row[i]) % 65537; }
        row[i] = state;
    }
}
"""


@pytest.fixture(scope="module")
def ragged():
    return polyc.compile(SOURCE)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_sparse_product(ragged, xp, dtype):
    offsets = xp.put(dtype([0, 2, 2, 3]))
    values, columns, y = xp.put(np.float32([1, 2, 3])), xp.put(np.int32([0, 1, 1])), xp.zeros(3)
    ragged.product.run((values, offsets), (columns, offsets), xp.put(np.float32([10, 100])), y)
    assert xp.get(y).tolist() == [210, 0, 300]


@pytest.mark.parametrize("schedule", ["regroup", "refill", "pool"])
@pytest.mark.filterwarnings("error")
def test_no_schedule_changes_a_result(ragged, xp, schedule):
    offsets = np.cumsum(np.random.default_rng(1).integers(0, 9, 300_001) ** 2 // 8)
    expected = np.arange(offsets[-1] + 1, dtype=np.int32) % 1000
    values = xp.put(expected)
    ragged.churn.run((expected, offsets))
    churn = polyc.compile(SOURCE.split("\n\n")[1], schedule=schedule).churn
    assert churn.plan(xp.device)["schedule"] == schedule
    churn.run((values, xp.put(offsets)))
    np.testing.assert_array_equal(xp.get(values), expected)

    offsets[200_001] = 0
    with pytest.raises(polyc.Fault, match=r"the offsets of `row`: range \d+..0 starts after its end \(cell 200000\)"):
        churn.run((values, xp.put(offsets)))
        polyc.synchronize()
    np.testing.assert_array_equal(xp.get(values), expected)


def test_lanes_write_each_row_once_and_within_a_limit(xp):
    doubling = "#[kernel] fn double(#[row] row: &mut [i32]) { row.par_iter_mut().for_each(|x| *x *= 2); }"
    double = polyc.compile("use poly::par::*;" + doubling).double
    offsets = np.cumsum(np.random.default_rng(1).integers(0, 12, 2001) ** 3)
    values, at = xp.put(np.ones(offsets[-1], np.int32)), np.arange(offsets[-1])
    for limit in (0, 1500):
        double.run((values, xp.put(offsets)), limit=xp.put(np.int32([limit])))
    expected = 1 + ((offsets[0] <= at) & (at < offsets[1500]))
    np.testing.assert_array_equal(xp.get(values), expected)

    offsets[1700] = 0
    with pytest.raises(polyc.Fault, match="cell 1699"):
        double.run((values, xp.put(offsets)))
        polyc.synchronize()
    np.testing.assert_array_equal(xp.get(values), expected)


def test_a_graph_checks_the_offsets_at_each_replay(ragged):
    torch = need("torch", on_gpu=True)
    values = torch.ones(4, dtype=torch.int32, device="cuda")
    offsets = torch.tensor([0, 4, 0, 4], device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ragged.churn.run((values, offsets))
    graph.replay()
    with pytest.raises(polyc.Fault, match="cell 1"):
        polyc.synchronize()
    assert values.tolist() == [1, 1, 1, 1]
    offsets[2] = 4
    graph.replay()
    polyc.synchronize()
    assert 1 not in values.tolist()


VALUES = np.zeros(6, np.int32)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ((VALUES,), r"`row` must be an array, or a tuple `\(values, offsets\)`"),
        ((VALUES, [0, 6]), "the array of offsets of `row` must be an array, but is of type list"),
        ((VALUES, np.int16([0, 6])), "has the dtype int16, but must hold integers of 32 or 64 bits"),
        ((VALUES, np.int32([])), r"has the shape \(0,\), but must have one axis"),
        ((VALUES, np.int32([[0, 6]])), r"has the shape \(1, 2\), but must have one axis"),
        ((VALUES, np.arange(6)[::2]), "the array of offsets of `row` is not contiguous"),
        ((VALUES.reshape(3, 2), np.int32([0, 3])), "ragged rows lie end to end along one axis"),
        ((VALUES, VALUES[:2]), "`row` overlaps the array of offsets of `row`"),
    ],
)
def test_refusals(ragged, argument, message):
    with pytest.raises(polyc.Error, match=message):
        ragged.churn.run(argument)
