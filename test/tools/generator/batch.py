"""Builds several programs as one executable, and runs each in a process of its own."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from check_program import add_to_bundle
from run_programs import Program

from .source import seeds_by_line, source

BUILD_SECONDS = 600
RUN_SECONDS = 120
SANITIZERS = ["-fsanitize=undefined,address,float-cast-overflow", "-fno-sanitize-recover=all"]


@dataclass(frozen=True)
class Mode:
    options: tuple[str, ...] = ()
    is_optimised: bool = False

    def __str__(self) -> str:
        return " ".join(["hmppc", *self.options, "gcc" if self.is_optimised else "gcc-O0"])


def mode_of(seed: int) -> Mode:
    """Rests on the seed alone, so that a program fails by itself as it did in its batch."""
    modes = [Mode()] * 4 + [Mode(("--no-auto",))] * 3
    modes += [Mode(("--fp=strict",)), Mode(("--gpu-arch=sm_90",)), Mode(is_optimised=True)]
    return modes[seed % len(modes)]


@dataclass(frozen=True)
class Tools:
    hmppc: str
    work: Path
    sanitizes: bool
    bundle: Path | None
    dialect: str
    tunes: bool

    def device(self) -> str:
        return "opencl" if self.dialect == "opencl" else "emulator"

    def targets(self) -> str:
        needs_dialect = self.bundle or self.dialect == "hip"
        return f"{self.dialect},{self.device()}" if needs_dialect else self.device()


@dataclass
class Result:
    seed: int
    fault: str = ""
    was_refused: bool = False
    stayed_on_host: bool = False
    fell_back: bool = False
    """Some call ran the original function, as one with overlapping arguments may."""
    is_parallel: bool = False
    kernels: list[str] = field(default_factory=list)


class StepError(Exception):
    pass


def run_step(
    what: str, command: list[str], seconds: int, settings: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    # Unlike Python's own time limit, this one ends the command's children too.
    run = subprocess.run(
        ["timeout", "--kill-after=5", str(seconds), *command],
        env=os.environ | (settings or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="backslashreplace",
        check=False,
    )
    if run.returncode == 124:
        raise StepError(f"{what}: still running after {seconds} s")
    if run.returncode != 0:
        errors = re.findall(r"error.*", run.stderr) or [f"exit status {run.returncode}"]
        raise StepError(f"{what}: {errors[0]}\n{run.stderr[-4000:]}")
    return run


class Batch:
    """Seeds of one mode."""

    def __init__(self, seeds: list[int], tools: Tools) -> None:
        self.seeds = seeds
        self.tools = tools

    def check(self) -> list[Result]:
        with tempfile.TemporaryDirectory(dir=self.tools.work) as scratch:
            folder = Path(scratch)
            try:
                results = self.build(folder)
            except StepError as error:
                return self.check_apart(error)
            outputs = {result.seed: self.compare(result, folder) for result in results}
            if self.tools.bundle:
                self.add_to_bundle(results, outputs, folder)
            return results

    def check_apart(self, error: StepError) -> list[Result]:
        """Finds the programs that spoil a build: first those that the errors name."""
        if len(self.seeds) == 1:
            return [Result(self.seeds[0], str(error))]
        errors = "\n".join(line for line in str(error).splitlines() if "[-Whmpp" not in line)
        suspects = [seed for seed in self.seeds if re.search(rf"\bf_{seed}(?!\d)", errors)]
        if not 0 < len(suspects) < len(self.seeds):
            suspects = self.seeds[: len(self.seeds) // 2]
        others = [seed for seed in self.seeds if seed not in suspects]
        results = Batch(suspects, self.tools).check() + Batch(others, self.tools).check()
        if not any(result.fault for result in results):
            results[0].fault = f"only in one file with seeds {self.seeds}: {error}"
        return results

    def build(self, folder: Path) -> list[Result]:
        text = source(self.seeds)
        file = folder / "programs.c"
        file.write_text(text)
        mode = mode_of(self.seeds[0])
        compiler = "gcc" if mode.is_optimised else str(Path(__file__).with_name("gcc-O0"))
        hmppc = [self.tools.hmppc, f"--target={self.tools.targets()}", *mode.options]
        hmppc += [*["--tune"] * self.tools.tunes, compiler]
        build = run_step("hmppc", [*hmppc, str(file), "-o", str(folder / "program")], BUILD_SECONDS)
        gcc = ["gcc", *SANITIZERS * self.tools.sanitizes, str(file), "-lm"]
        run_step("gcc", [*gcc, "-o", str(folder / "reference")], BUILD_SECONDS)

        results = {seed: Result(seed) for seed in self.seeds}
        owners = seeds_by_line(text)
        for line, name in re.findall(r"programs\.c:(\d+):.*\[-Whmpp-([\w-]+)\]", build.stderr):
            result = results[owners.get(int(line), self.seeds[0])]
            result.was_refused |= name.endswith("-directive")
            result.stayed_on_host |= name == "host-only"
        return list(results.values())

    def compare(self, result: Result, folder: Path) -> str:
        """Returns what the program should print."""
        expected = ""
        try:
            reference = [str(folder / "reference"), str(result.seed)]
            expected = run_step("gcc's build", reference, RUN_SECONDS).stdout
            if not expected:
                raise StepError("gcc's build prints nothing")
            # Naming a target forbids the host.
            for target in [""] if result.stayed_on_host else [self.tools.device(), "cpu"]:
                output = self.run(result, target, folder)
                if output != expected:
                    raise StepError(f"{target or 'host'}: wrong answer\n{output}gcc:\n{expected}")
        except StepError as error:
            result.fault = str(error)
        return expected

    def run(self, result: Result, target: str, folder: Path) -> str:
        profile = folder / f"{result.seed}.{target}.json"
        settings = {
            "HMPP_PROFILE": str(profile),
            "HMPP_EMULATOR_SEED": str(result.seed // 10),
            "OMP_NUM_THREADS": "4",
            "OMP_WAIT_POLICY": "passive",
        }
        settings |= {"HMPP_TARGET": target} if target else {}
        command = [str(folder / "program"), str(result.seed)]
        if self.tools.tunes:
            settings["HMPP_TUNE"] = str(folder / "schedule")
        run = run_step(target or "host", command, RUN_SECONDS, settings)
        if rejection := re.search(r".* is rejected: .*", run.stderr):
            raise StepError(f"{target}: {rejection[0]}")
        if target == self.tools.device():
            events = json.loads(profile.read_text())["traceEvents"]
            kernels = [event for event in events if event.get("cat") == "kernel"]
            result.kernels = sorted({kernel["name"] for kernel in kernels})
            result.is_parallel = any(kernel["args"]["threads"] > 1 for kernel in kernels)
            result.fell_back = any(event.get("cat") == "host" for event in events)
        return run.stdout

    def add_to_bundle(self, results: list[Result], outputs: dict[int, str], folder: Path) -> None:
        sound = [result for result in results if not result.fault and not result.stayed_on_host]
        if not sound:
            return
        expectations = ["parallel"] * any(result.is_parallel for result in sound)
        expectations += ["host"] * any(result.fell_back for result in sound)
        output = "".join(outputs[result.seed] for result in sound)
        program = Program(folder, [str(result.seed) for result in sound], output, expectations)
        program.save()
        add_to_bundle(program, self.tools.bundle, f"random-{sound[0].seed}")
