#include "models.h"
#include "../measure.h"

#include <math.h>
#include <stdlib.h>

static int has(const struct problem *p, int flags) {
  return (p->kernel->variant & flags) != 0;
}

static double initial_at(const struct problem *p, enum array array, struct shape shape,
                         struct place at) {
  return initial(p, array, (at.plane * shape.rows + at.row) * shape.columns + at.column);
}

static struct shape matrices(const struct problem *p, long rows, long columns, int transposed) {
  if (transposed)
    return (struct shape){p->batch, columns, rows + p->pad};
  return (struct shape){p->batch, rows, columns + p->pad};
}

static struct layout product_layout(const struct problem *p) {
  if (has(p, RANK_K))
    return (struct layout){{[A] = matrices(p, p->n, p->k, 0), [C] = matrices(p, p->n, p->n, 0)},
                           p->k};
  return (struct layout){{matrices(p, p->m, p->k, has(p, TRANSPOSED_A)),
                          matrices(p, p->k + has(p, RECTIFIED), p->n, has(p, TRANSPOSED_B)),
                          matrices(p, p->m, p->n, 0)},
                         p->k};
}

static struct expectation contraction(const struct problem *p, struct place at) {
  struct layout layout = product_layout(p);
  enum array right = has(p, RANK_K) ? A : B;
  double least = INFINITY;
  double sum = 0;
  double magnitude = 0;
  for (long k = 0; k < p->k; k++) {
    struct place in_a = {at.plane, at.row, k};
    struct place in_b = {at.plane, k, at.column};
    if (has(p, TRANSPOSED_A))
      in_a = (struct place){at.plane, k, at.row};
    if (has(p, TRANSPOSED_B | RANK_K))
      in_b = (struct place){at.plane, at.column, k};
    double x = initial_at(p, A, layout.of[A], in_a);
    double y = initial_at(p, right, layout.of[right], in_b);
    double term = has(p, DISTANCE) ? (x - y) * (x - y) : x * y;
    least = x + y < least ? x + y : least;
    sum += term;
    magnitude += fabs(term);
  }
  if (has(p, MIN_PLUS))
    return (struct expectation){least, 1};
  /* Any order of summing passes; a missing term does not, nor do operands rounded to TF32. */
  double tolerance = 16 * magnitude + 2 * sqrt(p->k) * fabs(sum);
  if (has(p, DISTANCE))
    return (struct expectation){sqrt(sum), tolerance / sqrt(sum)};
  return (struct expectation){sum, tolerance};
}

static struct expectation product_expected(const struct problem *p, struct place at) {
  struct layout layout = product_layout(p);
  double before = initial_at(p, C, layout.of[C], at);
  if (at.column >= p->n || (has(p, RANK_K) && at.column > at.row))
    return (struct expectation){before, 0};
  struct expectation result = contraction(p, at);
  if (has(p, ACCUMULATED))
    result.value += before;
  if (has(p, SCALED))
    result.value = ALPHA * result.value + BETA * before;
  if (has(p, RECTIFIED)) {
    double bias = initial_at(p, B, layout.of[B], (struct place){0, p->k, at.column});
    result.value = fmax(result.value + bias, 0);
  }
  if (has(p, ACCUMULATED | SCALED | RECTIFIED))
    result.tolerance = ALPHA * result.tolerance + 2;
  return result;
}

const struct model product = {.layout = product_layout, .expected = product_expected};

static struct layout triad_layout(const struct problem *p) {
  struct shape shape = {1, p->m, p->n};
  return (struct layout){{shape, shape, shape}, 2};
}

static struct expectation triad_expected(const struct problem *p, struct place at) {
  long index = at.row * p->n + at.column;
  return (struct expectation){initial(p, A, index) + ALPHA * initial(p, B, index), 4};
}

const struct model triad = {.layout = triad_layout, .expected = triad_expected};

static struct layout transposition_layout(const struct problem *p) {
  return (struct layout){{[A] = matrices(p, p->m, p->n, 0), [C] = matrices(p, p->m, p->n, 1)}, 1};
}

static struct expectation transposition_expected(const struct problem *p, struct place at) {
  struct layout layout = transposition_layout(p);
  if (at.column >= p->m)
    return (struct expectation){initial_at(p, C, layout.of[C], at), 0};
  struct place source = {at.plane, at.column, at.row};
  return (struct expectation){initial_at(p, A, layout.of[A], source), 0};
}

