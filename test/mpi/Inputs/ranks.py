"""ranks.py RANKS BYTES: says what ran on each rank, and counts the transfers of that size."""

import json
import sys
from collections import Counter
from pathlib import Path

for rank in range(int(sys.argv[1])):
    profile = Path(f"rank{rank}.json")
    events = json.loads(profile.read_text())["traceEvents"]
    profile.unlink()
    kernels = [event["args"] for event in events if event.get("cat") == "kernel"]
    devices = ",".join(sorted({kernel["device"] for kernel in kernels}))
    threads = "parallel" if any(kernel["threads"] > 1 for kernel in kernels) else "serial"
    originals = sum(event.get("cat") == "host" for event in events)
    moves = Counter(
        f"{event['cat']} {event['args']['bytes']}"
        for event in events
        if event.get("cat") in ("upload", "download") and event["args"]["bytes"] == int(sys.argv[2])
    )
    moved = "".join(f", {count} x {move}" for move, count in sorted(moves.items()))
    print(f"rank {rank}: {devices} {threads}, {originals} on the host{moved}")
