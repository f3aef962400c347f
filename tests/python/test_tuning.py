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
