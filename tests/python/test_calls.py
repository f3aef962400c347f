import inspect
import pickle
import pydoc
import threading

import numpy as np
import pytest
from frameworks import HAS_GPU, KERNELS, needs_gpu, run_python

import polyc

ZEROS = {"flag": False, "byte": 0, "small": 0, "big": 0, "half": 0, "brain": 0, "single": 0, "double": 0}


def collect(kernels, **values):
    out = np.zeros(1, kernels.Numbers.dtype)
    kernels.collect.run(**ZEROS | values, out=out)
    return out


def test_keywords(kernels, xp, ramp):
    y = xp.zeros(24)
    kernels.scale.run(xp.put(ramp), y=y, factor=3.0, space=None, stream=None)
    assert xp.get(y)[5] == 15


def test_parameters_may_be_named_as_keywords_and_options_are(kernels):
    out = np.zeros(2, np.float32)
    kernels.awkward.run(lambda_=0.5, stream=2, out=out)
    assert out[0] == 2.5
    kernels.awkward.run(0.5, 3, out, stream=None)
    assert out[0] == 3.5


def test_wrong_calls(kernels, ramp):
    run, y = kernels.scale.run, ramp.copy()
    with pytest.raises(TypeError, match=r"got no argument for `y`; it takes \(x, factor, y\)"):
        run(ramp, 1.0)
    with pytest.raises(polyc.Error, match="got 4 arguments"):
        run(ramp, 1.0, y, y)
    with pytest.raises(polyc.Error, match="got two arguments for `x`"):
        run(ramp, 1.0, y, x=ramp)
    with pytest.raises(polyc.Error, match="has no parameter `z`"):
        run(ramp, 1.0, y, z=1)


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("flag", True, True),
        ("flag", np.True_, True),
        ("byte", 255, 255),
        ("byte", np.int64(7), 7),
        ("small", -(2**15), -(2**15)),
        ("big", 2**64 - 1, 2**64 - 1),
        ("half", 0.1, np.float16(0.1)),
        ("single", 0.1, np.float32(0.1)),
        ("single", np.float64(0.1), np.float32(0.1)),
        ("single", 2**24, 2**24),
        ("single", -np.inf, -np.inf),
        ("double", 0.1, 0.1),
    ],
)
def test_a_value_arrives(kernels, name, value, wanted):
    assert collect(kernels, **{name: value})[name][0] == wanted


