#!/usr/bin/env python3
"""Builds a program with and without hmppc, and checks that each target prints the same.

Other options that start with `--` go to hmppc; all else goes to the compiler in both builds.
"""

import argparse
import hashlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import run_programs
from run_programs import Program

EXPECTATION = re.compile(r"parallel|serial|host|shared|warning|not:\w+|upload<=\d+|ran:\w+|libs:.+")
FORTRAN = (".f", ".f90", ".F", ".F90")
# A machine with a GPU need not have these, so a bundle takes them along.
CARRIED_LIBRARY = re.compile(r"(lib(?:blas|openblas|gfortran|quadmath|fftw3)\S*) => (/\S+)")


def expectations_in(sources: list[Path]) -> list[str]:
    for source in sources:
        text = source.read_text(encoding="utf-8-sig", errors="replace")
        if line := re.search(r"^\s*(?:/\*|//|!) *expect:(.*?)(?:\*/|$)", text, re.MULTILINE):
            return line[1].split()
    return []


def run_step(command: list[str]) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        command, capture_output=True, text=True, errors="backslashreplace", check=False
    )
    if result.returncode != 0:
        sys.exit(f"{shlex.join(command)}\n{result.stderr}exit status {result.returncode}")
    return result


def build_faults(messages: str, generated: Path, expected: list[str]) -> list[str]:
    faults = []
    has_warned = bool(re.search(r"\[-Whmpp-(?!uncoalesced|spill)", messages))
    if has_warned != ("warning" in expected):
        faults.append("hmppc warned" if has_warned else "hmppc did not warn")
    kernels = "".join(path.read_text() for path in generated.glob("*.cu"))
    if "shared" in expected and kernels and "__shared__" not in kernels:
        faults.append("no kernel uses shared memory")
    return faults


def add_to_bundle(program: Program, bundle: Path, name: str) -> None:
    folder = bundle / name
    folder.mkdir(parents=True, exist_ok=True)
    run_step(["strip", str(program.folder / "program"), "-o", str(folder / "program")])
    shutil.copy(program.folder / "program.json", folder)
    shutil.copy(run_programs.__file__, bundle)
    needed = run_step(["ldd", str(folder / "program")])
    for library, path in CARRIED_LIBRARY.findall(needed.stdout):
        (bundle / run_programs.LIBRARIES).mkdir(exist_ok=True)
        shutil.copy(path, bundle / run_programs.LIBRARIES / library)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False, add_help=False)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--build-for", required=True)
    parser.add_argument("--run-on", required=True)
    parser.add_argument("--bundle", type=Path)
    parser.add_argument("--expect", help="in place of the sources' expect: line")
    parser.add_argument("--arguments", default="", help="for the program")
    options, rest = parser.parse_known_args()

    own = [word for word in rest if word.startswith("--")]
    flags = [word for word in rest if not word.startswith("--")]
    sources = [Path(word) for word in flags if word.endswith((".c", ".cpp", *FORTRAN))]
    expected = expectations_in(sources) if options.expect is None else options.expect.split()
    for word in expected:
        if not EXPECTATION.fullmatch(word):
            sys.exit(f"unknown expectation '{word}'")
    flags += [word.removeprefix("libs:") for word in expected if word.startswith("libs:")]

    built = [name for name in options.build_for.split(",") if f"not:{name}" not in expected]
    if "hip" in built and "cuda" not in built:
        # The emulator then runs HIP's plan, and the names are those of CUDA's.
        expected = [word for word in expected if not word.startswith("ran:")]

    digest = hashlib.sha256(shlex.join(sys.argv[1:]).encode()).hexdigest()[:6]
    name = f"{options.work.name.split('.')[0]}-{sources[0].stem}-{digest}"
    folder = options.work / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)

    arguments = shlex.split(options.arguments)
    compiler = ["gcc", "-O1"]
    if any(source.suffix in FORTRAN for source in sources):
        compiler = ["gfortran", "-O1", "-J", str(folder)]
    reference = str(folder / "reference")
    run_step([*compiler, "-ffp-contract=off", *flags, "-lm", "-o", reference])
    program = Program(folder, arguments, run_step([reference, *arguments]).stdout, expected)
    if not program.output:
        sys.exit("the program prints nothing, so there is nothing to compare")
    program.save()

    generated = folder / "generated"
    hmppc = ["hmppc", f"--target={','.join(built)}", f"--emit={generated}", *own]
    build = run_step([*hmppc, *compiler, *flags, "-o", str(folder / "program")])
    print(build.stdout + build.stderr, end="")
    if options.bundle and "cuda" in built:
        add_to_bundle(program, options.bundle, name)

    faults = build_faults(build.stderr, generated, expected)
    for target in [name for name in options.run_on.split(",") if name in built]:
        faults += [f"{target}: {fault}" for fault in run_programs.run_faults(program, target, [])]
    for fault in faults:
        print(f"{folder}: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
