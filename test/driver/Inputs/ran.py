"""Runs a command, and then prints where its callsites ran according to the profile."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    profile = Path(folder) / "profile.json"
    subprocess.run(sys.argv[1:], env=os.environ | {"HMPP_PROFILE": str(profile)}, check=True)
    events = json.loads(profile.read_text())["traceEvents"] if profile.exists() else []

kernels = [event["args"]["device"] for event in events if event.get("cat") == "kernel"]
originals = ["host" for event in events if event.get("cat") == "host"]
print(f"ran: [{' '.join(kernels + originals)}]")
