"""Configures lit; docs/testing.md lists the substitutions and features."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).parent
build = Path(config.build_dir)

config.name = "hmppc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

targets = ["cpu", "emulator"]
if shutil.which("nvcc"):
    config.available_features.add("nvcc")
    if shutil.which("nvidia-smi"):
        cards = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
        if cards.stdout.startswith("GPU"):
            config.available_features.add("gpu")
            targets.append("cuda")

check_program = [sys.executable, str(tests / "tools" / "check_program.py")]
check_program += [f"--run-on={','.join(targets)}"]
if "bundle" in lit_config.params:
    check_program += [f"--bundle={Path(lit_config.params['bundle']).resolve()}"]

config.substitutions += [
    ("%check-program", shlex.join(check_program) + " --work=%t.programs"),
    ("%hmppc", shlex.quote(str(build / "bin" / "hmppc"))),
    ("%cc", "gcc"),
    ("%build", shlex.quote(str(build))),
    ("%root", shlex.quote(str(tests.parent))),
    ("%python", shlex.quote(sys.executable)),
]
