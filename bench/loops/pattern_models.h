/* The arrays of the patterns, and the checks of their results. */
#ifndef PATTERN_MODELS_H
#define PATTERN_MODELS_H

#include "harness.h"
#include "pattern_inputs.h"

static inline int elements_of(const struct problem *p) {
  return p->m * p->n * p->k;
}

/* What a pattern leaves besides an array. */
struct totals {
  float sum;
  int index;
  int bins[BINS];
};

/* `a` is the input, and `b` the second one or the output; `c` is a `struct totals`. */
extern const struct model sequence;
enum { SUM, DOT, INDEX_OF_MAXIMUM, PREFIX_SUM, COMPACTION, HISTOGRAM };

struct system {
  struct matrix m;
  int *column;
  void *value;
  void *x; /* In conjugate gradients, the direction, */
  void *y; /* and its product. */
  double *solution;
  double *residual;
  double norm; /* Of the residual, squared. */
};

/* `a` is a `struct system`, and the variant its kind of matrix. The Laplacian gets one iteration
   of conjugate gradients, and the others a product. */
extern const struct model sparse;

#endif
