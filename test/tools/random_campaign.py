#!/usr/bin/env python3
"""Builds the random programs of some seeds with gcc and with hmppc, and compares what they print.

The work folder keeps each result, so a second run goes on where the first stopped. For a seed that
fails it also keeps the source, and what went wrong.
"""

import argparse
import json
import shutil
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

from generator.batch import Batch, Mode, Result, Tools, mode_of
from generator.source import seed_range, source

KERNEL_KINDS = (
    "tiles matrices split vectors window transposed warps blocks columns one_block steps"
    " segments scan bins"
)


def batches_of(seeds: list[int], size: int) -> list[list[int]]:
    by_mode: dict[Mode, list[int]] = defaultdict(list)
    for seed in seeds:
        by_mode[mode_of(seed)].append(seed)
    batches = [
        alike[start : start + size]
        for alike in by_mode.values()
        for start in range(0, len(alike), size)
    ]
    return sorted(batches)


def earlier_results(journal: Path) -> dict[int, Result]:
    lines = journal.read_text().splitlines() if journal.exists() else []
    results = (Result(**json.loads(line)) for line in lines)
    return {result.seed: result for result in results}


def keep_failure(result: Result, work: Path) -> None:
    program = work / f"{result.seed}.c"
    program.write_text(source([result.seed]))
    program.with_suffix(".txt").write_text(f"{mode_of(result.seed)}\n{result.fault}\n")
    print(f"FAIL {program}: {result.fault.splitlines()[0]}", flush=True)


def summary(results: list[Result]) -> str:
    failed = [str(result.seed) for result in results if result.fault]
    kinds = Counter(
        kind
        for result in results
        for kind in KERNEL_KINDS.split()
        if any(f"_{kind}_" in f"{kernel}_" for kernel in result.kernels)
    )
    return "\n".join(
        [
            f"{sum(each.is_parallel for each in results)} ran a kernel on several threads",
            f"{sum(each.was_refused for each in results)} were refused a directive",
            f"{sum(each.stayed_on_host for each in results)} stayed on the host",
            f"{sum(each.fell_back for each in results)} made some call on the host",
            "kernels: " + ", ".join(f"{kind} {count}" for kind, count in sorted(kinds.items())),
            f"{len(results) - len(failed)} passed, {len(failed)} failed {' '.join(failed)}".strip(),
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seed_range, help="such as 7, or 0-9999")
    parser.add_argument("--work", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--hmppc", default="hmppc", metavar="PROGRAM")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--batch", type=int, default=40, help="programs in one executable")
    parser.add_argument("--dialect", choices=["cuda", "opencl", "hip"], default="cuda")
    parser.add_argument("--tune", action="store_true", help="compare all of the tuner's variants")
    parser.add_argument("--retry", action="store_true", help="run again the seeds that failed")
    parser.add_argument("--sanitize", action="store_true", help="look for undefined behaviour too")
    parser.add_argument("--bundle", type=Path, metavar="FOLDER", help="also build for a GPU")
    options = parser.parse_args()
    if min(options.jobs, options.batch) < 1:
        parser.error("--jobs and --batch must be at least 1")
    for program in [options.hmppc, *["nvcc"] * bool(options.bundle)]:
        if not shutil.which(program):
            parser.error(f"cannot find {program}")

    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    tools = Tools(
        options.hmppc, work, options.sanitize, options.bundle, options.dialect, options.tune
    )
    journal = work / "results.jsonl"
    results = earlier_results(journal)
    seeds = sorted({seed for seeds in options.seeds for seed in seeds})
    left = [s for s in seeds if s not in results or (options.retry and results[s].fault)]

    pool = ThreadPoolExecutor(options.jobs)
    runs = [pool.submit(Batch(each, tools).check) for each in batches_of(left, options.batch)]
    try:
        for run in as_completed(runs):
            with journal.open("a") as file:
                file.write("".join(json.dumps(asdict(result)) + "\n" for result in run.result()))
            for result in run.result():
                results[result.seed] = result
                if result.fault:
                    keep_failure(result, work)
    finally:
        pool.shutdown(cancel_futures=True)

    print(summary([results[seed] for seed in seeds]))
    return 1 if any(results[seed].fault for seed in seeds) else 0


if __name__ == "__main__":
    sys.exit(main())
