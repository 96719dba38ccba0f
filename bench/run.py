#!/usr/bin/env python3
"""Checks the tuned examples and the runtime's transfers, and times them beside plain CUDA."""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
KERNELS = ["stencil", "sgemm"]
RUNTIME = ["transfers", "pipeline", "callsite"]
CALLS = 1000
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

    hmppc = [options.hmppc, "--codelet-required", f"--emit={folder / 'generated'}"]
    nvcc = ["nvcc", "-O3", "-cudart=shared", "-Xlinker=-rpath=/usr/local/cuda/lib64"]
    if options.gpu_arch:
        hmppc.append(f"--gpu-arch={options.gpu_arch}")
        nvcc.append(f"-arch={options.gpu_arch.split(',')[0]}")
    measure = HERE / "measure.c"
    # A directive that hmppc cannot apply would make the figure that of another program.
    flags = ["-O3", "-s", "-fopenmp", "-Werror=hmpp", *(f"-D{macro}" for macro in options.define)]
    for name in options.only:
        example = ROOT / "examples" / name / f"{name}.c"
        sources = [measure, HERE / f"time_{name}.c", *([example] if example.exists() else [])]
        tuning = ["--no-auto"] if name in KERNELS else []
        output_of([*hmppc, *tuning, "gcc", *flags, *sources, "-o", folder / name])

    if set(options.only) & set(KERNELS):
        output_of([*nvcc, HERE / "time_ceilings.c", measure, "-lcublas", "-o", folder / "ceilings"])
    if set(options.only) & set(RUNTIME):
        output_of([*nvcc, HERE / "time_link.cu", measure, "-o", folder / "link"])
    shutil.copy(__file__, folder)


def results_of(program: Path, *arguments: object, **settings: str) -> dict[str, str]:
    # The first forbids fallback; the second keeps cuBLAS to fp32.
    environment = {"HMPP_TARGET": "cuda", "NVIDIA_TF32_OVERRIDE": "0", **settings}
    lines = output_of([program.resolve(), *map(str, arguments)], environment).splitlines()
    return dict(line.split("\t") for line in lines)


def as_numbers(results: dict[str, str]) -> dict[str, float]:
    return {name: float(value) for name, value in results.items()}


def print_row(name: str, seconds: float, rate: str, share: float, ceiling: str) -> None:
    print(f"{name:<26}{seconds * 1e3:9.3f} ms{rate:>16}{share:8.1%} of {ceiling}")


def run_kernels(options: argparse.Namespace) -> None:
    n, planes = options.side, options.planes
    results: dict[str, str] = {}
    for name in ["ceilings", *(name for name in options.only if name in KERNELS)]:
        results |= results_of(options.folder / name, n, planes)

    print(f"{results.pop('card')}: fp32, results checked, medians on resident data")
    seconds = as_numbers(results)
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


def run_transfers(options: argparse.Namespace, cuda: dict[str, float]) -> None:
    def compare(name: str, title: str, seconds: dict[str, float], peer: str) -> None:
        gigabytes = cuda.get(f"{name} bytes", options.mebibytes << 20) / 1e9
        for way in ["up", "down"]:
            time, theirs = seconds[f"{name} {way}"], cuda[f"{name} {way}"]
            print(
                f"{f'{title}, {way}':<26}{time * 1e3:9.3f} ms{gigabytes / time:11.2f} GB/s"
                f"{theirs / time:7.2f}x {peer} ({gigabytes / theirs:.2f} GB/s)"
            )

    program = options.folder / "transfers"
    seconds = as_numbers(results_of(program, options.mebibytes))
    for name in (key.removesuffix(" up") for key in seconds if key.endswith(" up")):
        compare(name, name, seconds, "cudaMemcpy2D" if f"{name} bytes" in cuda else "cudaMemcpy")
    for threads, chunk in itertools.product(options.copy_threads, options.copy_chunk):
        if threads or chunk:
            settings = {"HMPP_COPY_THREADS": threads, "HMPP_COPY_CHUNK": chunk}
            seconds = as_numbers(results_of(program, options.mebibytes, "pageable", **settings))
            title = f"  {threads or 'usual'} threads {chunk}"
            compare("pageable", title, seconds, "cudaMemcpy")


def run_pipeline(options: argparse.Namespace, cuda: dict[str, float]) -> None:
    program = options.folder / "pipeline"
    for chunks, rounds in itertools.product(options.chunks, options.rounds):
        seconds = as_numbers(results_of(program, options.mebibytes, chunks, rounds))
        time = seconds.pop("pipeline")
        stages = ", ".join(f"{stage} {alone * 1e3:.2f}" for stage, alone in seconds.items())
        print(
            f"{f'{chunks} chunks, {rounds} rounds':<26}{time * 1e3:9.3f} ms"
            f"{time / max(seconds.values()):7.2f}x its longest stage ({stages} ms)"
        )
    print(f"{'  cudaMemcpy, both ways':<26}{cuda['both ways'] * 1e3:9.3f} ms at once, pinned")


def run_runtime(options: argparse.Namespace) -> None:
    results = results_of(options.folder / "link", options.mebibytes, CALLS)
    print(f"{results.pop('card')}: {options.mebibytes} MiB, results checked, medians")
    cuda = as_numbers(results)
    if "transfers" in options.only:
        run_transfers(options, cuda)
    if "pipeline" in options.only:
        run_pipeline(options, cuda)
    if "callsite" in options.only:
        time = float(results_of(options.folder / "callsite", CALLS)["callsites"]) / CALLS
        bare = cuda["launches"] / CALLS
        print(
            f"{'callsite on resident data':<26}{time * 1e6:9.3f} us"
            f"{time / bare:7.2f}x a launch and wait ({bare * 1e6:.3f} us)"
        )


def main() -> None:
    is_built_copy = not (HERE / "measure.c").exists()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=KERNELS + RUNTIME, default=KERNELS + RUNTIME)
    parser.add_argument("--side", type=int, default=4096)
    parser.add_argument("--planes", type=int, default=10)
    parser.add_argument("--mebibytes", type=int, default=1024, help="moved each way")
    parser.add_argument("--chunks", type=int, nargs="+", default=[64], help="of the pipeline")
    parser.add_argument(
        "--rounds",
        type=int,
        nargs="+",
        default=[350, 700, 1400],
        help="of the pipeline's work on each word",
    )
    for name in ["threads", "chunk"]:
        parser.add_argument(
            f"--copy-{name}",
            nargs="+",
            default=[""],
            help=f"also time pageable memory with these values of HMPP_COPY_{name.upper()}",
        )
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
    if options.build_only:
        return
    if set(options.only) & set(KERNELS):
        run_kernels(options)
    if set(options.only) & set(RUNTIME):
        run_runtime(options)


if __name__ == "__main__":
    main()
