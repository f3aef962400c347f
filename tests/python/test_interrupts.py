"""Ctrl-C and `fork`. What is interrupted would never end by itself, so that no test needs a clock."""

from pathlib import Path

import pytest
from frameworks import KERNELS, needs_gpu, run_python

PROLOGUE = f"""
import os, signal, threading, time, numpy as np, polyc
os.setpgid(0, 0)
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(120)
kernels = polyc.load({KERNELS!r})
x, y = np.ones((2, 4), np.float32)

def wait_until(condition):
    while not condition():
        time.sleep(0.01)

def press_ctrl_c_when(condition, send=os.kill):
    threading.Thread(target=lambda: wait_until(condition) or send(os.getpid(), signal.SIGINT)).start()

def expect_interrupt(action):
    try:
        action()
    except KeyboardInterrupt:
        return
    raise AssertionError("not interrupted")

def in_child(action):
    if (child := os.fork()) == 0:
        signal.alarm(100)
        action()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""

# The first compiler to start hangs, once it has left its number in `started`.
STUCK_COMPILER = """#!/bin/sh
if mkdir first 2> /dev/null; then echo $$ > number; mv number started; sleep 1000; fi
exec c++ "$@" -O0
"""
HAS_STARTED = "lambda: os.path.exists('started')"


@pytest.fixture
def with_stuck_compiler(tmp_path):
    (compiler := tmp_path / "compiler").write_text(STUCK_COMPILER)
    compiler.chmod(0o755)
    (scratch := tmp_path / "scratch").mkdir()

    def run(script):
        done = run_python("-c", PROLOGUE + script, cwd=tmp_path, CXX=str(compiler), TMPDIR=str(scratch))
        return done.stdout, list(scratch.iterdir())

    return run


def test_ctrl_c_ends_a_launch_on_the_cpu():
    script = """
total = np.zeros(1, np.int32)
press_ctrl_c_when(lambda: total[0] != 0)
expect_interrupt(lambda: kernels.count.run(total, space=2**50))
total[0] = 0
kernels.count.run(total, space=100_000)
print(total[0])"""
    assert run_python("-c", PROLOGUE + script).stdout == "100000\n"


def test_a_handler_that_raises_nothing_lets_the_launch_go_on():
    script = """
from itertools import count
total, calls = np.zeros(1, np.int32), count(1)
def on_signal(*_):
    kernels.count.run(np.zeros(1, np.int32), space=1000)
    if next(calls) == 3:
        raise KeyboardInterrupt
    os.kill(os.getpid(), signal.SIGUSR1)
signal.signal(signal.SIGINT, on_signal)
signal.signal(signal.SIGUSR1, lambda *_: press_ctrl_c_when(lambda: True))
press_ctrl_c_when(lambda: total[0] != 0)
expect_interrupt(lambda: kernels.count.run(total, space=2**50))
print(next(calls))"""
    assert run_python("-c", PROLOGUE + script).stdout == "4\n"


@pytest.mark.parametrize(("method", "send"), [("run", "kill"), ("run", "killpg"), ("tune", "kill")])
def test_ctrl_c_ends_a_compilation_and_is_forgotten(with_stuck_compiler, tmp_path, method, send):
    script = f"""
press_ctrl_c_when({HAS_STARTED}, os.{send})
expect_interrupt(lambda: kernels.scale.{method}(x, 2.0, y))
kernels.scale.run(x, 3.0, y)
print(y[0])"""
    assert with_stuck_compiler(script) == ("3.0\n", [])
    assert not Path("/proc", (tmp_path / "started").read_text().strip()).exists()


def test_ctrl_c_leaves_the_compilation_of_another_thread_alone(with_stuck_compiler):
    script = f"""
(thread := threading.Thread(target=kernels.scale.run, args=(x, 3.0, y))).start()
expect_interrupt(lambda: press_ctrl_c_when({HAS_STARTED}, os.killpg) or time.sleep(100))
thread.join()
print(y[0])"""
    assert with_stuck_compiler(script) == ("3.0\n", [])


def test_a_child_compiles_what_its_parent_was_compiling(with_stuck_compiler):
    script = f"""
threading.Thread(target=kernels.scale.run, args=(x, 2.0, y), daemon=True).start()
wait_until({HAS_STARTED})
in_child(lambda: kernels.scale.run(x, 3.0, y) or print(y[0], flush=True))
os._exit(0)"""
    assert with_stuck_compiler(script)[0] == "3.0\n"


def test_a_fork_may_come_at_any_time():
    script = """
def work(name):
    polyc.compile(f"#[kernel] fn k{name}(x: &mut u8) {{ *x = 1; }}")
    kernels.count.run(total := np.zeros(1, np.int32), space=20_000)
    assert total[0] == 20_000
def work_for_good(thread):
    for number in range(10**9):
        work(f"{thread}_{number}")
for thread in range(2):
    threading.Thread(target=work_for_good, args=[thread], daemon=True).start()
for number in range(20):
    in_child(lambda: work(number) or polyc.synchronize())
os._exit(0)"""
    run_python("-c", PROLOGUE + script)


@needs_gpu
@pytest.mark.parametrize("wait", ["polyc.synchronize", "flag.read"])
def test_ctrl_c_ends_a_wait_for_the_gpu(wait):
    script = f"""
source = "#[kernel] fn spin(f: &[AtomicU32]) {{ while f[0].load(core::sync::atomic::Ordering::SeqCst) == 0 {{}} }}"
polyc.compile(source).spin.run(flag := polyc.Scalar(0, np.uint32, "cuda"), space=1)
signal.alarm(20)
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
expect_interrupt({wait})
print("interrupted", flush=True)"""
    assert run_python("-c", PROLOGUE + script).stdout == "interrupted\n"


@needs_gpu
def test_the_child_of_a_process_that_uses_the_gpu_has_the_cpu():
    script = """
kernels.count.run(on_gpu := polyc.Scalar(0, np.int32, "cuda"), space=3)
in_child(lambda: kernels.scale.run(x, 3.0, y) or polyc.synchronize() or print(y[0], flush=True))
print(on_gpu.read())"""
    assert run_python("-c", PROLOGUE + script).stdout == "3.0\n3\n"
