"""How lit judges a file, which depends on its folder. Only `cli`, `codegen` and `interop` have RUN lines."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
import lit.TestRunner

from harness.marks import mismatches, read_diagnostics, read_marks
from harness.tools import TestFailure, Tools, run

TEST_ATTRIBUTE = re.compile(r"^ *#\[test\]", re.MULTILINE)
EXAMPLE = re.compile(r"^```rust\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A block whose first line is a comment with a path is a file, which the examples may link.
LINKED_FILE = re.compile(r"^```\w+\n(?://|#) ([\w/]+\.\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SUMMARY = re.compile(r"^(\d+) passed, 0 failed\n\Z", re.MULTILINE)


class Case:
    """One test file."""

    def __init__(self, path: Path, tools: Tools, environment: Mapping[str, str]) -> None:
        self.path = path
        self.source = path.read_bytes().decode(errors="replace")
        self.tools = tools
        self.environment = environment

    def run_tests(self) -> None:
        """Every `#[test]` passes under both schedules."""
        wanted = max(len(TEST_ATTRIBUTE.findall(self.source)), 1)
        for schedule in ("merged", "split"):
            options = [f"--device={self.tools.device}", f"--schedule={schedule}"]
            output = run([self.tools.polyc, "test", self.path, *options], self.environment).stdout
            summary = SUMMARY.search(output)
            if not summary or int(summary[1]) < wanted:
                raise TestFailure(f"{output}under {schedule}, wanted {wanted} passed")

    def check_marks(self, *, is_rejected: bool | None = None, code: str | None = None) -> None:
        """The errors are exactly the marked ones, and so are the warnings if any is marked. All have the `code`."""
        marks = read_marks(self.source)
        severities = {mark.severity for mark in marks}
        if is_rejected is not None and is_rejected != ("error" in severities):
            raise TestFailure("a file marks errors if it is in `reject`, and none if it is in `accept`")

        output = run([self.tools.polyc, "check", self.path], self.environment, int("error" in severities)).stderr
        diagnostics = [
            each
            for each in read_diagnostics(output)
            if each.severity == "error" or ("warning" in severities and code in (None, each.code))
        ]
        faults = mismatches(str(self.path), marks, diagnostics)
        faults += [
            f"line {each.line}: {each.code} is not {code}" for each in diagnostics if code not in (None, each.code)
        ]
        if faults:
            raise TestFailure(output + "\n".join(faults))

    def check_examples(self, folder: Path) -> None:
        """This file names a page. Each example there has the errors that it marks, and passes its tests."""
        page = (self.path.parent / self.source.strip()).read_text()
        examples = list(EXAMPLE.finditer(page))
        if not examples:
            raise TestFailure("the page has no example")
        for name, text in LINKED_FILE.findall(page):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        for example in examples:
            line = page.count("\n", 0, example.start()) + 1
            path = folder / f"line-{line}.poly"
            path.write_text(example[1])
            case = Case(path, self.tools, self.environment)
            case.check_marks()
            if TEST_ATTRIBUTE.search(case.source):
                case.run_tests()

    def compile_generated(self, folder: Path) -> None:
        """The C++ compiler and nvcc accept, with no warning, what the RUN lines generated in `folder`."""
        if not any(folder.rglob("*.poly.cu")):
            run([self.tools.polyc, self.path, "-o", folder], self.environment)
        include_dir = run([self.tools.polyc, "--include-dir"], self.environment).stdout.rstrip("\n")
        flags = ["-std=c++17", f"-I{include_dir}"]
        for cuda in sorted(folder.rglob("*.poly.cu")):
            warnings = ["-Wall", "-Wextra", "-Werror"]
            run([self.tools.cxx, *flags, *warnings, "-fsyntax-only", cuda.with_suffix(".cpp")], self.environment)
            if self.tools.nvcc:
                output = cuda.with_suffix(".o")
                run([self.tools.nvcc, *flags, "-Werror=all-warnings", "-c", cuda, "-o", output], self.environment)


def empty_folder(test: Any) -> Path:
    folder = Path(lit.TestRunner.getTempPaths(test)[1] + ".tmp")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


class PolyTest(lit.formats.ShTest):  # type: ignore[misc]  # lit has no annotations.
    def __init__(self, tools: Tools) -> None:
        super().__init__(execute_external=True)
        self.tools = tools

    def execute(self, test: Any, lit_config: Any) -> Any:
        if test.config.unsupported:
            return lit.Test.Result(lit.Test.UNSUPPORTED, "left out")
        case = Case(Path(test.getSourcePath()), self.tools, test.config.environment)
        try:
            match test.path_in_suite:
                case ("cases", "programs" | "run", *_):
                    case.run_tests()
                case ("cases", "accept" | "reject" as verdict, *_):
                    case.check_marks(is_rejected=verdict == "reject")
                case ("diagnostics", _):
                    case.check_marks(code=case.path.stem)
                case ("docs", _):
                    case.check_examples(empty_folder(test))
                case _:
                    return self.run_script(test, lit_config, case)
        except TestFailure as failure:
            return lit.Test.Result(lit.Test.FAIL, str(failure))
        return lit.Test.Result(lit.Test.PASS, "")

    def run_script(self, test: Any, lit_config: Any, case: Case) -> Any:
        """`%t` is an empty folder."""
        folder = empty_folder(test)
        result = super().execute(test, lit_config)
        if result.code == lit.Test.PASS and test.path_in_suite[0] == "codegen":
            case.compile_generated(folder)
        return result
