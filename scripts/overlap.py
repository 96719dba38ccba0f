#!/usr/bin/env python3
"""Says how much of the transfer time in HMPP_PROFILE files lies under a kernel of the same file."""

import argparse
import json
import sys
from bisect import bisect_right
from pathlib import Path
from typing import Any

Span = tuple[float, float]


def busy_spans(events: list[dict[str, Any]]) -> list[Span]:
    """The times at which any of the events runs: in order, and apart."""
    spans: list[Span] = []
    for start, end in sorted((event["ts"], event["ts"] + event["dur"]) for event in events):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def length(spans: list[Span]) -> float:
    return sum(end - start for start, end in spans)


def common_length(spans: list[Span], others: list[Span]) -> float:
    total = 0.0
    for start, end in spans:
        at = bisect_right(others, start, key=lambda span: span[1])
        while at < len(others) and others[at][0] < end:
            total += min(end, others[at][1]) - max(start, others[at][0])
            at += 1
    return total


def report(path: Path, name: str | None) -> list[str]:
    events = json.loads(path.read_text())["traceEvents"]
    launches = [event for event in events if event.get("cat") == "kernel"]
    kernels = busy_spans(launches)
    devices = ", ".join(sorted({event["args"]["device"] for event in launches})) or "no device"
    lines = [f"{path}: {len(launches)} kernels on {devices}, {length(kernels) / 1e3:.3f} ms"]
    for category in ("upload", "download"):
        copies = [e for e in events if e.get("cat") == category and name in (None, e["name"])]
        spans = busy_spans(copies)
        if length(spans) > 0:
            lines.append(
                f"  {len(copies)} {category}s, {sum(e['args']['bytes'] for e in copies)} bytes,"
                f" {length(spans) / 1e3:.3f} ms,"
                f" {common_length(spans, kernels) / length(spans):.0%} under kernels"
            )
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="+", type=Path)
    parser.add_argument("--name", help="count only the transfers of this argument")
    options = parser.parse_args()
    for path in options.profiles:
        try:
            print("\n".join(report(path, options.name)))
        except OSError as error:
            sys.exit(f"{path}: {error.strerror}")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            sys.exit(f"{path}: not a profile ({type(error).__name__}: {error})")


if __name__ == "__main__":
    main()
