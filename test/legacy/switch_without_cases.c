/* A 'switch' whose cases have all been configured away runs nothing. */
/* expect: parallel */
// RUN: %check-program %s -w
#include <stdio.h>
#define N 300

#pragma hmpp fill codelet, target=CUDA
static void fill(int mode, int a[N], int b[N]) {
  int *chosen = a;
  switch (mode) {
    chosen = b;
  }
#pragma hmppcg parallel
  for (int i = 0; i < N; i++)
    a[i] = i;
  chosen[N - 1] = -1;
}

int main(void) {
  static int a[N], b[N];
#pragma hmpp fill callsite
  fill(1, a, b);
  printf("%d %d\n", a[N - 1], b[N - 1]);
}
