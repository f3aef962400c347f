"""Builds and runs the manual's C++, CUDA, CMake and shell, on the README's `signal.poly`.

POLYC_PREFIX is where polyc is built or installed. What needs nvcc is left out if CUDACXX is empty.
"""

import os
import re
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PREFIX = Path(os.environ["POLYC_PREFIX"])
NVCC = os.environ.get("CUDACXX", "")
INCLUDE = '#include "signal.poly.h"\n'


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def program(statements: str) -> str:
    """Its status is 0 if the statements leave the right means in `result`."""
    return f"""{INCLUDE}int main() {{
      const std::vector<float> samples = {{6, 4.5}};
      {statements.replace(INCLUDE, "")}
      return result != std::vector<float>{{5.25, 4.5}};
    }}"""


def npy_of_zeros(count: int) -> bytes:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({count},)}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(4 * count)


class Manual(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("signal.poly", blocks("README.md", "rust")[0])
        self.write("main.cpp", program(blocks("docs/cpp.md", "cpp")[0]))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def shell(self, script: str) -> str:
        path = os.pathsep.join([str(PREFIX / "bin"), os.path.dirname(NVCC), os.environ["PATH"]])
        variables = {"PATH": path, "CMAKE_PREFIX_PATH": str(PREFIX), "POLY_CACHE_DIR": str(self.folder / "cache")}
        result = subprocess.run(
            ["bash", "-ec", script], cwd=self.folder, env=os.environ | variables, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, f"{script}\n{result.stdout}{result.stderr}")
        return result.stdout + result.stderr

    def build_and_run(self, cmake: str) -> str:
        self.write("CMakeLists.txt", cmake)
        return self.shell("cmake -S . -B build && cmake --build build && build/app")

    def test_the_readme(self) -> None:
        self.write("main.cpp", program(blocks("README.md", "cpp")[0]))
        start = "cmake_minimum_required(VERSION 3.22)\nproject(app CXX)\nadd_executable(app main.cpp)\n"
        self.build_and_run(start + blocks("README.md", "cmake")[0])

    def test_building_by_hand(self) -> None:
        commands = [line for line in blocks("docs/cpp.md", "sh")[0].splitlines() if NVCC or "nvcc" not in line]
        self.assertTrue(commands)
        self.shell("polyc signal.poly\n" + "".join(f"{command}\n./a.out\nrm a.out\n" for command in commands))

    def test_a_tuned_cmake_project(self) -> None:
        (self.folder / "samples.npy").write_bytes(npy_of_zeros(100_000))
        self.shell(blocks("docs/tuning.md", "sh")[0] + "rm signal.poly.*")
        project = blocks("docs/cmake.md", "cmake")[0].replace("CXX CUDA", "CXX")
        untuned = "polyc_add_kernels(app SOURCES signal.poly)\n"
        self.assertIn(untuned, project)
        self.assertNotIn("warning", self.build_and_run(project.replace(untuned, blocks("docs/tuning.md", "cmake")[0])))

    @unittest.skipUnless(NVCC, "there is no nvcc")
    def test_the_cuda(self) -> None:
        self.write("signal.poly", blocks("docs/interop.md", "rust")[1])
        kernel, host = blocks("docs/interop.md", "cpp")[1].split("// On the host")
        exported = f"{kernel}void report(const poly::Status& status) {{\n//{host}}}\n"
        self.write("all.cu", "".join([*blocks("README.md", "cuda"), *blocks("docs/tutorial.md", "cuda"), exported]))
        self.shell('polyc signal.poly && nvcc -c all.cu -I"$(polyc --include-dir)"')


if __name__ == "__main__":
    unittest.main()
