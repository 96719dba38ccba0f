#!/usr/bin/env python3
"""Builds plain loops with hmppc, checks their results, and times each beside its peer."""

import argparse
import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HARNESS = [HERE / name for name in ["harness.c", "check.c", "models.c", "pattern_models.c"]]
HARNESS.append(HERE.parent / "measure.c")
FORTRAN = [ROOT / "examples" / "fortran" / name for name in ["products.f90", "stencils.f90"]]
FORTRAN.append(HERE / "kernels" / "fortran_calls.f90")
LIBRARY_NAMES = {"copy": "copy", "cub": "CUB", "cusparse": "cuSPARSE"}
OPENACC_LIBRARIES = ["libgomp.so.1", "libgomp-plugin-nvptx.so.1"]
NESTS_PER_STEP = 2

Command = list[str | Path]


@dataclass
class Outcome:
    failure: str | None = None
    seconds: float = 0
    bytes: int = 0
    figure: float | None = None
    """The share of the peer's speed, or the microseconds for each nest of each step."""


@dataclass
class Row:
    """An entry of rows.toml, and what was measured for it."""

    family: str
    title: str
    kernel: str
    size: list[int]
    batch: int = 1
    pad: int = 0
    peer: str | None = None
    goal: float | None = None
    main: bool = False
    peer_seconds: float | None = None
    hmppc: Outcome | None = None
    openacc: Outcome | None = None
    opencl: Outcome | None = None

    def arguments(self, name: str) -> tuple[str, ...]:
        return (name, *map(str, [*self.size, self.batch, self.pad]))

    def is_pattern(self) -> bool:
        return self.family == "patterns"

    def peer_program(self) -> str:
        return "pattern_peers" if self.is_pattern() else "peers"


def output_of(command: Command, environment: dict[str, str] | None = None) -> str:
    try:
        return subprocess.check_output(command, env=os.environ | (environment or {}), text=True)
    except OSError as error:
        sys.exit(f"bench: cannot run {command[0]}: {error.strerror}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"bench: {command[0]} failed with status {error.returncode}")


def build_openacc(folder: Path, harness: list[Path]) -> None:
    # Recent versions of ptxas refuse GCC's default architecture.
    offload = ["-fopenacc", "-foffload=nvptx-none", "-foffload-options=-misa=sm_80", "-no-pie"]
    sources = [HERE / "openacc.c", *harness]
    output_of(["gcc", "-O3", "-s", *offload, *sources, "-lm", "-o", folder / "openacc"])
    (folder / "lib").mkdir(exist_ok=True)
    for library in OPENACC_LIBRARIES:
        shutil.copy(output_of(["gcc", f"-print-file-name={library}"]).strip(), folder / "lib")


def build(options: argparse.Namespace, families: list[str]) -> None:
    folder: Path = options.folder
    objects = folder / "objects"
    objects.mkdir(parents=True, exist_ok=True)
    for stale in ["loops", "peers", "pattern_peers", "openacc"]:
        (folder / stale).unlink(missing_ok=True)

    targets = "cuda,opencl" if options.opencl else options.target
    hmppc: Command = [options.hmppc, "--codelet-required", f"--target={targets}"]
    if options.gpu_arch:
        hmppc.append(f"--gpu-arch={options.gpu_arch}")
    hmppc += options.hmppc_option
    level = "-O1" if options.small else "-O3"
    gcc: Command = [*hmppc, "gcc", level]
    harness = [objects / f"{source.stem}.o" for source in HARNESS]
    kernels = [objects / f"{family}.o" for family in families]
    commands: list[Command] = [
        [*gcc, "-c", HERE / "kernels" / f"{kernel.stem}.c", "-o", kernel] for kernel in kernels
    ]
    for source, target in zip(HARNESS, harness, strict=True):
        commands.append(["gcc", "-O3", "-fopenmp", "-c", source, "-o", target])
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(output_of, commands))
    linker = gcc
    if "fortran" in families:
        linker = [*hmppc, "gfortran", level, "-static-libgfortran", "-J", objects, *FORTRAN]
    output_of([*linker, "-s", "-fopenmp", *kernels, *harness, "-lm", "-o", folder / "loops"])

    if options.target == "cuda" and not options.small:
        nvcc: Command = ["nvcc", "-O2", objects / "measure.o", "-cudart=shared", "-lcublas"]
        nvcc.append("-Xlinker=-s,-rpath=/usr/local/cuda/lib64")
        if families != ["patterns"]:
            output_of([*nvcc, HERE / "peers.c", "-o", folder / "peers"])
        if "patterns" in families:
            nvcc += [f"-arch={options.gpu_arch or 'native'}", "-lcusparse"]
            output_of([*nvcc, HERE / "pattern_peers.cu", "-o", folder / "pattern_peers"])
    if options.openacc:
        build_openacc(folder, harness)
    shutil.rmtree(objects)
    for name in ["run.py", "chart.py", "rows.toml"]:
        shutil.copy(HERE / name, folder)
    in_openacc = re.findall(r"^[A-Z_]+\((\w+),", (HERE / "openacc.c").read_text(), re.MULTILINE)
    built = {"families": families, "target": options.target, "small": options.small}
    (folder / "built.json").write_text(json.dumps(built | {"openacc": in_openacc}))


