/* Checks and times the steps of examples/stencil. Arguments: side, planes. */
#include "../examples/stencil/stencil.h"
#include "measure.h"

#include <math.h>
#include <stdlib.h>

struct problem {
  int planes;
  int n;
  float *in;
  float *out;
};

static const float untouched = 1000;

/* A label cannot be a variable, so each step has its own pair of functions. The first moves the
   arrays both ways; the second uses what the first left on the device. */

static void plain_with_transfers(const struct problem *p) {
#pragma hmpp plain callsite
  stencil_plain(p->planes, p->n, (void *)p->in, (void *)p->out);
}

static void plain_resident(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp plain callsite, args[in; out].transfer = manual
  stencil_plain(p->planes, p->n, (void *)p->in, (void *)p->out);
#pragma hmpp plain synchronize
}

static void permuted_with_transfers(const struct problem *p) {
#pragma hmpp permuted callsite
  stencil_permuted(p->planes, p->n, (void *)p->in, (void *)p->out);
}

static void permuted_resident(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp permuted callsite, args[in; out].transfer = manual
  stencil_permuted(p->planes, p->n, (void *)p->in, (void *)p->out);
#pragma hmpp permuted synchronize
}

static void cached_with_transfers(const struct problem *p) {
#pragma hmpp cached callsite
  stencil_cached(p->planes, p->n, (void *)p->in, (void *)p->out);
}

static void cached_resident(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp cached callsite, args[in; out].transfer = manual
  stencil_cached(p->planes, p->n, (void *)p->in, (void *)p->out);
#pragma hmpp cached synchronize
}

static void jammed_with_transfers(const struct problem *p) {
#pragma hmpp jammed callsite
  stencil_jammed(p->planes, p->n, (void *)p->in, (void *)p->out);
}

static void jammed_resident(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp jammed callsite, args[in; out].transfer = manual
  stencil_jammed(p->planes, p->n, (void *)p->in, (void *)p->out);
#pragma hmpp jammed synchronize
}

static double expected_at(const struct problem *p, long at) {
  long row = at / p->n % p->n;
  long column = at % p->n;
  if (row < 2 || row >= p->n - 2 || column < 2 || column >= p->n - 2)
    return untouched;
  double sum = 0;
  int weight = 1;
  for (long y = -2; y <= 2; y++)
    for (long x = -2; x <= 2; x++)
      sum += weight++ * (double)p->in[at + y * p->n + x];
  return sum / 256;
}

static void measure(const char *name, const struct problem *p,
                    void (*with_transfers)(const struct problem *),
                    void (*resident)(const void *)) {
  long count = (long)p->planes * p->n * p->n;
  for (long at = 0; at < count; at++)
    p->out[at] = untouched;
  with_transfers(p);
  long wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
  for (long at = 0; at < count; at++)
    wrong += !(fabs(p->out[at] - expected_at(p, at)) <= 4e-6);
  if (wrong != 0)
    fail("stencil, %s: %ld results are wrong", name, wrong);
  print_median(name, resident, p);
}

int main(int argc, char **argv) {
  struct problem p = {.n = (int)positive_argument(argc, argv, 1),
                      .planes = (int)positive_argument(argc, argv, 2)};
  p.in = random_floats((long)p.planes * p.n * p.n, 1);
  p.out = random_floats((long)p.planes * p.n * p.n, 2);

  measure("plain", &p, plain_with_transfers, plain_resident);
#pragma hmpp plain release

  measure("permuted", &p, permuted_with_transfers, permuted_resident);
#pragma hmpp permuted release

  measure("cached", &p, cached_with_transfers, cached_resident);
#pragma hmpp cached release

  measure("jammed", &p, jammed_with_transfers, jammed_resident);
#pragma hmpp jammed release

  free(p.in);
  free(p.out);
  return 0;
}
