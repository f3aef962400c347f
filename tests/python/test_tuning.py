import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import polyc

STEP = """
poly fn advance[Even, Odd](x: u32) -> u32 {
    let half = x / 2;
    polymatch { Even => half, Odd => x + half + 1 }
}

#[kernel]
fn step(x: &mut i32) {
    *x = advance::[if *x % 2 == 0 { Even } else { Odd }](*x as u32) as i32;
}
"""


def stepped(x):
    return np.where(x % 2 == 0, x // 2, x + x // 2 + 1)


def test_tuning_changes_no_array_and_no_result(xp, tmp_path):
    kernel, values = polyc.compile(STEP).step, np.arange(5000, dtype=np.int32)
    x = xp.put(values)
    found = kernel.tune(x=x)
    assert_array_equal(xp.get(x), values)
    assert found.milliseconds > 0
    assert "merged" in str(found) and "split" in str(found)
    kernel.run(x)
    assert_array_equal(xp.get(x), stepped(values))

    found.save(file := tmp_path / "tuning.json")
    assert [entry["kernel"] for entry in json.loads(file.read_text())["kernels"]] == ["step"]
    polyc.compile(STEP, tuning=file).step.run(x)
    assert_array_equal(xp.get(x), stepped(stepped(values)))

    with pytest.warns(polyc.CompileWarning, match="W0851"):
        polyc.compile(STEP.replace("+ 1", "+ 2"), tuning=file).step.run(x)


HALVE = "#[kernel] fn halve(x: &mut u32) { while *x % 3 != 0 { *x /= 2; } }"


def test_load_takes_every_part_of_a_plan():
    asked = {"schedule": "pool", "bodies": "split", "block": 64, "cells": 2, "slots": np.int64(160), "grain": 1}
    plan = polyc.compile(HALVE, **asked).halve.plan()
    assert {name: plan[name] for name in asked} == asked and plan["tile"] is None
    assert polyc.compile(HALVE, **plan).halve.plan() == plan
    assert polyc.compile(STEP, schedule="regroup", tile=512).step.plan()["tile"] == 512


@pytest.mark.parametrize("bad", [{"block": 0}, {"block": True}, {"cells": 3}, {"grain": 1.5}, {"bodies": "pool"}])
def test_a_bad_part_is_refused(bad):
    with pytest.raises(polyc.Error, match=f"`{next(iter(bad))}` is"):
        polyc.compile(HALVE, **bad)


def test_a_time_limit_ends_a_search_that_would_take_hours(xp):
    source = "#[kernel] fn churn(time_limit: u32, x: &mut f32) { for _ in 0..time_limit { *x = (*x + 1.0).sin(); } }"
    kernel, x = polyc.compile(source).churn, xp.put(np.zeros(1 << 24, np.float32))
    found = kernel.tune(2_000_000, x, time_limit=1.5)
    assert not found.is_complete and found.busy_lanes is None
    assert not xp.get(x).any()
    assert kernel.tune(x=x[:64], time_limit=1).is_complete
    for bad in ["1", 0, float("nan")]:
        with pytest.raises(polyc.Error, match="seconds"):
            kernel.tune(1, x, time_limit=bad)


def test_a_bad_tuning_file_is_refused(tmp_path):
    with pytest.raises(polyc.Error, match=r"tuning\.json"):
        polyc.compile(STEP, tuning=tmp_path / "tuning.json")
    (tmp_path / "tuning.json").write_text("{")
    with pytest.raises(polyc.Error, match=r"tuning\.json"):
        polyc.compile(STEP, tuning=tmp_path / "tuning.json")


def test_a_program_whose_module_has_changed_is_not_tuned(tmp_path):
    (module := tmp_path / "inner.poly").write_text("#[kernel] pub fn k(x: &mut u8) { *x = 1; }")
    program = polyc.compile("mod inner;", tmp_path / "main.poly")
    module.write_text("#[kernel] pub fn k(x: &mut u64) { *x = 1; }")
    with pytest.raises(polyc.Error, match="has changed; load it again"):
        program.inner.k.tune(np.zeros(8, np.uint8))
