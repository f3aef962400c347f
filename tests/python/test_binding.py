"""`polyc run` and Python bind the same arguments alike. POLYC names the program."""

import os
import re
import subprocess

import numpy as np
import pytest
from frameworks import ROOT

import polyc

POLYC = os.environ.get("POLYC", ROOT / "build/bin/polyc")

# Each kernel leaves in `seen` its space, in NumPy's order, and a number that tells the overload or the rows' length.
SOURCE = """
use core::sync::atomic::Ordering::Relaxed;
#[derive(Clone, Copy)] struct Pair { small: u16, large: f32 }
#[derive(Clone, Copy)] enum Flag { Off, On }
type Three = [i32; 3];
type Four = [i32; 4];

fn note(seen: &[AtomicU32], space: &Space, number: usize) {
    for (i, each) in [space.depth(), space.height(), space.width(), number].into_iter().enumerate() {
        seen[i].store(each as u32, Relaxed);
    }
}

#[kernel(T = [f32, Three, Four, Pair, Flag])]
fn cells<T: Copy>(space: &Space, x: &T, y: &mut T, seen: &[AtomicU32]) {
    *y = *x;
    note(seen, space, core::mem::size_of::<T>());
}

#[kernel]
fn rows(space: &Space, #[row] x: &[f32], #[row] y: &mut [f32], seen: &[AtomicU32]) {
    y.copy_from_slice(x);
    note(seen, space, x.len());
}

#[kernel(T = [u8, i16])]
fn values<T: Copy>(space: &Space, _x: T, seen: &[AtomicU32]) { note(seen, space, core::mem::size_of::<T>()); }

#[kernel(T = [u8, Pair])]
fn bytes<T: Copy>(space: &Space, _x: &T, seen: &[AtomicU32]) { note(seen, space, core::mem::size_of::<T>()); }
"""
PAIR = np.dtype([("small", "u2"), ("large", "f4")], align=True)
SWAPPED = np.dtype({"names": ["small", "large"], "formats": ["u2", "f4"], "offsets": [4, 0], "itemsize": 8})


class RefusedError(Exception):
    pass


def ramp(*shape, dtype="f4"):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("binding") / "binding.poly"
    path.write_text(SOURCE)
    return path


@pytest.fixture
def in_python(source):
    def launch(kernel, space=None, **arguments):
        seen = np.zeros(4, np.uint32)
        try:
            polyc.load(source)[kernel].run(**arguments, seen=seen, space=space)
        except polyc.Error as error:
            raise RefusedError(error) from None
        return seen.tolist(), arguments.get("y")

    return launch


