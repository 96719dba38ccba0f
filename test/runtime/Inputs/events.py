"""Prints a profile's events one a line, without their times: category, name, device, amount."""

import json
import sys
from pathlib import Path


def main() -> None:
    for event in json.loads(Path(sys.argv[1]).read_text())["traceEvents"]:
        assert event["ph"] == "X" and event["ts"] >= 0 and event["dur"] >= 0, event
        arguments = event["args"]
        unit = "bytes" if event["cat"] in ("upload", "download") else "threads"
        print(event["cat"], event["name"], arguments["device"], f"{unit}={arguments[unit]}")
    print("end")


if __name__ == "__main__":
    main()
