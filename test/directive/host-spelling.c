// Every spelling has its effect: the program sees the device's own copies.
// RUN: %hmppc --target=cpu %s -o %t && HMPP_TARGET=cpu %t | FileCheck %s --match-full-lines
#include <stdio.h>

// None of these expands in a keyword, a label or a clause's name.
#define codelet broken
#define io broken
#define manual broken
#define allocate broken

#define COUNT 2
#define SHAPE COUNT, 2
// A label spelled like a keyword, a break inside brackets, and both kinds of continuation.
#pragma HMPP release CODELET Target=Cuda:OpenMP Args[a; &
#pragma hmpp & b].Transfer=MANUAL, args[release::a].size={SHAPE} &
#pragma hmpp release args[*::b].size="COUNT * 2" args[1-2].io=inout,
#undef COUNT
#define COUNT 1
static void add(int step, int *a, int *b) {
  for (int i = 0; i < 4; i++) {
    a[i] += step;
    b[i] += a[i];
  }
}

#pragma hmpp codelet transfer=manual
static void twice(int by, int v[1]) {
  v[0] *= by;
}

int main(void) {
  int x[4] = {1, 2, 3, 4}, y[4] = {0}, by = 2;
#pragma hmpp release allocate
#pragma hmpp release AdvancedLoad args[1,b,],
  x[3] = 100;
#pragma hmpp release callsite
  add(10, x, y);
  // CHECK: 100 0
  printf("%d %d\n", x[3], y[3]);
#pragma hmpp release delegatedStore, args[*]
  // CHECK-NEXT: 14 14
  printf("%d %d\n", x[3], y[3]);
#pragma hmpp release release

  // No label; the scalar is loaded too, and keeps the value that it had then.
#pragma hmpp advancedload args[*]
  by = 5;
#pragma hmpp callsite
  twice(by, x);
#pragma hmpp delegatedstore args[v].hostdata=&y[0]
  // CHECK-NEXT: 11 22
  printf("%d %d\n", x[0], y[0]);
  return 0;
}
