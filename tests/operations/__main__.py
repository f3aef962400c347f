"""Runs every scalar operation on edge values, under each kind of use, and compares a GPU's results with the CPU's."""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from operations.kernel import RESULTS, Kernel, kernels
from operations.scalars import SCALARS

PAIRS_IN_KERNEL = 400
PAIRS_SHOWN = 40
CPP_TYPES = {"u32": "std::uint32_t", "i32": "std::int32_t", "u64": "std::uint64_t", "f32": "float", "f64": "double"}


def run(folder: Path, *command: str) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{result.stderr[:4000]}")
    return result.stdout


def build_driver(kernel: Kernel, folder: Path, polyc: str) -> None:
    run(folder, polyc, "operations.poly")
    flags = ["-std=c++17", "-arch=native", "-w", "-I.", "-I" + run(folder, polyc, "--include-dir").strip()]
    flags += [f"-DBITS=std::uint{kernel.scalar.width}_t", f"-DATOMIC={CPP_TYPES[kernel.atomic.name]}"]
    sources = [str(Path(__file__).with_name("driver.cpp")), "operations.poly.cpp", "operations.poly.cu"]
    run(folder, "nvcc", *flags, *sources, "-o", "driver")


def through_driver(kernel: Kernel, folder: Path, device: str) -> np.ndarray:
    run(folder, "./driver", device, str(len(kernel.pairs)))
    return np.fromfile(folder / "results", RESULTS).reshape(len(kernel.pairs), -1)


def through_jit(kernel: Kernel, folder: Path, polyc: str, device: str) -> np.ndarray:
    values, others = kernel.operands()
    np.save(folder / "values.npy", values)
    np.save(folder / "others.npy", others)
    atomic = kernel.atomic
    np.save(folder / "atomics.npy", np.zeros(len(values) * len(kernel.pairs), f"{atomic.name[0]}{atomic.width // 8}"))
    arguments = [f"{name}={name}.npy" for name in ("values", "others", "atomics")]
    arguments += [f"--space={len(values)}x{len(kernel.pairs)}", f"--device={device}", "--out=out=out.npy"]
    run(folder, polyc, "run", "operations.poly", *arguments)
    return np.asarray(np.load(folder / "out.npy"))


def disagreements(kernel: Kernel, polyc: str, only_check: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "operations.poly").write_text(kernel.source())
        if only_check:
            run(folder, polyc, "check", "operations.poly")
            return []
        values, others = kernel.operands()
        values.tofile(folder / "values")
        others.tofile(folder / "others")
        build_driver(kernel, folder, polyc)
        expected = through_driver(kernel, folder, "cpu")
        found = {"nvcc": through_driver(kernel, folder, "cuda"), "NVRTC": through_jit(kernel, folder, polyc, "cuda")}

    lines = []
    for compiler, results in found.items():
        for pair, wanted, given in zip(kernel.pairs, expected, results, strict=True):
            for at in np.flatnonzero(pair.differences(wanted, given))[:1]:
                field = f"bits{pair.stored.width}"
                operands = zip("abcnd", [*values[at], *others[at]], strict=True)
                lines.append(
                    f"{kernel.scalar.name}, {compiler}: `{pair.consumer.text}` of r = `{pair.producer.text}` is "
                    f"{given[at][field]:#x}, not {wanted[at][field]:#x}, for "
                    + " ".join(f"{operand}={bits:#x}" for operand, bits in operands)
                )
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("polyc", type=os.path.abspath)
    parser.add_argument("types", nargs="*", default=list(SCALARS), help="by default, all")
    parser.add_argument("--only-check", action="store_true", help="only type-check the kernels, which needs no GPU")
    parser.add_argument("--all", action="store_true", help=f"show more than {PAIRS_SHOWN} disagreements")
    options = parser.parse_args()

    work = [kernel for name in options.types for kernel in kernels(SCALARS[name], PAIRS_IN_KERNEL)]
    with ProcessPoolExecutor() as pool:
        judge = partial(disagreements, polyc=options.polyc, only_check=options.only_check)
        lines = [line for some in pool.map(judge, work) for line in some]
    for line in lines if options.all else lines[:PAIRS_SHOWN]:
        print(line)
    outcome = "are valid" if options.only_check else f"ran through nvcc and NVRTC, with {len(lines)} disagreements"
    print(f"{sum(len(kernel.pairs) for kernel in work)} pairs of an operation and its use {outcome}")
    return int(bool(lines))


if __name__ == "__main__":
    sys.exit(main())
