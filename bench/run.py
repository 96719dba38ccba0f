#!/usr/bin/env python3
"""Builds the tuned examples, checks them, and times them against the card's own limits."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
EXAMPLES = ["stencil", "sgemm"]
STENCIL_STEPS = {
    "plain": "bad loop order",
    "permuted": "permute",
    "cached": "shared memory",
    "jammed": "unroll and jam",
}
STENCIL_FLOPS_PER_POINT = 49


def output_of(command: list[str | Path], environment: dict[str, str] | None = None) -> str:
    try:
        return subprocess.check_output(command, env=os.environ | (environment or {}), text=True)
    except OSError as error:
        sys.exit(f"bench: cannot run {command[0]}: {error.strerror}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"bench: {command[0]} failed with status {error.returncode}")


def build(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    folder.mkdir(parents=True, exist_ok=True)

    hmppc = [options.hmppc, "--no-auto", "--codelet-required"]
    if options.gpu_arch:
        hmppc.append(f"--gpu-arch={options.gpu_arch}")
    gcc: list[str | Path] = ["gcc", "-O3", "-s", HERE / "measure.c"]
    # A directive that hmppc cannot apply would make the figure that of another program.
    flags = ["-fopenmp", "-Werror=hmpp", *(f"-D{macro}" for macro in options.define)]
    for name in options.only:
        sources = [HERE / f"time_{name}.c", ROOT / "examples" / name / f"{name}.c"]
        emit = f"--emit={folder / 'generated'}"
        output_of([*hmppc, emit, *gcc, *flags, *sources, "-o", folder / name])

    sources = [HERE / "time_ceilings.c", HERE / "measure.c"]
    libraries = ["-cudart=shared", "-lcublas", "-Xlinker=-rpath=/usr/local/cuda/lib64"]
    output_of(["nvcc", "-O3", *sources, *libraries, "-o", folder / "ceilings"])
    shutil.copy(__file__, folder)


def print_row(name: str, seconds: float, rate: str, share: float, ceiling: str) -> None:
    print(f"{name:<26}{seconds * 1e3:9.3f} ms{rate:>16}{share:8.1%} of {ceiling}")


def run(options: argparse.Namespace) -> None:
    n, planes = options.side, options.planes
    # The first forbids fallback; the second keeps cuBLAS to fp32.
    environment = {"HMPP_TARGET": "cuda", "NVIDIA_TF32_OVERRIDE": "0"}
    results: dict[str, str] = {}
    for name in ["ceilings", *options.only]:
        lines = output_of([options.folder.resolve() / name, str(n), str(planes)], environment)
        for line in lines.splitlines():
            key, value = line.split("\t")
            results[key] = value

    print(f"{results.pop('card')}: fp32, results checked, medians on resident data")
    seconds = {name: float(value) for name, value in results.items()}
    if "stencil" in options.only:
        copy = seconds["copy"]
        rate = f"{8 * planes * n * n / copy / 1e9:.0f} GB/s"
        print_row(f"copy, {planes} x {n}^2", copy, rate, 1, "copy rate")
        flops = STENCIL_FLOPS_PER_POINT * planes * (n - 4) ** 2
        for step, title in STENCIL_STEPS.items():
            time = seconds[step]
            rate = f"{flops / time / 1e9:.0f} GFLOP/s"
            ceiling = f"copy rate, {seconds['plain'] / time:.1f}x"
            print_row(f"  stencil, {title}", time, rate, copy / time, ceiling)
    if "sgemm" in options.only:
        for name, title in {"cublas": f"cuBLAS, {n}^3", "sgemm": "  sgemm"}.items():
            time = seconds[name]
            rate = f"{2 * n**3 / time / 1e9:.0f} GFLOP/s"
            print_row(title, time, rate, seconds["cublas"] / time, "cuBLAS")


def main() -> None:
    is_built_copy = not (HERE / "measure.c").exists()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs=1, choices=EXAMPLES, default=EXAMPLES)
    parser.add_argument("--side", type=int, default=4096)
    parser.add_argument("--planes", type=int, default=10)
    parser.add_argument(
        "--folder",
        type=Path,
        default=HERE if is_built_copy else ROOT / "build" / "bench",
        help="where the programs go; it gets a copy of this script that only runs them",
    )
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--hmppc", default=ROOT / "build" / "bin" / "hmppc")
    parser.add_argument("--gpu-arch", help="as for hmppc, such as sm_90")
    parser.add_argument(
        "-D",
        dest="define",
        action="append",
        default=[],
        metavar="MACRO=VALUE",
        help="change one of the examples' factors",
    )
    options = parser.parse_args()
    if is_built_copy:
        options.only = [name for name in options.only if (options.folder / name).exists()]
    else:
        build(options)
    if not options.build_only:
        run(options)


if __name__ == "__main__":
    main()