const struct model transposition = {.layout = transposition_layout,
                                    .expected = transposition_expected};

static int is_border(long coordinate, long extent, long width) {
  return coordinate < width || coordinate >= extent - width;
}

static struct shape volume(const struct problem *p) {
  return (struct shape){p->k, p->m, p->n + p->pad};
}

static double neighbour(const struct problem *p, struct place at, long z, long y, long x) {
  return initial_at(p, A, volume(p), (struct place){at.plane + z, at.row + y, at.column + x});
}

static struct layout box_layout(const struct problem *p) {
  struct shape weights = {p->kernel->variant == WEIGHTS_IN_B, 5, 5};
  return (struct layout){{volume(p), weights, volume(p)}, 25};
}

static struct expectation box_expected(const struct problem *p, struct place at) {
  if (is_border(at.row, p->m, 2) || is_border(at.column, p->n, 2))
    return (struct expectation){initial_at(p, C, volume(p), at), 0};
  struct expectation result = {0, 0};
  for (int y = -2; y <= 2; y++)
    for (int x = -2; x <= 2; x++) {
      double weight =
          p->kernel->variant == WEIGHTS_IN_B ? initial(p, B, 5 * y + x + 12) : BOX_WEIGHT(y, x);
      result.value += weight * neighbour(p, at, 0, y, x);
      result.tolerance += 16 * fabs(weight);
    }
  return result;
}

const struct model box = {.layout = box_layout, .expected = box_expected};

static struct layout star_layout(const struct problem *p) {
  return (struct layout){{[A] = volume(p), [C] = volume(p)}, 6L * p->kernel->variant + 1};
}

static struct expectation star_expected(const struct problem *p, struct place at) {
  int radius = p->kernel->variant;
  if (is_border(at.plane, p->k, radius) || is_border(at.row, p->m, radius) ||
      is_border(at.column, p->n, radius))
    return (struct expectation){initial_at(p, C, volume(p), at), 0};
  double sum = STAR_WEIGHT(0) * neighbour(p, at, 0, 0, 0);
  for (int d = -radius; d <= radius; d++)
    if (d != 0)
      sum += STAR_WEIGHT(abs(d)) *
             (neighbour(p, at, d, 0, 0) + neighbour(p, at, 0, d, 0) + neighbour(p, at, 0, 0, d));
  return (struct expectation){sum, 32};
}

const struct model star = {.layout = star_layout, .expected = star_expected};

/* The latest problem's two grids, the result first. */
static double *jacobi_grids;

static struct layout jacobi_layout(const struct problem *p) {
  struct shape grid = {1, p->m, p->n};
  return (struct layout){{[B] = grid, [C] = grid}, 1};
}

static void sweep(long m, long n, const double *restrict from, double *restrict to) {
  for (long row = 1; row < m - 1; row++)
    for (long at = row * n + 1; at < (row + 1) * n - 1; at++)
      to[at] = 0.25 * (from[at - n] + from[at + n] + from[at - 1] + from[at + 1]);
}

static void jacobi_prepare(const struct problem *p) {
  long count = (long)p->m * p->n;
  free(jacobi_grids);
  jacobi_grids = calloc(2 * count, sizeof(double));
  if (!jacobi_grids)
    fail("no memory for %ld doubles", 2 * count);
  double *c = jacobi_grids;
  double *b = jacobi_grids + count;
  for (long at = 0; at < count; at++) {
    b[at] = initial(p, B, at);
    c[at] = initial(p, C, at);
  }
  for (int step = 0; step < p->k; step++) {
    sweep(p->m, p->n, c, b);
    if (p->kernel->variant == SWEEP_BACK)
      sweep(p->m, p->n, b, c);
    else
      for (long row = 1; row < p->m - 1; row++)
        for (long at = row * p->n + 1; at < (row + 1) * p->n - 1; at++)
          c[at] = b[at];
  }
}

static struct expectation jacobi_expected(const struct problem *p, struct place at) {
  return (struct expectation){jacobi_grids[at.row * p->n + at.column], 16};
}

const struct model jacobi = {
    .layout = jacobi_layout, .expected = jacobi_expected, .prepare = jacobi_prepare};
