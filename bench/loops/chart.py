#!/usr/bin/env python3
"""Draws the main rows of run.py's figures as bars, each a share of its peer's speed."""

import argparse
import json
import sys
from html import escape
from pathlib import Path
from typing import Any

WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 860, 330, 60, 62, 30
INK, GRID, OURS, THEIRS = "#24292f", "#d8dee4", "#0969da", "#bf8700"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.1f}" y="{y}" text-anchor="{anchor}" font-size="{size}"'
    return f"<text {place}>{escape(words)}</text>"


def share(row: dict[str, Any], compiler: str) -> float:
    return float((row[compiler] or {}).get("figure") or 0)


def draw(machine: str, rows: list[dict[str, Any]]) -> str:
    bottom = TOP + ROW_HEIGHT * len(rows)
    scale = (WIDTH - LEFT - RIGHT) / max(1, *(share(row, "hmppc") for row in rows))
    parts = [
        box(0, 0, WIDTH, bottom + 30, "white"),
        text(12, 24, f"Plain loops on {machine}, as a share of cuBLAS or the copy rate", size=15),
        box(LEFT, 38, 12, 12, OURS) + text(LEFT + 18, 48, "hmppc"),
        box(LEFT + 90, 36, 2, 16, INK) + text(LEFT + 98, 48, "goal"),
    ]
    if any(share(row, "openacc") for row in rows):
        parts.append(box(LEFT + 150, 38, 12, 12, THEIRS) + text(LEFT + 168, 48, "GCC OpenACC"))
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x = LEFT + tick * scale
        parts.append(box(x, TOP, 1, bottom - TOP, GRID) + text(x, bottom + 16, str(tick), "middle"))
    for index, row in enumerate(rows):
        y = TOP + ROW_HEIGHT * index
        ours = share(row, "hmppc")
        size = "x".join(str(side) for side in row["size"] if side != 1)
        parts.append(text(LEFT - 8, y + 16, f"{row['title']}, {size}", "end"))
        parts.append(box(LEFT, y + 4, ours * scale, 15, OURS))
        parts.append(box(LEFT, y + 20, share(row, "openacc") * scale, 5, THEIRS))
        if row["goal"]:
            parts.append(box(LEFT + row["goal"] * scale, y + 1, 2, 21, INK))
        parts.append(text(WIDTH - 12, y + 16, row["hmppc"]["failure"] or f"{ours:.2f}", "end"))
    frame = f'viewBox="0 0 {WIDTH} {bottom + 30}" font-family="sans-serif" fill="{INK}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=argparse.FileType())
    parser.add_argument("chart", type=Path)
    options = parser.parse_args()
    figures = json.load(options.figures)
    if not any(row["main"] and row["peer_seconds"] for row in figures["rows"]):
        sys.exit("chart: no main row was timed beside a peer")
    rows = [row for row in figures["rows"] if row["main"] and row["peer"]]
    options.chart.write_text(draw(figures["machine"], rows))


if __name__ == "__main__":
    main()
