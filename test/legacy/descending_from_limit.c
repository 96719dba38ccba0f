/* The planner reverses parallel loops that count down, which must not overflow their bounds. */
/* expect: parallel */
// RUN: %check-program %s -fwrapv
// RUN: %check-program %s
#include <limits.h>
#include <stdio.h>
#define N 300

#pragma hmpp rows codelet, target=CUDA
static void rows(int high, int low, int sums[N], const int a[N][64]) {
  for (int i = high; i > low; i--) {
    int sum = 0;
    for (int k = 0; k < 64; k++)
      sum += a[i - low - 1][k];
    sums[i - low - 1] += sum;
  }
}

#pragma hmpp corner codelet, target=CUDA
static void corner(int high, int low, int a[N][64]) {
  for (int i = high; i > low; i--)
    for (int k = 64; k > 0; k--)
      a[i - low - 1][k - 1] += k + (high - i);
}

static int sums[N], a[N][64];

static void run(int high, int low) {
#pragma hmpp corner callsite
  corner(high, low, a);
#pragma hmpp rows callsite
  rows(high, low, sums, a);
  long digest = 0;
  for (int i = 0; i < N; i++)
    digest += (i + 1L) * sums[i];
  printf("%ld\n", digest);
}

int main(void) {
  run(N, 0);
  run(INT_MAX, INT_MAX - N);
  run(5, INT_MAX);
}
