/* Threads past the end of a loop must not overflow a 64-bit counter that ends near its limit. */
/* expect: parallel */
// RUN: %check-program %s
#include <limits.h>
#include <stdio.h>
#define N 300

#pragma hmpp limits codelet, target=CUDA
static void limits(long low, long high, unsigned a[N], unsigned b[N][N]) {
  for (long i = low; i < high; i++)
    a[i - low] += 1 + (i & 7);
  for (long i = high; i > low; i--)
    a[high - i] *= 3;
  for (long i = low; i < high; i++)
    for (long j = i; j < high; j++)
      b[i - low][j - low] += j & 15;
  unsigned sum = 0;
  for (long i = low; i < high; i += 3)
    sum += i & 255;
  a[0] += sum;
  for (unsigned long i = LONG_MAX - 100; i < LONG_MAX + 100UL; i++)
    a[i - (LONG_MAX - 100)] += 5;
}

static unsigned a[N], b[N][N];

static void run(long low, long high) {
#pragma hmpp limits callsite
  limits(low, high, a, b);
  unsigned long digest = 0;
  for (int i = 0; i < N; i++)
    digest = digest * 31 + a[i] + b[i][N - 1] + b[0][i];
  printf("%lu\n", digest);
}

int main(void) {
  run(0, N);
  run(LONG_MAX - N, LONG_MAX);
  run(LONG_MIN, LONG_MIN + N);
  run(LONG_MAX, LONG_MIN);
}
