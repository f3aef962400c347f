"""`polyc run`, on files that NumPy writes and reads."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import warnings
from typing import Any, TypeAlias

import numpy as np
from fixture import HERE, PolycCase

Array: TypeAlias = Any

PARTICLE = [("alive", "?"), ("position", "<f8", (2,)), ("charge", [("0", "u1"), ("1", "<i2")])]
SHAPE = np.dtype({"names": ["tag", "payload"], "formats": ["u1", "V8"], "offsets": [0, 4]})
SHARED_CACHE = tempfile.TemporaryDirectory()


def tearDownModule() -> None:
    SHARED_CACHE.cleanup()


class RunCase(PolycCase):
    def setUp(self) -> None:
        super().setUp()
        self.env["POLY_CACHE_DIR"] = SHARED_CACHE.name

    def launch(self, kernel: str, *words: str, status: int = 0, **arrays: Array) -> str:
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        files = [f"{name}={name}.npy" for name in arrays]
        return self.polyc("run", str(HERE / "kernels.poly"), kernel, *files, *words, status=status)

    def result(self, output: str, kernel: str, *words: str, **arrays: Array) -> Array:
        self.launch(kernel, "--out", f"{output}=result.npy", *words, status=0, **arrays)
        return np.load(self.folder / "result.npy")

    def assert_same(self, actual: Array, expected: Array) -> None:
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertEqual(actual.tobytes(), expected.tobytes())

    def assert_refused(self, message: str, kernel: str, *words: str, status: int = 1, **arrays: Array) -> None:
        self.assertIn(message, self.launch(kernel, *words, status=status, **arrays))


class Files(RunCase):
    def test_the_dtype_picks_the_overload_in_either_byte_order(self) -> None:
        for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]:
            x = (np.arange(300) * 7 % 101).astype(code)
            for order in "<>":
                with self.subTest(order + code):
                    self.assert_same(self.result("y", "copy", x=x.astype(order + code)), x)

    def test_bf16_is_two_opaque_bytes(self) -> None:
        x = np.array([0x3FC0, 0xC000], "<u2").view("V2")
        self.assertIn("y: bf16 (2,) = [1.5, -2.0]", self.launch("copy", x=x))
        self.assert_same(self.result("y", "copy", x=x), x)

    def test_every_version_order_and_rank(self) -> None:
        for shape in [(), (0,), (1,), (3, 0), (2, 3), (2, 1, 4), (2, 3, 4)]:
            x = np.arange(np.prod(shape), dtype="f4").reshape(shape)
            for version in [(1, 0), (2, 0), (3, 0)]:
                for order in ("C", "F"):
                    with self.subTest(shape=shape, version=version, order=order):
                        with open(self.folder / "x.npy", "wb") as file:
                            np.lib.format.write_array(file, x.astype(">f4", order=order), version)
                        self.assert_same(self.result("y", "scale", "x=x.npy", "factor=2"), x + x)

    def test_what_is_written_is_what_numpy_would_write(self) -> None:
        self.result("y", "copy", x=np.arange(6, dtype="i4").reshape(2, 3))
        self.assertEqual((self.folder / "result.npy").read_bytes(), (self.folder / "x.npy").read_bytes())

    def test_structs_in_any_layout(self) -> None:
        aligned = np.dtype(PARTICLE, align=True)
        reordered = [("charge", [("f0", "u1"), ("f1", ">i2")]), (("a title", "alive"), "?"), PARTICLE[1]]
        for dtype in [aligned, np.dtype(PARTICLE), aligned.newbyteorder(">"), np.dtype(reordered)]:
            with self.subTest(dtype):
                before = np.zeros((2, 3), dtype, order="F")
                before["alive"][0] = True
                before["position"] = np.arange(12).reshape(2, 3, 2)
                before["charge"] = (7, -300)
                after = self.result("after", "drift", "step=[0.5, -1]", before=before)
                self.assertEqual(after.dtype, aligned)
                self.assertEqual(after["alive"].tolist(), [[True] * 3, [False] * 3])
                self.assertEqual(after["position"].tolist(), (before["position"] + [0.5, -1]).tolist())
                self.assertEqual(after["charge"].tolist(), [[(7, -300)] * 3] * 2)

    def test_a_struct_needs_its_fields_and_no_others(self) -> None:
        for fields in [PARTICLE[:2], [*PARTICLE, ("größe\n'", "u1")], [("alive", "u1"), *PARTICLE[1:]]]:
            before = np.zeros(2, fields)
            self.assert_refused("`before`: `before.npy` has the dtype [(", "drift", "step=[0,0]", before=before)
        with warnings.catch_warnings(action="ignore"):
            self.assert_refused("('重さ', uint8)", "drift", "step=[0,0]", before=np.zeros(2, [("重さ", "u1")]))

    def test_enums(self) -> None:
        shapes = np.zeros(3, SHAPE)
        shapes["tag"] = [0, 1, 2]
        shapes["payload"] = np.array([[0, 0], [3, 0], [2, 5]], "f4").view("V8").ravel()
        out = self.result("out", "area", shape=shapes)
        self.assertEqual(out["tag"].tolist(), [0, 1, 1])
        self.assertEqual(out["payload"][1:].tobytes(), np.array([9, 10], "f4").tobytes())
        shapes["tag"][1] = 9
        self.assert_refused("(cell 1)", "area", shape=shapes)

    def test_a_payload_may_be_bytes(self) -> None:
        shapes = np.zeros(2, [("payload", "u1", 8), ("tag", "u1")])
        shapes["tag"], shapes["payload"] = 2, np.array([[1, 2], [3, 4]], "f4").view("u1")
        self.assertIn("[Some(2.0), Some(12.0)]", self.launch("area", shape=shapes))

    def test_an_array_element_takes_the_last_axes(self) -> None:
        v = np.array([[3, 4], [6, 8], [5, 12]], "f4")
        self.assert_same(self.result("out", "length", v=v), np.array([5, 10, 13], "f4"))
        self.assert_refused("`v` has the shape (2, 3), which must end with (2,)", "length", v=v.T)

    def test_nothing_is_converted(self) -> None:
        for code, name in [
            ("f8", "float64"),
            ("i4", "int32"),
            ("c8", "complex64"),
            ("U1", "U1"),
            ("M8[s]", "datetime"),
        ]:
            self.assert_refused(f"`x`: `x.npy` has the dtype {name}", "scale", "factor=1", x=np.zeros(2, code))
        self.assert_refused("`x`: `x.npy` holds pickled", "scale", "factor=1", x=np.array([{}, 1]))
        self.assert_refused("has the dtype complex64, but must hold `bool` or `i8` or", "copy", x=np.zeros(2, "c8"))

    def test_damaged_files(self) -> None:
        np.save(self.folder / "x.npy", np.zeros(4, "f4"))
        whole = (self.folder / "x.npy").read_bytes()
        for content, message in [
            (whole[:-1], "is cut short: its shape (4,) takes 16 bytes, and it has 15"),
            (whole[:20], "is cut short in its header"),
            (whole + whole, "is longer than its header says"),
            (whole.replace(b"(4,), }" + b" " * 13, b"(40000000000000,), }"), "is cut short"),
            (whole.replace(b"shape", b"shapf"), "has a damaged header"),
            (whole.replace(b"\x01\x00", b"\x04\x00", 1), "has version 4.0"),
            (b"", "is empty"),
            (b"1,2,3\n", "is not a .npy file"),
        ]:
            (self.folder / "x.npy").write_bytes(content)
            self.assert_refused(f"`x`: `x.npy` {message}", "scale", "x=x.npy", "factor=1")
        np.savez(self.folder / "x.npz", x=np.zeros(4, "f4"))
        self.assert_refused("is a .npz archive", "scale", "x=x.npz", "factor=1")
        self.assert_refused("`x`: there is no file `y.npy`", "scale", "x=y.npy", "factor=1")


class Literals(RunCase):
    def test_scalars(self) -> None:
        for kernel, literal, expected in [
            ("copy", "[true, false]", np.array([True, False])),
            ("copy<i8>", "[-128, 0x7f, 0b11]", np.array([-128, 127, 3], "i1")),
            ("copy", "18_446_744_073_709_551_615u64", np.array(2**64 - 1, "u8")),
            ("copy<i64>", "-9223372036854775808", np.array(-(2**63), "i8")),
            ("copy<f16>", "[0.1, -inf, 65504]", np.array([0.1, -np.inf, 65504], "f2")),
            ("copy", "[[1f32, -0.0], [1e-45, nan]]", np.array([[1, -0.0], [1e-45, np.nan]], "f4")),
            # Just above a tie of two f32s, which a double would take for the tie.
            ("copy<f32>", "1.00000005960464477539062500001", np.array(1 + 2**-23, "f4")),
            ("copy<f64>", "[[.1; 3]; 2]", np.full((2, 3), 0.1)),
            ("copy<f64>", "[]", np.zeros(0)),
        ]:
            with self.subTest(literal):
                self.assert_same(self.result("y", kernel, f"x={literal}"), expected)

    def test_refusals(self) -> None:
        for kernel, literal, message in [
            ("copy<u8>", "256", "`256` is out of range for `u8`"),
            ("copy<u8>", "-1", "`-1` is out of range for `u8`"),
            ("copy<i32>", "1.5", "`1.5` is not a value of `i32`"),
            ("copy<i32>", "1u8", "`1u8` is not a value of `i32`"),
            ("copy<f32>", "16777217", "`16777217` is not exactly a value of `f32`"),
            ("copy<f32>", "1e39", "`1e39` is out of range for `f32`"),
            ("copy<f32>", "1e", "`1e` is not a value of `f32`"),
            ("copy<bool>", "1", "`1` is neither `true` nor `false`"),
            ("copy<u8>", "[[1], [2, 3]]", "its lists are of different lengths"),
            ("copy<u8>", "[1, 2", "expected `,` or `]` at its end"),
            ("copy<u8>", "[0; 1_000_000_000_000_000]", "there is not enough memory"),
            ("copy<u8>", "[" * 1000, "its lists are nested too deeply"),
        ]:
            self.assert_refused(f"`x`: {message}", kernel, f"x={literal}")
        self.assert_refused("name one as the kernel", "copy", "x=1")

    def test_structs_and_enums_are_shown_as_they_are_written(self) -> None:
        particle = "Particle { alive: true, position: [1.0, 2.0], charge: (3, -4) }"
        self.assertIn(f"= {particle}\n", self.launch("drift", f"before={particle}", "step=[0, 0]"))
        self.assertIn(f"= {particle}\n", self.launch("drift", "before=(true, [0; 2], (3, -4))", "step=[1, 2]"))
        shapes = "shape=[Dot, Shape::Square(3), Box { height: 2, width: 4 }]"
        self.assertIn("out: Option<f32> (3,) = [None, Some(9.0), Some(8.0)]", self.launch("area", shapes))
        self.assert_refused("`Shape` has no case `Ring`", "area", "shape=Ring")
        self.assert_refused("the field `height` of `Shape` is missing", "area", "shape=Box { width: 1 }")
        self.assert_refused("`[f64; 2]` can't have 3 elements", "drift", f"before={particle}", "step=[0, 0, 0]")


class Launches(RunCase):
    def test_the_last_axis_is_x(self) -> None:
        expected = np.moveaxis(np.indices((2, 3, 4), "u8"), 0, -1)
        self.assert_same(self.result("at", "place", "--space", "4x3x2"), expected)
        self.assert_refused("add --space", "place")
        self.assert_refused("`at`: there is not enough memory", "place", "--space=4000000000x4000000000x9")

    def test_shapes_must_agree(self) -> None:
        a = np.arange(6, dtype="i4").reshape(2, 3)
        self.assert_refused("`b` has the shape (3, 2), but the space has the shape (2, 3), from `a`", "add", a=a, b=a.T)
        self.assert_refused("`a` has the shape (2, 3)", "add", "--space=2x3", a=a, b=a)
        self.assert_refused("`b` has the shape ()", "add", a=a, b=np.int32(1))
        self.assert_same(self.result("sum", "add", "b=1", a=a), a + 1)
        self.assert_same(self.result("sum", "add", "--space=3x2", a=a.ravel(), b=a), a + a)
        self.assert_same(self.result("sum", "add", "b=1", a=a.reshape(2, 1, 3, 1)), a.reshape(2, 1, 3, 1) + 1)
        self.assert_refused("`factor` has the shape (2,), but it takes one value", "scale", "x=[1]", "factor=[1, 2]")

    def test_rows(self) -> None:
        row = np.arange(12, dtype="i4").reshape(3, 4)
        self.assert_same(self.result("sums", "running_sums", row=row), row.cumsum(1, "i4"))
        self.assert_same(self.result("sums", "running_sums", "--space=3", row=row.ravel()), row.cumsum(1, "i4").ravel())
        self.assert_refused("`row` has the shape (3, 4), but it needs a row", "running_sums", "--space=4", row=row)

    def test_atomics_and_whole_slices(self) -> None:
        x = (np.arange(100_000) % 7).astype("u1")
        self.assert_same(self.result("bins", "histogram", "bins=[0; 7]", x=x), np.bincount(x).astype("u4"))
        text = self.launch("scatter", "at=[2, 0, 1]")
        self.assertIn("note: `out` starts as zeros of the shape (3,)", text)
        self.assertIn("= [1, 2, 0]", text)

    def test_an_input_changes_only_if_it_is_named_as_an_output(self) -> None:
        self.launch("bump", x=np.arange(3, dtype="i4"), by=np.int32(5))
        self.launch("bump", "x=x.npy", "by=by.npy", "--out", "x=x.npy")
        self.assert_same(np.load(self.folder / "x.npy"), np.array([5, 6, 7], "i4"))

    def test_summary_and_printing(self) -> None:
        x = np.append(np.arange(999, dtype="f4"), np.float32("nan"))
        expected = "y: f32 (1000,) = [0.0, 0.5, 1.0, ..., 498.5, 499.0, NaN]\n  min 0.0, max 499.0, mean 249.5, 1 NaN\n"
        self.assertEqual(self.launch("scale", "factor=0.5", x=x), expected)
        self.assertEqual(self.launch("scale", "factor=0.5", "--out", "y=y.npy", x=x), "")
        self.assertEqual(self.launch("talk::greet", "n=7", "--space=2"), "hello 7\nhello 7\n")

    def test_a_fault_leaves_the_output_as_it_was(self) -> None:
        (self.folder / "out.npy").write_text("precious")
        text = self.launch("gather", "at=[0, 5]", "table=[1, 2]", "--out", "out=out.npy", status=1)
        self.assertRegex(text, r"kernels.poly:\d+: index 5 is out of bounds for length 2 \(cell 1\)")
        self.assertEqual((self.folder / "out.npy").read_text(), "precious")
        self.assertEqual(list(self.folder.glob(".polyc*")), [])

    def test_outputs(self) -> None:
        words = ["scale", "x=[1]", "factor=2", "--out"]
        os.mkfifo(self.folder / "pipe")
        self.assert_refused("`pipe` is not a file", *words, "y=pipe")
        self.assert_refused("only reads `x`", *words, "x=x.npy")
        self.assert_refused("is named twice", *words, "y=y.npy", "--out", "y=./y.npy")
        (self.folder / "y.npy").write_text("old")
        (self.folder / "y.npy").chmod(0o600)
        (self.folder / "link.npy").symlink_to("y.npy")
        self.launch(*words, "y=link.npy")
        self.assertEqual(np.load(self.folder / "y.npy").tolist(), [2])
        self.assertEqual((self.folder / "y.npy").stat().st_mode & 0o777, 0o600)

    def test_an_output_is_a_numpy_file_and_replaces_no_source(self) -> None:
        sources = {
            "main.npy": 'mod part; #[link(header = "header.npy")] unsafe extern "cuda" { pub safe fn one() -> u8; }\n'
            "#[kernel] fn k(y: &mut u8) { *y += 1; }",
            "part.poly": "",
            "header.npy": "__host__ __device__ inline unsigned char one() { return 1; }",
        }
        for name, text in sources.items():
            (self.folder / name).write_text(text)
        (self.folder / "link.npy").symlink_to("part.poly")
        for command in ["run", "tune"]:
            words = [command, "main.npy", "--space=1", "--out"]
            for name in ["y.csv", "part.poly", "link.npy", "new/../link.npy"]:
                self.assertIn("doesn't end in `.npy`", self.polyc(*words, f"y={name}", status=1))
            for name in ["main.npy", "header.npy"]:
                self.assertIn("which is an input", self.polyc(*words, f"y={name}", status=1))
        self.assertIn("which is an input", self.polyc(*words, "y=y.npy", "-o", "part.poly", status=1))
        self.assertIn("named twice", self.polyc(*words, "y=y.npy", "-o", "y.npy", status=1))
        # CUDA's driver keeps a folder of its own here.
        files = [path for path in self.folder.iterdir() if path.is_file() and not path.is_symlink()]
        self.assertEqual({path.name: path.read_text() for path in files}, sources)

    def test_an_input_of_any_name_can_be_saved_in_place(self) -> None:
        with (self.folder / "data").open("wb") as file:
            np.save(file, np.zeros(1, np.float32))
        self.launch("scale", "x=[3]", "factor=2", "y=./data", "--out", "y=data")
        self.assertEqual(np.load(self.folder / "data").tolist(), [6])

    def test_names(self) -> None:
        self.assert_refused("is missing a value for `factor`", "scale", "x=[1]")
        self.assert_refused("has no parameter `facter`; it has `x`, `factor` and `y`", "scale", "facter=1")
        self.assert_refused("there is no kernel `greet`", "greet")
        self.assert_refused("name one of the file's kernels", "x=1")
        self.assert_refused("there is no CUDA device 99", "scale", "x=1", "factor=1", "--device=cuda:99")

    def test_wrong_command_lines(self) -> None:
        for word in ["x", "=1", "factor=2", "--space=1x", "--space=1x1x1x1", "--device=gpu", "--out=y"]:
            self.launch("scale", "factor=1", word, status=2)

    def test_diagnostics(self) -> None:
        (self.folder / "bad.poly").write_text("#[kernel] fn f(x: &mut u8) { *x = true; }")
        for option in ["--diagnostics=text", "--diagnostics=json", "--color=always"]:
            expected = self.polyc("check", "bad.poly", option, status=1)
            self.assertEqual(self.polyc("run", "bad.poly", option, status=1), expected)


class Manual(RunCase):
    def test_its_session(self) -> None:
        manual = (HERE.parents[1] / "docs" / "command-line.md").read_text().split("## Running a kernel")[1]
        [source] = re.findall(r"```rust\n(// weigh.poly.*?)```", manual, re.S)
        (self.folder / "weigh.poly").write_text(source)
        np.save(self.folder / "x.npy", np.arange(1000, dtype="f4"))
        session = manual.split("```console\n")[1].split("```")[0]
        commands = session.split("$ polyc ")[1:]
        self.assertTrue(commands)
        for command in commands:
            words, expected = command.split("\n", 1)
            self.assertEqual(self.polyc(*shlex.split(words), status=int("error" in expected)), expected)

    def test_the_tutorial(self) -> None:
        page = (HERE.parents[1] / "docs" / "tutorial.md").read_text()
        blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.S | re.M)
        (self.folder / "cool.poly").write_text(dict(blocks)["rust"])
        subprocess.run([sys.executable, "-c", dict(blocks)["python"]], cwd=self.folder, check=True)
        session = "".join(text for language, text in blocks if language == "console")
        for command in session.split("$ polyc ")[1:]:
            words, shown = command.split("\n", 1)
            self.assertIn(shown.strip(), self.polyc(*shlex.split(words)))
        self.assertTrue((self.folder / "generated" / "cool.poly.h").exists())
        self.assertTrue(np.all(np.load(self.folder / "cooled.npy") <= np.load(self.folder / "heat.npy")))


class RaggedRows(RunCase):
    def test_offsets_give_the_space_and_the_rows_of_an_output(self) -> None:
        row = np.arange(1, 6, dtype=np.int32)
        np.save(self.folder / "ends.npy", np.array([0, 2, 2, 5], ">i4"))
        for offsets in ("ends.npy", "[0, 2, 2, 5]"):
            sums = self.result("sums", "running_sums", f"row.offsets={offsets}", row=row)
            self.assert_same(sums, np.array([1, 3, 3, 7, 12], np.int32))

    def test_wrong_offsets(self) -> None:
        words = ("running_sums", "row=[1, 2]")
        self.assert_refused("range 1..3 is out of bounds for length 2 (cell 1)", *words, "row.offsets=[0, 1, 3]")
        self.assert_refused("`row.offsets` has the shape (), but must have one axis", *words, "row.offsets=2")
        self.assert_refused("one more than the space's 2 cells", *words, "row.offsets=[0, 2]", "--space=2")


class Joins(RunCase):
    def test_the_outputs_are_made_and_only_the_items_are_kept(self) -> None:
        x = np.array([[1, 2, 3], [4, 5, 7]], np.int32)
        self.assert_same(self.result("total", "odd_twice", x=x), np.array(22, np.int32))
        self.assert_same(self.result("odd", "odd_twice", x=x), np.array([1, 1, 3, 3, 5, 5, 7, 7], np.int32))
        self.assert_refused(
            "`odd` has room for 3 items, but the cells appended 4", "odd_twice", "x=[1, 3]", "odd=[0; 3]"
        )


class Grids(RunCase):
    def test_grids_and_the_fields_of_a_struct(self) -> None:
        words = ("turn", "shifts.offsets=[0, 1, 2]", "shifts.by=10")
        given: dict[str, Array] = {"from": np.arange(6, dtype=np.int32).reshape(3, 2).T}
        expected = np.array([[0, 1], [12, 13], [24, 25]], np.int32)
        self.assert_same(self.result("to", *words, "--space=2x3", **given), expected)
        self.assert_refused("`from` has the shape (2,), but it is a grid of 2 axes", *words, "from=[1, 2]", "--space=1")
        self.assert_refused("nothing gives the shape of the grid `to`", *words, "from=[[1]]", "--space=1")
