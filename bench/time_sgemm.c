/* Checks and times examples/sgemm. Argument: side. */
#include "../examples/sgemm/sgemm.h"
#include "measure.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct problem {
  int n;
  float *a;
  float *b;
  float *c;
};

static void resident(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp product callsite, args[a; b; c].transfer = manual
  sgemm(p->n, p->n, p->n, (void *)p->a, (void *)p->b, (void *)p->c);
#pragma hmpp product synchronize
}

/* Compares with sums in double precision. A term is about 0.25, far above the tolerance. */
static long wrong_in_row(const struct problem *p, long row) {
  long n = p->n;
  double sums[n];
  for (long column = 0; column < n; column++)
    sums[column] = 0;
  for (long k = 0; k < n; k++)
    for (long column = 0; column < n; column++)
      sums[column] += (double)p->a[row * n + k] * p->b[k * n + column];
  long wrong = 0;
  for (long column = 0; column < n; column++)
    wrong += !(fabs(p->c[row * n + column] - sums[column]) <= 4.0 * (double)n * FLT_EPSILON);
  return wrong;
}

int main(int argc, char **argv) {
  long n = positive_argument(argc, argv, 1);
  struct problem p = {(int)n, random_floats(n * n, 1), random_floats(n * n, 2),
                      random_floats(n * n, 3)};
#pragma hmpp product callsite
  sgemm(p.n, p.n, p.n, (void *)p.a, (void *)p.b, (void *)p.c);

  long wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
  for (long row = 0; row < n; row++)
    wrong += wrong_in_row(&p, row);
  if (wrong != 0)
    fail("sgemm: %ld results are wrong", wrong);

  print_median("sgemm", resident, &p);
  free(p.a);
  free(p.b);
  free(p.c);
  return 0;
}
