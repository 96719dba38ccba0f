#!/usr/bin/env python3
"""Measures how hmppc's own CPU time and peak memory grow when a program grows tenfold."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PARAMETERS = "int n, float a[n][n], float b[n][n], float x[n]"


def codelet(name: str, lines: list[str]) -> str:
    body = "\n".join(lines)
    return f"#pragma hmpp {name} codelet, target=CUDA\nvoid {name}({PARAMETERS}) {{\n{body}\n}}\n"


def caller(names: list[str]) -> str:
    calls = "".join(f"#pragma hmpp {name} callsite\n{name}(n, a, b, x);\n" for name in names)
    return f"void run({PARAMETERS}) {{\n{calls}}}\n"


def stencil(number: int) -> str:
    to, source = ("a", "b") if number % 2 else ("b", "a")
    loops = "for (i = 1; i < n - 1; i++) for (j = 1; j < n - 1; j++)"
    return f"{loops} {to}[i][j] = {source}[i - 1][j] + {number} * {source}[i][j + 1];"


def nests(count: int) -> str:
    return codelet("f", ["int i, j;", *map(stencil, range(count))])


def statements(count: int) -> str:
    lines = [f"a[i][{k}] = b[i][{k}] * x[i] + a[i][{k + 1}];" for k in range(count)]
    return codelet("f", ["for (int i = 0; i < n; i++) {", *lines, "}"])


def temporaries(count: int) -> str:
    names = ", ".join(f"t{k}" for k in range(count + 1))
    lines = [f"t{k + 1} = t{k} * b[i][{k % 8}] + {k};" for k in range(count)]
    opening = [f"float {names};", "for (int i = 0; i < n; i++) {", "t0 = x[i];"]
    return codelet("f", [*opening, *lines, f"x[i] = t{count};", "}"])


def codelets(count: int) -> str:
    names = [f"f{k}" for k in range(count)]
    return "".join(codelet(name, ["int i, j;", stencil(1)]) for name in names) + caller(names)


def callsites(count: int) -> str:
    return nests(1) + caller(["f"] * count)


def helpers(count: int) -> str:
    texts = [
        f"static float pure{k}(float v) {{ return v * v + {k}; }}\n"
        f"static void step{k}(float *p) {{ *p += pure{k}(*p); }}\n"
        for k in range(count)
    ]
    calls = [f"step{k}(&x[i]);" for k in range(count)]
    return "".join(texts) + codelet("f", ["for (int i = 0; i < n; i++) {", *calls, "}"])


def unrolled_steps(count: int) -> str:
    opening = ["int i, j;", f"#pragma hmppcg unroll {count}", "for (int t = 0; t < n; t++) {"]
    return codelet("f", [*opening, stencil(1), stencil(2), "}"])


def unrolled_in_thread(count: int) -> str:
    opening = ["for (int i = 0; i < n; i++)", f"#pragma hmppcg unroll {count}"]
    return codelet("f", [*opening, "for (int j = 1; j < n; j++) a[i][j] += a[i][j - 1];"])


SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "nests": (nests, 30),
    "statements": (statements, 200),
    "temporaries": (temporaries, 200),
    "codelets": (codelets, 30),
    "callsites": (callsites, 300),
    "helpers": (helpers, 100),
    "unrolled-steps": (unrolled_steps, 6),
    "unrolled-in-thread": (unrolled_in_thread, 100),
}


def measure(hmppc: Path, text: str) -> tuple[float, float]:
    """CPU seconds and peak MiB. With -fsyntax-only, the C compiler's share is slight."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "grown.c"
        source.write_text(text)
        command = [str(hmppc), "--target=emulator", "gcc", "-fsyntax-only", str(source)]
        _, status, usage = os.wait4(os.posix_spawn(hmppc, command, os.environ), 0)
    if status != 0:
        sys.exit(f"bench: hmppc failed with status {os.waitstatus_to_exitcode(status)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--hmppc", type=Path, default=ROOT / "build" / "bin" / "hmppc")
    parser.add_argument("--print", type=int, metavar="COUNT", help="print the programs instead")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"unknown shape '{unknown.pop()}'")
    for name in options.shapes or SHAPES:
        build, count = SHAPES[name]
        if options.print:
            print(build(options.print))
            continue
        small, large = (measure(options.hmppc, build(size)) for size in (count, 10 * count))
        print(
            f"{name:20}{count:5} and {10 * count:<6}{small[0]:6.2f} s and {large[0]:6.2f} s"
            f"{small[1]:6.0f} MiB and {large[1]:4.0f} MiB",
            flush=True,
        )


if __name__ == "__main__":
    main()