@pytest.fixture
def in_command(source, tmp_path):
    def launch(kernel, space=None, **arguments):
        words = ["seen=[0; 4]", "--out=seen=seen.npy", *(["--out=y=y.npy"] if "y" in arguments else [])]
        if space is not None:
            words.append("--space=" + "x".join(map(str, reversed(space))))
        for name, value in arguments.items():
            if isinstance(value, np.ndarray):
                np.save(tmp_path / f"{name}.npy", value)
            words.append(f"{name}={name}.npy" if isinstance(value, np.ndarray) else f"{name}={value}")
        command = [POLYC, "run", source, kernel, "--device=cpu", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        if done.returncode == 1:
            raise RefusedError(re.sub(r": `\w+\.npy`", "", done.stderr))
        assert done.returncode == 0, done.stderr
        return np.load(tmp_path / "seen.npy").tolist(), np.load(tmp_path / "y.npy") if "y" in arguments else None

    return launch


@pytest.fixture(params=["in_python", "in_command"])
def launch(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("kernel", "x", "space", "seen"),
    [
        ("cells", ramp(), None, [1, 1, 1, 4]),
        ("cells", ramp(2, 3), None, [1, 2, 3, 4]),
        ("cells", ramp(2, 3, 4, 5), None, [6, 4, 5, 4]),
        ("cells", ramp(2, 1, 3, 4, 5), (6, 4, 5), [6, 4, 5, 4]),
        ("cells", ramp(6), (2, 3), [1, 2, 3, 4]),
        ("cells", ramp(2, 3), (6,), [1, 1, 6, 4]),
        ("cells", ramp(2, 3), (1, 6), [1, 1, 6, 4]),
        ("cells", ramp(5, 3, dtype="i4"), None, [1, 1, 5, 12]),
        ("cells", ramp(3, 4, dtype="i4"), None, [1, 1, 3, 16]),
        ("cells", ramp(3, dtype=PAIR), None, [1, 1, 3, 8]),
        ("rows", ramp(2, 3, 4), None, [1, 2, 3, 4]),
        ("rows", ramp(2, 3, 4, 5, 2), None, [6, 4, 5, 2]),
        ("rows", ramp(12), (3,), [1, 1, 3, 4]),
        ("rows", ramp(6, 4), (2, 3), [1, 2, 3, 4]),
        ("rows", ramp(2, 12), (2, 3), [1, 2, 3, 4]),
    ],
    ids=lambda each: str(getattr(each, "shape", each)),
)
def test_the_space_the_overload_and_the_result(launch, kernel, x, space, seen):
    found, y = launch(kernel, space, x=x, y=np.zeros_like(x))
    assert (found, y.tolist()) == (seen, x.tolist())


def test_leading_ones_do_not_count(launch):
    assert launch("cells", x=ramp(2, 3), y=ramp(1, 1, 2, 3))[0] == [1, 2, 3, 4]


def test_a_struct_as_bytes_and_an_enum_as_tags(launch):
    pairs = np.zeros(3, PAIR)
    pairs["small"], pairs["large"] = [1, 2, 3], 0.5
    seen, y = launch("cells", x=pairs.view("u1").reshape(3, 8), y=np.zeros_like(pairs))
    assert (seen, y.tolist()) == ([1, 1, 3, 8], pairs.tolist())
    seen, y = launch("cells", x=np.uint8([1, 0]), y=np.zeros(2, [("tag", "u1")]))
    assert (seen, y["tag"].tolist()) == ([1, 1, 2, 1], [1, 0])


@pytest.mark.parametrize(
    ("kernel", "x", "y", "space", "message"),
    [
        ("cells", ramp(2, 3), ramp(3, 2), None, "`y` has the shape (3, 2), but the space has the shape (2, 3), from"),
        ("cells", ramp(2, 3), ramp(6), None, "`y` has the shape (6,), but the space has the shape (2, 3), from `x`"),
        ("cells", ramp(2, 3), ramp(2, 3), (3, 2), "`x` has the shape (2, 3), but the space has the shape (3, 2)"),
        ("cells", ramp(2, dtype="f8"), ramp(2), None, "`x` has the dtype float64, but must hold `f32` or `[i32; 3]`"),
        ("cells", ramp(2), ramp(2, dtype="i4"), None, "must hold `f32` (float32), to suit the arguments before it"),
        ("cells", ramp(2, dtype="i4"), ramp(2), None, "`x` has the shape (2,), which must end with (3,) or (4,)"),
        ("rows", ramp(3, 4), ramp(3, 4), (4,), "`x` has the shape (3, 4), but it needs a row for each cell"),
        ("rows", ramp(7), ramp(7), (2,), "`x` has length 7, but its rows need a multiple of the space's 2 cells"),
        ("rows", ramp(4), ramp(4), None, "no per-cell"),
    ],
    ids=lambda each: str(getattr(each, "shape", each))[:20],
)
def test_refusals(launch, kernel, x, y, space, message):
    with pytest.raises(RefusedError, match=re.escape(message)):
        launch(kernel, space, x=x, y=y)


def test_values_choose_if_no_array_does(launch):
    assert launch("values", (1,), _x=300)[0][3] == 2
    with pytest.raises(RefusedError, match=r"suit.*u8.*i16"):
        launch("values", (1,), _x=3)
    with pytest.raises(RefusedError, match=r"no overload takes these values\n  for values<u8>, .*\n  for values<i16>"):
        launch("values", (1,), _x=70000)


def test_only_a_file_is_laid_out_anew(in_python, in_command):
    x = ramp(3, dtype=PAIR)
    swapped = x.astype(SWAPPED)[["large", "small"]]
    assert in_command("cells", x=swapped, y=np.zeros_like(x))[1].tolist() == x.tolist()
    with pytest.raises(RefusedError, match=r"`x` has the dtype .*astype"):
        in_python("cells", x=swapped, y=np.zeros_like(x))
    assert in_python("cells", x=x[["large", "small"]], y=np.zeros_like(x))[1].tolist() == x.tolist()


def test_a_file_that_reads_both_ways_is_not_taken_for_bytes(in_python, in_command):
    tags = np.uint8([[1], [0]])
    assert in_command("cells", x=tags, y=tags.copy())[0] == [1, 2, 1, 1]
    assert in_python("cells", x=tags, y=tags.copy())[0] == [1, 1, 2, 1]
    assert in_command("bytes", _x=ramp(3, 8, dtype="u1"))[0] == [1, 3, 8, 1]
    with pytest.raises(RefusedError, match="several overloads"):
        in_python("bytes", _x=ramp(3, 8, dtype="u1"))
