// Ranks take devices by their local rank, unless HMPP_DEVICE says which.
// RUN: %hmppc --target=emulator mpicc %s -o %t
// RUN: export HMPP_TARGET=emulator
// RUN: HMPP_EMULATOR_DEVICES=3 %mpirun -n 4 %t | sort | FileCheck %s
// RUN: HMPP_DEVICE=1 %mpirun -n 2 %t | sort | FileCheck %s --check-prefix=CHOSEN

// CHECK:      rank 0 on emulator 0 has 0
// CHECK-NEXT: rank 1 on emulator 1 has 63
// CHECK-NEXT: rank 2 on emulator 2 has 126
// CHECK-NEXT: rank 3 on emulator 0 has 189
// CHOSEN:      rank 0 on emulator 1 has 0
// CHOSEN-NEXT: rank 1 on emulator 1 has 63

#include <hmpp/hmpp.h>
#include <mpi.h>
#include <stdio.h>

#pragma hmpp ramp codelet
static void ramp(int slope, int values[64]) {
  for (int i = 0; i < 64; i++)
    values[i] = slope * i;
}

int main(int argc, char **argv) {
  int rank, values[64];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma hmpp ramp callsite
  ramp(rank, values);
  hmpp_buffer buffer = hmpp_argument_buffer(NULL, "ramp", "values");
  printf("rank %d on %s %d has %d\n", rank, buffer.target, buffer.device, values[63]);
  MPI_Finalize();
  return 0;
}
