"""Fails each of a program's driver calls in turn: it must be right, or stop with a position."""

import os
import re
import subprocess
import sys
from collections import Counter

INJECTED = "CUDA_ERROR_UNKNOWN|hipErrorUnknown|error -9999"


def run(**settings: str) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, **settings}
    return subprocess.run(
        sys.argv[1:], env=environment, capture_output=True, text=True, check=False, timeout=60
    )


def outcome(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode == 0 and result.stdout == "ok\n":
        return "fell back" if "fallback to cpu" in result.stderr else "carried on"
    stopped = re.search(rf"\.c:\d+: error: .* gave ({INJECTED})", result.stderr)
    assert result.returncode == 1 and stopped and not result.stdout, result
    return "stopped"


def main() -> None:
    calls = int(run(MOCK_REPORT="1").stdout.rpartition("calls=")[2])
    outcomes = Counter(
        outcome(run(MOCK_FAIL_AT=str(call), MOCK_STICKY=sticky))
        for call in range(1, calls + 1)
        for sticky in "01"
    )
    for name, count in sorted(outcomes.items()):
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