@pytest.mark.parametrize(
    ("value", "bits"), [(1.0, 0x3F80), (1 + 2**-8, 0x3F80), (1 + 2**-8 + 2**-40, 0x3F81), (-0.0, 0x8000), (2**-133, 1)]
)
def test_a_bfloat16_is_rounded_once(kernels, value, bits):
    assert collect(kernels, brain=value)["brain"].view(np.uint16)[0] == bits


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("flag", 1, "True or False"),
        ("byte", 256, "holds 0 to 255"),
        ("byte", -1, "holds 0 to 255"),
        ("byte", True, "an integer"),
        ("byte", 1.0, "an integer"),
        ("small", 2**15, "holds -32768 to 32767"),
        ("big", -1, "holds 0 to"),
        ("big", 2**64, "holds 0 to"),
        ("half", 1e5, "too large"),
        ("brain", 1e39, "too large"),
        ("single", 1e39, "too large"),
        ("single", 2**24 + 1, "can't hold exactly"),
        ("single", "1", "a float"),
        ("single", np.ones(1), "a float"),
        ("double", 2**2000, "too large"),
        ("double", 1j, "a float"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_value_that_would_change_is_refused(kernels, name, value, reason):
    with pytest.raises(polyc.Error, match=f"kernel `collect`: `{name}` is .*{reason}"):
        collect(kernels, **{name: value})


def test_a_value_picks_the_overload_if_no_array_does(kernels):
    out = np.zeros(1)
    kernels.widen.run(np.int64(2**40 + 1), out)
    assert out[0] == 2**40 + 1
    kernels.widen.run(0.1, out)
    assert out[0] == np.float32(0.1)
    with pytest.raises(polyc.Error, match="several overloads"):
        kernels.widen.run(3, out)
    kernels.widen["i64"].run(3, out)
    assert out[0] == 3
    with pytest.raises(polyc.Error, match="no overload"):
        kernels.widen["f64"]


def test_a_kernel_that_may_race_has_only_run_unchecked(kernels, xp):
    table = xp.zeros(4)
    kernels.scatter.run_unchecked(xp.put(np.int32([3, 0])), xp.put(np.float32([1, 2])), table)
    assert xp.get(table).tolist() == [2, 0, 0, 1]
    with pytest.raises(AttributeError, match="only `run_unchecked`"):
        _ = kernels.scatter.run
    assert not hasattr(kernels.scale, "run_unchecked")


def test_an_unsafe_kernel_has_only_run_unchecked():
    kernel = polyc.compile(
        "#[kernel] unsafe fn peek(table: &[u32], y: &mut u32) { *y = *table.get_unchecked(1); }"
    ).peek
    assert hasattr(kernel, "run_unchecked")
    assert not hasattr(kernel, "run")


def test_a_fault_is_raised_once_and_the_device_goes_on(kernels, xp, ramp):
    table, out = xp.put(ramp), xp.zeros(3)
    with pytest.raises(polyc.Fault, match=r"kernels.poly:\d+: .*99.*cell 1") as caught:
        kernels.gather.run(xp.put(np.int32([0, 99, 1])), table, out)
        assert xp.device != "cpu"
        polyc.synchronize()
    fault = pickle.loads(pickle.dumps(caught.value))
    assert (fault.cell, fault.variant, str(fault)) == (1, "", str(caught.value))
    with open(fault.file) as source:
        assert "table[*at as usize]" in source.readlines()[fault.line - 1]

    kernels.gather.run(xp.put(np.int32([4, 5, 6])), table, out)
    polyc.synchronize()
    assert xp.get(out).tolist() == [4, 5, 6]


@needs_gpu
@pytest.mark.parametrize(
    "start",
    [
        "launch()",
        "(worker := get_context('fork').Process(target=launch)).start(); worker.join(); exit(worker.exitcode)",
    ],
    ids=["script", "worker"],
)
def test_a_fault_that_nobody_took_fails_the_process(start):
    script = f"""
import polyc
from multiprocessing import get_context
def launch():
    polyc.compile('#[kernel] fn k() {{ panic!("lost"); }}').k.run(space=1)
    print("went on")
{start}"""
    done = run_python("-c", script, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("lost")) == (1, "went on\n", 1)


def test_each_thread_gets_its_own_faults(kernels, ramp):
    faults = [0] * 4

    def launch(index):
        for _ in range(200):
            try:
                kernels.gather.run(np.full(50, 99 * (index % 2), np.int32), ramp, np.zeros(50, np.float32))
            except polyc.Fault:
                faults[index] += 1

    threads = [threading.Thread(target=launch, args=[index]) for index in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert faults == [0, 200, 0, 200]


def test_python_runs_during_a_launch():
    """The kernel ends only when this thread has seen it start."""
    handshake = polyc.compile("""
        use core::sync::atomic::Ordering::SeqCst;
        #[kernel] fn wait(flags: &[AtomicU32]) {
            flags[0].store(1, SeqCst);
            for _ in 0..20_000_000_000u64 {
                if flags[1].load(SeqCst) == 1 { flags[2].store(1, SeqCst); return; }
            }
        }""")
    flags = np.zeros(3, np.uint32)
    thread = threading.Thread(target=lambda: handshake.wait.run(flags, space=1))
    thread.start()
    while thread.is_alive() and not flags[0]:
        thread.join(0.01)
    flags[1] = 1
    thread.join()
    assert flags[2] == 1


def test_a_scalar_changes_between_launches(kernels, xp):
    by, x = polyc.Scalar(1.5, np.float32, xp.device), xp.zeros(3)
    kernels.shift.run(by, x)
    by.write(10)
    kernels.shift.run(by, x)
    assert xp.get(x).tolist() == [11.5] * 3
    assert by.read() == 10


def test_a_kernel_can_write_a_scalar_and_an_element_can_be_one(kernels, xp, ramp):
    total = polyc.Scalar(5, np.int32, xp.device)
    kernels.count.run(total, space=7)
    assert total.read() == 12
    x = xp.zeros(2)
    kernels.shift.run(xp.put(ramp)[3:4], x)
    assert xp.get(x).tolist() == [3, 3]


def test_wrong_scalars(kernels, ramp):
    with pytest.raises(polyc.Error, match=r"`by` has the shape \(2,\), but it takes one value"):
        kernels.shift.run(np.ones(2, np.float32), ramp)
    with pytest.raises(polyc.Error, match="`by` has the dtype float64"):
        kernels.shift.run(polyc.Scalar(1, np.float64, "cpu"), ramp)
    with pytest.raises(polyc.Error, match="holds 0 to 255"):
        polyc.Scalar(300, np.uint8, "cpu")
    with pytest.raises(polyc.Error, match="a scalar's dtype"):
        polyc.Scalar(1, np.complex64, "cpu")


@pytest.mark.parametrize("device", ["cpu", "cuda"] if HAS_GPU else ["cpu"])
def test_println_keeps_its_place(device):
    script = f"""
import polyc
print("before")
polyc.load({KERNELS!r}).greet.run(space=1, device={device!r})
polyc.synchronize()
print("after", flush=True)"""
    assert run_python("-c", script).stdout == "before\ncell 0\nafter\n"


def test_a_forked_child_can_launch():
    script = f"""
import multiprocessing, numpy as np, polyc
kernels = polyc.load({KERNELS!r})
def total(cells):
    out = np.zeros(1, np.int32)
    for _ in range(50):
        kernels.count.run(out, space=cells)
    return int(out[0])
total(1000)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(total, [10, 2000, 30000]).get(120))"""
    assert run_python("-c", script).stdout == "[500, 100000, 1500000]\n"


def test_help_shows_the_poly_source(kernels):
    shown = pydoc.plain(pydoc.render_doc(kernels.scale))
    assert "scale(x: &f32, factor: f32, y: &mut f32)" in shown
    assert "Multiplies each element." in shown
    assert "Multiplies each element." in kernels.scale.run.__doc__
    assert "add<f16>(a: &f16, b: &f16, sum: &mut f16)" in kernels.add.__doc__
    assert list(inspect.signature(kernels.scale.run).parameters) == [
        "x",
        "factor",
        "y",
        "space",
        "limit",
        "stream",
        "device",
    ]
    assert kernels.Body.__doc__.strip() == "A point with a mass."
    assert {"scale", "physics", "Body"} <= set(dir(kernels))
