"""Configures lit; docs/testing.md lists the substitutions and features."""

import os
import re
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
config.suffixes = [".c", ".cpp", ".test", ".f", ".f90", ".F90"]
config.excludes = ["Inputs", "fuzz"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

# Whole programs are built for the first, and run on the second.
built = ["emulator", "cpu"]
targets = ["cpu", "emulator"]
if shutil.which("nvcc"):
    built.insert(0, "cuda")
    config.available_features.add("nvcc")
    # The nvcc on the PATH may be a script that lies far from its toolkit, so ask it.
    steps = subprocess.check_output(
        ["nvcc", "--dryrun", "a.o"], stderr=subprocess.STDOUT, text=True
    )
    config.substitutions.append(("%cuda-library-path", re.search("LIBRARIES=(.*)", steps)[1]))
    if shutil.which("nvidia-smi"):
        cards = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
        if cards.stdout.startswith("GPU"):
            config.available_features.add("gpu")
            targets.append("cuda")

# Tests keep out of the user's caches, and take no device but PoCL's.
config.environment["HMPP_CACHE"] = "off"
config.environment["POCL_CACHE_DIR"] = str(build / "test" / "pocl")
pocl = Path("/etc/OpenCL/vendors/pocl.icd")
if pocl.exists():
    config.available_features.add("opencl")
    config.environment["OCL_ICD_VENDORS"] = str(pocl)
    built.insert(-2, "opencl")
    targets.append("opencl")
config.available_features |= {tool for tool in ["hipcc", "oclgrind"] if shutil.which(tool)}
if any(Path("/usr/local/cuda/lib64").glob("libnvrtc.so.*")):
    config.available_features.add("nvrtc")
if "build_for" in lit_config.params:
    built = lit_config.params["build_for"].split(",")
if "run_on" in lit_config.params:
    targets = lit_config.params["run_on"].split(",")

probe = subprocess.run(
    ["gcc", "-x", "c", "-", "-lblas", "-lfftw3", "-lfftw3f", "-o", os.devnull],
    input="#include <cblas.h>\n#include <fftw3.h>\nint main(void) {}",
    capture_output=True,
    text=True,
    check=False,
)
if probe.returncode == 0:
    config.available_features.add("libraries")

if config.has_flang and shutil.which("gfortran"):
    config.available_features.add("fortran")

if not config.nvtx_headers.endswith("NOTFOUND"):
    config.available_features.add("nvtx")
    config.substitutions.append(("%nvtx-headers", shlex.quote(config.nvtx_headers)))

if shutil.which("mpicc") and shutil.which("mpirun"):
    config.available_features.add("mpi")
# Open MPI, on this machine alone, however few its cores, and as root if that is who runs the tests.
mpirun = "timeout 300 mpirun --allow-run-as-root --oversubscribe --bind-to none"
mpirun += " --mca pml ob1 --mca btl self,vader"

check_program = [sys.executable, str(tests / "tools" / "check_program.py")]
check_program += [f"--build-for={','.join(built)}", f"--run-on={','.join(targets)}"]
if "bundle" in lit_config.params:
    check_program += [f"--bundle={Path(lit_config.params['bundle']).resolve()}"]

# Before lit's own %s.
config.substitutions.insert(0, ("%split", "rm -rf %t && split-file %s %t && cd %t"))
config.substitutions += [
    ("%check-program", shlex.join(check_program) + " --work=%t.programs"),
    ("%hmppc", shlex.quote(str(build / "bin" / "hmppc"))),
    ("%mpirun", mpirun),
    ("%cc", "gcc"),
    ("%build", shlex.quote(str(build))),
    ("%root", shlex.quote(str(tests.parent))),
    ("%python", shlex.quote(sys.executable)),
]
