"""Configures lit. Run `lit -v tests/FOLDER_OR_FILE`; each `-DNAME=VALUE` below has a default that suits ./build."""

import glob
import os
import platform
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

tests = Path(__file__).resolve().parent
site.addsitedir(str(tests))

from harness.formats import PolyTest
from harness.tools import Tools


def find(parameter: str, program: str, usual_place: str) -> str:
    found = shutil.which(program) or max(glob.glob(usual_place), default="")
    return str(lit_config.params.get(parameter, found))


def has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False).stdout.startswith("GPU")


def can_call_rust() -> bool:
    if not (shutil.which("rustc") and shutil.which("cargo")):
        return False
    about = subprocess.run(["rustc", "-vV"], capture_output=True, text=True, check=False).stdout
    version = re.search(r"LLVM version: (\d+)", about)
    return "POLYC_LLVM_DIR" in os.environ or bool(version and shutil.which(f"clang-{version[1]}"))


build = tests.parent / "build"
tools = Tools(
    polyc=os.path.abspath(lit_config.params.get("polyc", build / "bin" / "polyc")),
    cxx=find("cxx", "c++", "/usr/bin/g++"),
    nvcc=find("nvcc", "nvcc", "/usr/local/cuda/bin/nvcc"),
    device=lit_config.params.get("device", "cpu"),
)
filecheck = find("filecheck", "FileCheck", "/usr/lib/llvm-*/bin/FileCheck")

config.name = "polyc"
config.suffixes = {".poly", ".test"}
config.excludes = {"Inputs", "bench", "differential", "harness", "jit", "package", "python", "runtime", "unit"}
config.test_source_root = str(tests)
config.test_exec_root = os.path.abspath(lit_config.params.get("output", build / "tests" / "lit"))
config.test_format = PolyTest(tools)

config.environment.update(CXX=tools.cxx, CUDACXX=tools.nvcc, POLY_CACHE_DIR=f"{config.test_exec_root}/cache")
rust_variables = ("CARGO_HOME", "RUSTUP_HOME", "POLYC_LLVM_DIR")
for name in ("HOME", *rust_variables, "POLYC_CXXFLAGS", "POLYC_CUDAFLAGS", "CUDA_VISIBLE_DEVICES"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
config.environment["PATH"] = os.pathsep.join([os.path.dirname(filecheck), config.environment["PATH"]])
config.substitutions += [
    ("%polyc", f'"{tools.polyc}"'),
    ("%cxx", f'"{tools.cxx}"'),
    ("%device", tools.device),
    ("%python", f'"{sys.executable}"'),
    # `%exits N COMMAND` succeeds if COMMAND ends with the status N.
    ("%exits", f'bash "{tests}/harness/exits.sh"'),
]

config.available_features.add(platform.machine())
if clang := find("clang", "clang++", "/usr/lib/llvm-*/bin/clang++"):
    config.available_features.add("clang")
    config.substitutions.append(("%clang", f'"{clang}"'))
if can_call_rust():
    config.available_features.add("rust")
if shutil.which("make"):
    config.available_features.add("make")
if tools.nvcc:
    config.available_features.add("nvcc")
if tools.device == "cuda":
    config.available_features.add("gpu")
if tools.device == "cuda" and not (tools.nvcc and has_gpu()):
    lit_config.note("left out, since these tests need a GPU and nvcc")
    config.unsupported = True
