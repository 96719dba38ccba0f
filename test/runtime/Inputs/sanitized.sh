#!/bin/bash
# sanitized.sh SANITIZER SOURCE BUILD WORK TEST...
# Builds the runtime under a sanitizer, beside a copy of hmppc, and runs tests of this folder with it.
set -euo pipefail
sanitizer=$1 source=$2 build=$3 work=$4
shift 4

rm -rf "$work"
mkdir -p "$work"/{bin,lib,test}
cd "$work"
cp "$build/bin/hmppc" bin
cp -r "$build/include" .
cp "$build"/lib/{libhmppemu.a,libhmppfibers.a} lib

# Most of the core is one translation unit, which compiles in a quarter of the time.
cd "$source/runtime"
printf '#include "%s"\n' core/*.cpp | grep -v core/Device.cpp > "$work/core.cpp"
cd "$work"
compile=(g++ -std=c++20 -g1 -fPIC -fvisibility=hidden "-fsanitize=$sanitizer" -c
  -I "$source/include" -I "$source/runtime" -include link/Entries.h)
"${compile[@]}" core.cpp "$source"/runtime/{core/Device.cpp,{cpu,cuda,emulator}/*.cpp}
printf '#include "%s"\n' "$source"/runtime/hip/*.cpp > hip.cpp
printf '#include "%s"\n' "$source"/runtime/opencl/*.cpp > opencl.cpp
printf '#include "%s"\n' "$source"/runtime/porting/*.cpp > porting.cpp
"${compile[@]}" hip.cpp opencl.cpp porting.cpp
"${compile[@]}" -DHMPPRT_FORWARDS "$source/runtime/link/Forward.cpp"
ar rcs lib/libhmpprt.a ./*.o

{
  printf 'config.build_dir = r"%s"\n' "$work"
  grep -v '^config.build_dir' "$build/test/lit.site.cfg.py"
} > test/lit.site.cfg.py
lit -v -j1 "-Dsanitizer=$sanitizer" "${@/#/test/runtime/}"
