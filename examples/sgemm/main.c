/* Multiplies two matrices on the device, and compares with the same function called as plain C.
     hmppc gcc -O2 main.c sgemm.c -o sgemm
     ./sgemm [SIDE] */
#include "sgemm.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 200;
  if (n < 1) {
    fprintf(stderr, "usage: %s [SIDE]\n", argv[0]);
    return 2;
  }
  float (*matrices)[n][n] = calloc(4, sizeof *matrices);
  if (!matrices) {
    perror("sgemm");
    return 1;
  }
  float (*a)[n] = matrices[0];
  float (*b)[n] = matrices[1];
  float (*c)[n] = matrices[2];
  float (*expected)[n] = matrices[3];
  /* Small whole numbers, so that no sum is rounded. */
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[j][i] = (float)((5 * j + 3 * i) % 13 - 5);
      b[j][i] = (float)((7 * j + 2 * i) % 11 - 4);
    }

#pragma hmpp product callsite
  sgemm(n, n, n, a, b, c);

  sgemm(n, n, n, a, b, expected);
  long wrong = 0;
  double sum = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      wrong += c[j][i] != expected[j][i];
      sum += c[j][i];
    }
  printf("%d x %d product: sum %.0f, %ld elements differ from plain C\n", n, n, sum, wrong);
  free(matrices);
  return wrong != 0;
}
