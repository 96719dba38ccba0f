#!/bin/bash
# check_case.sh HMPPC COMPILER... NAME
# Runs NAME.c on the CPU and the emulator. Its CHECK lines see what it prints, then its events; the
# lines for one target alone begin with that target's name.
set -euo pipefail
name=${!#}

"$1" --target=emulator "${@:2:$#-2}" -pthread "$name.c" -o "$name"
for target in cpu emulator; do
  HMPP_TARGET=$target HMPP_PROFILE=p.json timeout 120 "./$name" > out 2>&1 || { cat out; exit 1; }
  python3 "$(dirname "$0")/events.py" p.json >> out
  FileCheck "$name.c" -DDEVICE=$target --check-prefixes=CHECK,$target --allow-unused-prefixes \
    --implicit-check-not=hmpp: < out
done
