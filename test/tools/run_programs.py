#!/usr/bin/env python3
"""Runs built test programs, and checks what they print and what ran.

A bundle holds a copy of this file, which needs nothing but Python 3.
"""

import argparse
import difflib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

TIME_LIMIT_SECONDS = 300
LIBRARIES = "lib"  # The folder of a bundle that holds the shared libraries which it carries.


@dataclass
class Program:
    """A folder with an executable named `program`, and what a run of it must show."""

    folder: Path
    arguments: list[str]
    output: str
    expectations: list[str]

    def save(self) -> None:
        fields = asdict(self)
        del fields["folder"]
        (self.folder / "program.json").write_text(json.dumps(fields, indent=1))

    @staticmethod
    def load(folder: Path) -> "Program":
        return Program(folder, **json.loads((folder / "program.json").read_text()))


def profile_faults(events: list[dict[str, Any]], target: str, expected: list[str]) -> list[str]:
    def details(category: str) -> list[dict[str, Any]]:
        return [event["args"] for event in events if event.get("cat") == category]

    faults = []
    others = {kernel["device"] for kernel in details("kernel")} - {target}
    if others:
        faults.append(f"kernels ran on {', '.join(sorted(others))}")
    if details("host") and "host" not in expected:
        faults.append("a callsite ran the original function")
    if "host" in expected and not details("host"):
        faults.append("no callsite ran the original function")

    threads = max((kernel["threads"] for kernel in details("kernel")), default=0)
    if "parallel" in expected and threads <= 1:
        faults.append("no kernel ran on several threads")
    if "serial" in expected and threads > 1:
        faults.append(f"a kernel ran on {threads} threads")

    uploaded = sum(upload["bytes"] for upload in details("upload"))
    # Off CUDA, a library works on copies that move too.
    calls_library = any(word.startswith("ran:fftw") for word in expected)
    has_copies = calls_library and target in ("opencl", "hip")
    for word in [] if has_copies else expected:
        if word.startswith("upload<=") and uploaded > int(word.removeprefix("upload<=")):
            faults.append(f"{uploaded} bytes were uploaded; expected {word}")

    names = {event["name"] for event in events if event.get("cat") == "kernel"}
    for start in [word.removeprefix("ran:") for word in expected if word.startswith("ran:")]:
        if target in ("cuda", "emulator") and not any(name.startswith(start) for name in names):
            faults.append(f"no kernel named {start}... ran, but {', '.join(sorted(names))}")
    return faults


def run_faults(program: Program, target: str, wrapper: list[str]) -> list[str]:
    """Runs a program with fallback forbidden, and says what is wrong."""
    with tempfile.TemporaryDirectory() as scratch:
        profile = Path(scratch) / "profile.json"
        settings = {"HMPP_TARGET": target, "HMPP_PROFILE": str(profile), "OMP_NUM_THREADS": "4"}
        command = [*wrapper, str(program.folder.resolve() / "program"), *program.arguments]
        try:
            run = subprocess.run(
                command,
                env=os.environ | settings,
                capture_output=True,
                text=True,
                errors="backslashreplace",
                timeout=TIME_LIMIT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return [f"still running after {TIME_LIMIT_SECONDS} s"]
        if run.returncode != 0:
            return [f"exit status {run.returncode}\n{run.stderr[-4000:]}"]
        if not profile.exists():
            return ["no profile was written, so no directive ran"]
        events = json.loads(profile.read_text())["traceEvents"]

    faults = profile_faults(events, target, program.expectations)
    if run.stdout != program.output:
        lines = program.output.splitlines(), run.stdout.splitlines()
        difference = list(difflib.unified_diff(*lines, "gcc", target, n=0, lineterm=""))
        faults.append("\n".join(["the output differs", *difference[:30]]))
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only programs whose name holds one of these")
    parser.add_argument(
        "--target", default="cuda", choices=["cuda", "opencl", "hip", "cpu", "emulator"]
    )
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument(
        "--sanitize",
        metavar="TOOL",
        choices=["memcheck", "racecheck", "initcheck", "synccheck"],
        help="run each program under this tool of compute-sanitizer",
    )
    options = parser.parse_args()

    carried = str(Path(__file__).parent.resolve() / LIBRARIES)
    searched = [carried, os.environ.get("LD_LIBRARY_PATH", "")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, searched))

    wrapper = []
    if options.sanitize:
        wrapper = shlex.split(
            f"compute-sanitizer --tool {options.sanitize} --error-exitcode 99"
            " --log-file /dev/stderr --require-cuda-init no"
        )
    programs = [
        Program.load(path.parent)
        for path in sorted(Path(__file__).parent.glob("*/program.json"))
        if any(name in path.parent.name for name in options.names or [""])
    ]
    programs = [each for each in programs if f"not:{options.target}" not in each.expectations]
    failures = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        results = pool.map(lambda program: run_faults(program, options.target, wrapper), programs)
        for program, faults in zip(programs, results, strict=True):
            failures += bool(faults)
            for fault in faults:
                print(f"FAIL {program.folder.name}: {fault}", flush=True)
    print(f"{len(programs) - failures} passed, {failures} failed")
    return 1 if failures or not programs else 0


if __name__ == "__main__":
    sys.exit(main())
