/* Runs the four steps, which must print the same sum.
     hmppc --no-auto gcc -O2 main.c stencil.c -o stencil
     ./stencil [SIDE [PLANES]] */
#include "stencil.h"

#include <stdio.h>
#include <stdlib.h>

/* Prints a sum that depends on where each value is, and clears the values for the next step. */
static void report(const char *step, long count, float *values) {
  double sum = 0;
  for (long at = 0; at < count; at++) {
    sum += (double)values[at] * (double)(at % 101 + 1);
    values[at] = 0;
  }
  printf("%-9s %.8f\n", step, sum);
}

int main(int argc, char **argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 150;
  int planes = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 3;
  if (n < 1 || planes < 1) {
    fprintf(stderr, "usage: %s [SIDE [PLANES]]\n", argv[0]);
    return 2;
  }
  long count = (long)planes * n * n;
  float *in = calloc(2 * count, sizeof(float));
  if (!in) {
    perror("stencil");
    return 1;
  }
  float *out = in + count;
  for (long at = 0; at < count; at++)
    in[at] = (float)(at * 7 % 251);

#pragma hmpp plain callsite
  stencil_plain(planes, n, (void *)in, (void *)out);
  report("plain", count, out);

#pragma hmpp permuted callsite
  stencil_permuted(planes, n, (void *)in, (void *)out);
  report("permuted", count, out);

#pragma hmpp cached callsite
  stencil_cached(planes, n, (void *)in, (void *)out);
  report("cached", count, out);

#pragma hmpp jammed callsite
  stencil_jammed(planes, n, (void *)in, (void *)out);
  report("jammed", count, out);

  free(in);
  return 0;
}
