// Directives that look like conflicts and are none, or are for some arguments only.
// RUN: %check-program %s
// RUN: %hmppc --target=emulator --explain %cc -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
/* expect: parallel */
#include "../programs/Inputs/digest.h"
enum { N = 80 };

// CHECK: cuda: this schedule needs '{{.*}}% 2{{.*}}'
#pragma hmpp strides codelet, target=CUDA
static void strides(int n, int a[N]) {
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    a[(i * 6 + 1) % n] = i;
}

// Joined by the counter's value, the second loop would read ahead of the first.
#pragma hmpp shifted codelet, target=CUDA
static void shifted(int n, const int key[N], int a[N], int b[N]) {
#pragma hmppcg fuse
  for (int i = 0; i < n; i++)
    if (key[i] % 3)
      a[i] += 7;
  for (int j = -2; j < n - 2; j++)
    b[j + 2] = a[j + 2];
}

#pragma hmpp hits codelet, target=CUDA
static void hits(int n, const int key[N], int counts[N], int last[2], int found[1]) {
  int pair = -1, single = -1;
#pragma hmppcg gridify(i, j)
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++)
      if (key[i] == key[j] + 9) {
        pair = i * N + j;
        *found = 1;
      }
#pragma hmppcg parallel
  for (int i = 0; i < n; i++) {
    if (key[i] < 4)
      single = i;
#pragma hmppcg atomic
    counts[key[i]]++;
  }
  last[0] = pair;
  last[1] = single;
}

int main(void) {
  static int key[N], a[N], b[N], last[2], found[1];
  for (int i = 0; i < N; i++)
    key[i] = i * 7919 % 23;
  for (int n = 74; n < 78; n++) {
#pragma hmpp strides callsite
    strides(n, a);
#pragma hmpp shifted callsite
    shifted(n, key, a, b);
#pragma hmpp hits callsite
    hits(n, key, a, last, found);
    SHOW(a);
    SHOW(b);
    SHOW(last);
    SHOW(found);
  }
}
