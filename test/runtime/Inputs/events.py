"""Prints a profile's events one a line, without their times: category, name, device, amount."""

import argparse
import json
from itertools import permutations
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("--cards", action="store_true", help="add each device's ordinal")
    parser.add_argument("--overlaps", action="store_true", help="say what began during what")
    options = parser.parse_args()

    events = json.loads(options.profile.read_text())["traceEvents"]
    for event in events:
        assert event["ph"] == "X" and event["ts"] >= 0 and event["dur"] >= 0, event
        arguments = event["args"]
        unit = "bytes" if event["cat"] in ("upload", "download") else "threads"
        device = arguments["device"] + (f":{arguments['card']}" if options.cards else "")
        print(event["cat"], event["name"], device, f"{unit}={arguments[unit]}")
    for one, other in permutations(events if options.overlaps else [], 2):
        if one["ts"] < other["ts"] < one["ts"] + one["dur"] and one["tid"] != other["tid"]:
            print(one["cat"], "overlaps", other["cat"], "on another track")
    print("end")


if __name__ == "__main__":
    main()
