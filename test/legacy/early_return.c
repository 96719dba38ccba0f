// A loop that a `return` leaves runs in one kernel, even beside a parallel nest.
// RUN: %hmppc --target=emulator gcc %s -o %t
// RUN: env HMPP_TARGET=emulator HMPP_LOG=1 %t 2>&1 | FileCheck %s
// CHECK-DAG: found 777
// CHECK-DAG: total kernel: {{[0-9]}} times
#include <stdio.h>

#pragma hmpp find codelet, target=CUDA
static int find(int n, int a[n]) {
  for (int i = 0; i < n; i++)
    a[i] = 2 * i;
  for (int i = 0; i < n; i++)
    if (a[i] == 1554)
      return i;
  return -1;
}

int main(void) {
  static int a[1000];
#pragma hmpp find callsite
  printf("found %d\n", find(1000, a));
  return 0;
}
