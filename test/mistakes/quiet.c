// `transfer=auto` repeats an upload wherever the host may have changed the array, and only there.
// RUN: %check-program --expect='parallel host' %s
// RUN: %hmppc --target=cpu -Werror=hmpp %s -o %t -lm
// RUN: HMPP_PROFILE=%t.json %t
// RUN: grep '"upload"' %t.json | grep -o '"bytes": [0-9]*' | uniq -c | FileCheck %s

#include <math.h>
#include <stdio.h>

// Each case has a length of its own, by which its uploads are counted.
static int table[64];
static int out[64];

#pragma hmpp add codelet, args[table].transfer=auto
static void add(int n, int by, const int table[n], int out[n]) {
  for (int i = 0; i < n; i++)
    out[i] = table[i] + by;
}

static int square(int x) {
  x *= x;
  return x;
}

static int poke(void) {
  return table[1]++;
}

static void show(void) {
  printf("%d %d\n", out[0], out[1]);
}

#define ADD(n, by) _Pragma("hmpp add callsite") add(n, by, table, out)

// CHECK: 1 "bytes": 40
static void reads_scalars_and_pure_calls(void) {
  int total = 0;
  for (int outer = 0; outer < 2; outer++)
    for (int t = 0; t < 3; t++) {
      ADD(10, square(t) + (int)sqrt(t));
      total += out[0];
      show();
    }
  printf("%d\n", total);
}

// CHECK-NEXT: 2 "bytes": 44
static void outer_loop_writes(void) {
  for (int outer = 0; outer < 2; outer++) {
    table[0] += 5;
    for (int t = 0; t < 3; t++) {
      ADD(11, t);
      show();
    }
  }
}

// CHECK-NEXT: 1 "bytes": 48
static void run_of_statements(void) {
  ADD(12, 1);
  show();
  ADD(12, 2);
  show();
}

// CHECK-NEXT: 3 "bytes": 52
static void actual_writes(void) {
  for (int t = 0; t < 3; t++) {
    ADD(13, poke());
    show();
  }
}

// CHECK-NEXT: 3 "bytes": 56
static void format_writes(void) {
  for (int t = 0; t < 3; t++) {
    ADD(14, 0);
    printf("%*d%n\n", t + 5, out[0], table);
  }
}

// CHECK-NEXT: 3 "bytes": 4
static void scalar_is_the_array(void) {
  for (int t = 0; t < 3; t++) {
#pragma hmpp add callsite
    add(1, 0, &t, out);
    show();
  }
}

// CHECK-NEXT: 3 "bytes": 8
static void array_is_declared_inside(void) {
  for (int t = 0; t < 3; t++) {
    int pair[2] = {t, -t};
#pragma hmpp add callsite
    add(2, 0, pair, out);
    show();
  }
}

// CHECK-NEXT: 3 "bytes": 60
static void entered_by_jump(void) {
  int t = 0;
again:
  ADD(15, 0);
  show();
  table[0]++;
  if (++t < 3)
    goto again;
}

#pragma hmpp bump codelet, cond="by < 0"
static void bump(int by, int *to) {
  to[0] += by;
}

// CHECK-NEXT: 3 "bytes": 64
static void original_writes(void) {
  for (int t = 0; t < 3; t++) {
    ADD(16, 0);
    show();
#pragma hmpp bump callsite
    bump(7, table);
  }
}

int main(void) {
  reads_scalars_and_pure_calls();
  outer_loop_writes();
  run_of_statements();
  actual_writes();
  format_writes();
  scalar_is_the_array();
  array_is_declared_inside();
  entered_by_jump();
  original_writes();
  return 0;
}
