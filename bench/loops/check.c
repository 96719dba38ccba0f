/* Compares a result with its model: all of a small one, and a sample of a large one that holds
   every corner and favours the edges. */
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum {
  CORNERS = 8,
  EDGE_WIDTH = 8,
  FEWEST_SAMPLES = 1 << 10,
  MOST_SAMPLES = 1 << 19,
  TERMS_IN_ALL = 1 << 25
};

static long coordinate(long sample, int axis, long extent) {
  if (sample < CORNERS)
    return (sample >> axis & 1) * (extent - 1);
  uint64_t bits = scrambled(~(uint64_t)(3 * sample + axis));
  long anywhere = (long)(bits >> 3) % extent;
  switch (bits & 7) {
  case 0:
    return anywhere % EDGE_WIDTH;
  case 1:
    return extent - 1 - anywhere % EDGE_WIDTH;
  default:
    return anywhere;
  }
}

static long sampled_index(long sample, struct shape shape) {
  long plane = coordinate(sample, 0, shape.planes);
  long row = plane * shape.rows + coordinate(sample, 1, shape.rows);
  return row * shape.columns + coordinate(sample, 2, shape.columns);
}

int result_is_right(const struct problem *p) {
  const struct model *model = p->kernel->model;
  if (model->prepare)
    model->prepare(p);
  struct layout layout = model->layout(p);
  struct shape shape = layout.of[C];
  long samples = TERMS_IN_ALL / layout.terms;
  samples = samples < FEWEST_SAMPLES ? FEWEST_SAMPLES : samples;
  samples = samples > MOST_SAMPLES ? MOST_SAMPLES : samples;
  int checks_all = count_of(shape) <= samples;
  if (checks_all)
    samples = count_of(shape);

  int is_float = p->kernel->element_size == sizeof(float);
  double epsilon = is_float ? FLT_EPSILON : DBL_EPSILON;
  long wrong = 0;
#pragma omp parallel for if (samples * layout.terms > 1 << 20)
  for (long sample = 0; sample < samples; sample++) {
    long at = checks_all ? sample : sampled_index(sample, shape);
    long row = at / shape.columns;
    struct place place = {row / shape.rows, row % shape.rows, at % shape.columns};
    struct expectation expected = model->expected(p, place);
    double found = is_float ? ((const float *)p->c)[at] : ((const double *)p->c)[at];
    if (fabs(found - expected.value) <= expected.tolerance * epsilon)
      continue;
#pragma omp critical
    if (wrong++ == 0)
      fprintf(stderr, "%s: [%ld][%ld][%ld] is %.17g, not %.17g\n", p->kernel->name, place.plane,
              place.row, place.column, found, expected.value);
  }
  if (wrong != 0)
    fprintf(stderr, "%s: %ld of %ld samples are wrong\n", p->kernel->name, wrong, samples);
  return wrong == 0;
}