def measure(program: Path, rows: list[Row], limit: int, settings: dict[str, str]) -> list[Outcome]:
    """Runs the rows in one process, and in a new one after a row that stops it."""
    outcomes: list[Outcome] = []
    while len(outcomes) < len(rows):
        words = [word for row in rows[len(outcomes) :] for word in row.arguments(row.kernel)]
        command: Command = [program, str(limit), *words]
        run = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True)
        for seconds, moved in re.findall(r"WRONG|seconds\t(\S+)\nbytes\t(\d+)", run.stdout):
            outcomes.append(
                Outcome(None, float(seconds), int(moved)) if moved else Outcome("WRONG")
            )
        if len(outcomes) < len(rows):
            outcomes.append(Outcome("TIMED OUT" if run.returncode == -signal.SIGALRM else "FAILED"))
    return outcomes


def measure_peers(program: Path, rows: list[Row]) -> str | None:
    """Times each distinct peer once. Gives the card's name, unless a peer failed."""
    users: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        moved = max(outcome.bytes for outcome in (row.hmppc, row.openacc) if outcome)
        if row.peer and moved:
            copy = ("copy", str(moved), "1", "1", "1", "0")
            peer = copy if row.peer == "copy" else row.arguments(row.peer)
            users.setdefault(peer, []).append(row)
    words = [word for peer in users for word in peer]
    environment = os.environ | {"NVIDIA_TF32_OVERRIDE": "0"}
    run = subprocess.run([program, *words], env=environment, stdout=subprocess.PIPE, text=True)
    values = [line.split("\t")[1] for line in run.stdout.splitlines()]
    for sharing, seconds in zip(users.values(), values[1:], strict=False):
        for row in sharing:
            row.peer_seconds = float(seconds)
    return None if run.returncode else values[0]


def figure_of(row: Row, outcome: Outcome) -> float | None:
    if outcome.failure:
        return None
    if not row.peer:
        return 1e6 * outcome.seconds / (NESTS_PER_STEP * row.size[2])
    return row.peer_seconds / outcome.seconds if row.peer_seconds else None


def rate_text(row: Row, seconds: float, moved: int) -> str:
    m, n, k = row.size
    if not row.peer:
        return ""
    if row.peer == "copy" or row.is_pattern():
        return f"{moved / seconds / 1e9:.0f} GB/s"
    operations = n * (n + 1) * k if row.peer == "dsyrk" else 2 * m * n * k * row.batch
    return f"{operations / seconds / 1e12:.1f} TFLOP/s"


def figure_text(row: Row, outcome: Outcome | None) -> str:
    if not outcome:
        return ""
    if outcome.figure is None:
        return outcome.failure or "right"
    return f"{outcome.figure:.2f}" + ("" if row.peer else " µs")


def cells_of(row: Row, outcome: Outcome) -> list[str]:
    time = rate = peer = goal = ""
    if not outcome.failure:
        time = f"{outcome.seconds * 1e3:.3f}"
        rate = rate_text(row, outcome.seconds, outcome.bytes)
    if row.peer and row.peer_seconds and outcome.bytes:
        name = LIBRARY_NAMES.get(row.peer.split("_")[0], "cuBLAS")
        peer = f"{name} {rate_text(row, row.peer_seconds, outcome.bytes).split()[0]}"
    if row.goal and outcome.figure is not None:
        is_met = outcome.figure >= row.goal if row.peer else outcome.figure <= row.goal
        goal = (f"{row.goal:.2f}" if row.peer else f"{row.goal} µs") + ("" if is_met else " short")
    size = "x".join(str(side) for side in row.size if side != 1)
    if row.is_pattern():
        size = f"2^{math.log2(math.prod(row.size)):.0f}"
    return [row.title, size, time, rate, peer, figure_text(row, outcome), goal]


def print_table(machine: str, rows: list[Row]) -> None:
    has_openacc = any(row.openacc for row in rows)
    print(f"{machine}: results checked, times on resident data\n")
    heads = ["Plain loops", "Size", "ms", "Rate", "Peer", "Share", "Goal"]
    heads += ["GCC OpenACC"] * has_openacc
    heads += ["OpenCL, of CUDA"] * any(row.opencl for row in rows)
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for row in rows:
        assert row.hmppc
        cells = cells_of(row, row.hmppc) + [figure_text(row, row.openacc)] * has_openacc
        if row.opencl:
            cells.append(row.opencl.failure or f"{row.hmppc.seconds / row.opencl.seconds:.2f}")
        print(f"| {' | '.join(cells)} |")


def shrunk(rows: list[Row], limits: list[int]) -> list[Row]:
    distinct: dict[tuple[str, ...], Row] = {}
    for row in rows:
        size = [min(pair) for pair in zip(row.size, limits, strict=True)]
        small = replace(row, size=size, batch=min(row.batch, 3), goal=None)
        distinct.setdefault(small.arguments(small.kernel), small)
    return list(distinct.values())


