#!/usr/bin/env bash
# with_stand_ins.sh FOLDER PROGRAM: runs its CUDA version on the mock driver and on stand_ins.c,
# which are built in FOLDER.
set -euo pipefail
inputs=$(dirname "$0")
folder=$1
program=$2

mkdir -p "$folder"
gcc -shared -fPIC "$inputs/../../runtime/Inputs/mock_cuda.c" -o "$folder/libcuda.so.1"
gcc -shared -fPIC "$inputs/stand_ins.c" -L"$folder" -l:libcuda.so.1 -lblas -lfftw3 \
  -o "$folder/libcublas.so.13"
cp "$folder/libcublas.so.13" "$folder/libcufft.so.12"
LD_LIBRARY_PATH=$folder HMPP_TARGET=cuda "$program"
