import os
import pickle
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from frameworks import run_python

import polyc

MAIN = "mod constants;\n#[kernel] fn fill(out: &mut u32) { *out = constants::ANSWER; }\n"
FILL = """
import numpy, polyc
out = polyc.Scalar(0, numpy.uint32)
polyc.load("main.poly").fill.run(out)
print(out.read())"""


class Project:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        (folder / "main.poly").write_text(MAIN)
        self.set_answer(41)

    def set_answer(self, answer):
        (self.folder / "constants.poly").write_text(f"pub const ANSWER: u32 = {answer};\n")

    def run(self, prologue="", **options):
        return run_python("-c", prologue + FILL, cwd=self.folder, **{"POLY_CACHE_DIR": str(self.cache)} | options)

    def files(self):
        return {path: path.stat().st_ino for path in self.cache.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_an_edit_to_an_imported_module_is_seen(project, xp):
    old, out = polyc.load(project.folder / "main.poly"), xp.zeros(1, np.uint32)
    module = project.folder / "constants.poly"
    times = module.stat()
    project.set_answer(42)
    os.utime(module, ns=(times.st_atime_ns, times.st_mtime_ns))
    polyc.load(project.folder / "main.poly").fill.run(out)
    assert xp.get(out)[0] == 42
    old.fill.run(out)
    assert xp.get(out)[0] == 41


def test_eight_processes_fill_one_cache(project):
    with ThreadPoolExecutor(8) as pool:
        assert [done.stdout for done in pool.map(lambda _: project.run(), range(8))] == ["41\n"] * 8
    filled = project.files()
    assert len(filled) == 2  # The program, and one kernel's code.
    assert project.run().stdout == "41\n"
    assert project.files() == filled


def test_a_process_is_killed_while_it_writes_the_cache(project):
    """The system kills it when a file passes 100 bytes."""
    prologue = """
import resource, signal, polyc
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"""
    assert project.run(prologue, check=False, PYTHONDONTWRITEBYTECODE="1").returncode == -signal.SIGXFSZ
    assert [path.stat().st_size for path in project.files()] == [100]
    assert project.run().stdout == "41\n"

    for path in project.files():
        os.truncate(path, path.stat().st_size // 2)
    assert project.run().stdout == "41\n"


def test_it_works_with_nowhere_to_cache(project):
    assert project.run(POLY_CACHE_DIR=str(project.folder / "main.poly" / "cache")).stdout == "41\n"


def test_a_compile_error_has_the_whole_diagnostic():
    with pytest.raises(polyc.CompileError) as caught:
        polyc.compile("#[kernel] fn k(x: &mut f32) {\n    *x = true;\n}", "broken.poly")
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error).startswith("broken.poly:2:10: error[E0308]")
    assert "*x = true;" in str(error)
    assert "^^^^" in str(error)
    assert [each["code"] for each in error.diagnostics] == ["E0308"]


def test_bytes_that_are_no_text_give_a_compile_error(tmp_path):
    path = tmp_path / os.fsdecode(b"\xff.poly")
    path.write_bytes(b"fn \xfe() {}")
    with pytest.raises(polyc.CompileError):
        polyc.load(path)


def test_a_file_loads_as_it_was_saved_from_any_path(tmp_path):
    path = tmp_path / 'déjà "vu" \\ %n' / "2d-blur 'class'.poly"
    path.parent.mkdir()
    path.write_bytes("\ufeff// Größe\r\n#[kernel]\r\nfn füllen(maß: &mut u8) {\r\n\t*maß = 7;\r\n}".encode())
    out = np.zeros(1, np.uint8)
    polyc.load(path).füllen.run(maß=out)
    assert out[0] == 7


def test_a_decimal_comma_in_the_locale_changes_no_number(tmp_path):
    (tmp_path / "ascii").write_text("CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
    (tmp_path / "numbers").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    # It fails, since the other categories are missing, but writes this one.
    subprocess.run(["localedef", "-c", "-f./ascii", "-i./numbers", "./comma"], cwd=tmp_path, check=False)
    script = """
import locale, numpy, polyc
locale.setlocale(locale.LC_NUMERIC, "comma")
source = '#[kernel] fn k(x: &mut f32) { *x = 1.5; println!("{} {:.2}", *x, *x); }'
polyc.compile(source).k.run(numpy.zeros(1, numpy.float32))
print(locale.str(1.5))"""
    assert sorted(run_python("-c", script, LOCPATH=str(tmp_path)).stdout.splitlines()) == ["1,5", "1.5 1.50"]


def test_a_warning_is_pythons():
    with pytest.warns(polyc.CompileWarning, match="unused") as caught:
        polyc.compile("#[kernel] fn k(x: u8) {}")
    assert caught[0].filename == __file__


def test_what_is_missing_is_named(kernels, tmp_path):
    with pytest.raises(polyc.Error, match=r"there is no file `.*absent.poly`"):
        polyc.load(tmp_path / "absent.poly")
    with pytest.raises(polyc.Error):
        polyc.load(tmp_path)
    with pytest.raises(AttributeError, match=r"named `scal`; it has .*scale"):
        _ = kernels.scal
    with pytest.raises(polyc.Error, match="there is no option `speed`"):
        polyc.compile("", speed=3)
    with pytest.raises(polyc.Error, match="`fp` is 'loose', but must be one of 'strict'"):
        polyc.compile("", fp="loose")


def test_options_reach_the_compiler(xp):
    source, x = "#[kernel] fn next(x: &mut u8) { *x += 1; }", xp.put(np.uint8([255]))
    with pytest.raises(polyc.Fault, match="overflow"):
        polyc.compile(source, overflow_checks=True, schedule="split").next.run(x)
        polyc.synchronize()
    x = xp.put(np.uint8([255]))
    polyc.compile(source).next.run(x)
    assert xp.get(x)[0] == 0


def test_an_edit_to_a_linked_header_is_seen(xp, tmp_path, monkeypatch):
    source = """
        #[link(header = "answer.cuh")]
        unsafe extern "cuda" { pub safe fn answer() -> i32; }
        #[kernel] fn fill(out: &mut i32) { *out = answer(); }"""
    out = xp.zeros(1, np.int32)
    for answer in (41, 42):
        (tmp_path / "answer.cuh").write_text(f"__host__ __device__ inline int answer() {{ return {answer}; }}\n")
        monkeypatch.chdir(tmp_path)
        program = polyc.compile(source)
        monkeypatch.chdir(tmp_path.parent)
        program.fill.run(out)
        assert xp.get(out)[0] == answer


def test_a_header_that_changes_before_the_first_launch_spoils_no_cache(xp, tmp_path):
    (tmp_path / "main.poly").write_text("""
        #[link(header = "answer.cuh")]
        unsafe extern "cuda" { pub safe fn answer() -> i32; }
        #[kernel] fn fill(out: &mut i32) { *out = answer(); }""")
    header, text = tmp_path / "answer.cuh", "__host__ __device__ inline int answer() {{ return {}; }}\n"
    out = xp.zeros(1, np.int32)
    header.write_text(text.format(41))
    program = polyc.load(tmp_path / "main.poly")
    header.write_text(text.format(42))
    with pytest.raises(polyc.Error, match="has changed since the program was loaded"):
        program.fill.run(out)
    header.write_text(text.format(41))
    polyc.load(tmp_path / "main.poly").fill.run(out)
    assert xp.get(out)[0] == 41