def run(options: argparse.Namespace, rows: list[Row]) -> bool:
    folder: Path = options.folder.resolve()
    built = json.loads((folder / "built.json").read_text())
    rows = [row for row in rows if row.family in built["families"]]
    if not rows:
        sys.exit(f"bench: none of these rows was built in {folder}")
    small = options.small or built["small"]
    if small:
        rows = shrunk(rows, small)

    machine = target = built["target"]
    limit = options.limit or (5 if target == "cuda" else 120)
    # HMPP_TARGET forbids fallback, and so does ACC_DEVICE_TYPE.
    outcomes = measure(folder / "loops", rows, limit, {"HMPP_TARGET": target})
    for row, outcome in zip(rows, outcomes, strict=True):
        row.hmppc = outcome
    if options.opencl:
        # The first call builds the kernels.
        outcomes = measure(folder / "loops", rows, limit + 60, {"HMPP_TARGET": "opencl"})
        for row, outcome in zip(rows, outcomes, strict=True):
            row.opencl = outcome
    if options.openacc:
        if not (folder / "openacc").exists():
            sys.exit(f"bench: {folder} was built without --openacc")
        chosen = [row for row in rows if row.main and row.kernel in built["openacc"]]
        libraries = filter(None, [str(folder / "lib"), os.environ.get("LD_LIBRARY_PATH")])
        settings = {
            "ACC_DEVICE_TYPE": "nvidia" if target == "cuda" else "host",
            "LD_LIBRARY_PATH": ":".join(libraries),
        }
        theirs = measure(folder / "openacc", chosen, limit, settings)
        for row, outcome in zip(chosen, theirs, strict=True):
            row.openacc = outcome
    if target == "cuda" and not small:
        cards = [
            measure_peers(folder / program, [row for row in rows if row.peer_program() == program])
            for program in sorted({row.peer_program() for row in rows})
        ]
        machine = cards[0] if all(cards) else None

    for row in rows:
        for measured in filter(None, (row.hmppc, row.openacc)):
            measured.figure = figure_of(row, measured)
    print_table(machine or "A peer FAILED", rows)
    figures = {"machine": machine, "rows": [asdict(row) for row in rows]}
    options.json.write_text(json.dumps(figures, indent=1) + "\n")
    has_failed = any(o.failure for row in rows for o in (row.hmppc, row.openacc, row.opencl) if o)
    return machine is not None and not has_failed


def three_sides(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d*(x[1-9]\d*){2}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not like 37x44x21")
    return [int(side) for side in text.split("x")]


def parse_options(families: list[str], is_built_copy: bool) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=families, default=families, help="families to build and run")
    add("--match", default="", metavar="TEXT", help="only rows with this in their title or kernel")
    add("--main", action="store_true", help="only the rows of the chart")
    add(
        "--folder",
        type=Path,
        default=HERE if is_built_copy else ROOT / "build" / "bench" / "loops",
        help="where the programs go; it gets a copy of this script that only runs them",
    )
    add("--build-only", action="store_true")
    add("--hmppc", default=ROOT / "build" / "bin" / "hmppc")
    add("--hmppc-option", action="append", default=[], help="as in --hmppc-option=--explain")
    add("--gpu-arch", help="as for hmppc, such as sm_90")
    add("--jobs", "-j", type=int, default=os.cpu_count(), help="compilers at a time")
    add("--target", choices=["cuda", "emulator", "cpu"], help="cuda, or with --small the emulator")
    add(
        "--small",
        nargs="?",
        type=three_sides,
        const=[37, 44, 21],
        metavar="MxNxK",
        help="check every kernel at a small size, with no peer",
    )
    add("--openacc", action="store_true", help="add GCC's OpenACC; needs gcc-12-offload-nvptx")
    add("--opencl", action="store_true", help="also run each row through OpenCL")
    add("--limit", type=int, metavar="SECONDS", help="for each row: 5 on a GPU, or else 120")
    add("--json", type=Path, help="the figures; by default figures.json in the folder")
    add("--chart", type=Path, metavar="SVG", help="only draw the figures of an earlier run")
    options = parser.parse_args()
    options.target = options.target or ("emulator" if options.small else "cuda")
    options.json = options.json or options.folder / "figures.json"
    return options


def main() -> None:
    is_built_copy = not (HERE / "harness.c").exists()
    table = tomllib.loads((HERE / "rows.toml").read_text())
    options = parse_options(list(table), is_built_copy)
    if options.chart:
        output_of([sys.executable, HERE / "chart.py", options.json, options.chart])
        return
    rows = [Row(family, **entry) for family in table for entry in table[family]]
    rows = [row for row in rows if row.family in options.only and (row.main or not options.main)]
    rows = [row for row in rows if options.match in row.title or options.match in row.kernel]
    if not rows:
        sys.exit("bench: no row matches")
    if not is_built_copy:
        build(options, sorted({row.family for row in rows}))
    if not options.build_only and not run(options, rows):
        sys.exit("bench: some rows failed")


if __name__ == "__main__":
    main()
