/* Every element of a result is checked, against sums in double precision. */
#include "pattern_models.h"
#include "../measure.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PIECES = 256 };

/* A rounding error of this many epsilons, times the root of the sum of squares of the terms, allows
   for adding a thousand or more in a row. It is far below what one lost term in a million makes. */
static const double tolerance = 256;

static int holds(const struct problem *p, int condition, const char *what) {
  if (!condition)
    fprintf(stderr, "%s: %s\n", p->kernel->name, what);
  return condition;
}

static int is_near(const struct problem *p, double found, double expected, double squares) {
  double epsilon = p->kernel->element_size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
  return fabs(found - expected) <= tolerance * epsilon * sqrt(squares);
}

/* Makes the rest of the problem's runs, each over a spoilt result. */
static int repeats(const struct problem *p, void *result, size_t bytes) {
  if (p->batch == 1)
    return 1;
  void *first = memcpy(room_in(SLOT_COUNT - 1, bytes), result, bytes);
  int is_same = 1;
  for (int run = 1; run < p->batch; run++) {
    memset(result, -1, bytes);
    p->kernel->run(p, CALL_WITH_TRANSFERS);
    is_same &= memcmp(first, result, bytes) == 0;
  }
  return holds(p, is_same, "the runs differ");
}

static long set_up_sequence(struct problem *p) {
  static struct totals totals;
  totals = (struct totals){0};
  int variant = p->kernel->variant;
  long n = elements_of(p);
  float *a = p->a = room_in(A, n * sizeof(float));
  float *b = p->b = room_in(B, n * sizeof(float));
  p->c = &totals;
  long kept = 0;
#pragma omp parallel for reduction(+ : kept)
  for (long at = 0; at < n; at++) {
    if (variant == HISTOGRAM)
      ((unsigned char *)a)[at] = byte_element(at);
    else
      a[at] = (float)element(at);
    b[at] = variant == DOT ? (float)element(n + at) : NAN;
    kept += element(at) > 0;
  }
  long others = variant == DOT || variant == PREFIX_SUM ? n : variant == COMPACTION ? kept : 0;
  return variant == HISTOGRAM ? n : (n + others) * (long)sizeof(float);
}

/* What the elements of one piece of the input come to, or those of all pieces before it. */
struct tally {
  double sum;
  double squares;
  long kept;
  long greatest;
};

static long piece_start(const struct problem *p, int piece) {
  return (long)elements_of(p) * piece / PIECES;
}

/* With `wrong`, also counts the wrong elements of the output. */
static struct tally over_piece(const struct problem *p, int piece, struct tally t, long *wrong) {
  const float *a = p->a;
  const float *b = p->b;
  int variant = p->kernel->variant;
  for (long at = piece_start(p, piece), end = piece_start(p, piece + 1); at < end; at++) {
    double term = variant == DOT ? (double)a[at] * b[at] : a[at];
    t.sum += term;
    t.squares += term * term;
    if (a[at] > a[t.greatest])
      t.greatest = at;
    if (wrong && variant == PREFIX_SUM)
      *wrong += !is_near(p, b[at], t.sum, t.squares);
    if (wrong && variant == COMPACTION)
      *wrong += a[at] > 0 && b[t.kept] != a[at];
    t.kept += a[at] > 0;
  }
  return t;
}

static int histogram_is_right(const struct problem *p) {
  int bins[BINS] = {0};
#pragma omp parallel for reduction(+ : bins)
  for (long at = 0; at < elements_of(p); at++)
    bins[byte_element(at)]++;
  return holds(p, memcmp(bins, ((struct totals *)p->c)->bins, sizeof bins) == 0, "wrong counts");
}

static int sequence_is_right(const struct problem *p) {
  int variant = p->kernel->variant;
  if (variant == HISTOGRAM)
    return histogram_is_right(p);
  const float *a = p->a;
  struct totals *found = p->c;
  struct tally before[PIECES + 1] = {0};
#pragma omp parallel for
  for (int piece = 0; piece < PIECES; piece++)
    before[piece + 1] = over_piece(p, piece, (struct tally){0}, NULL);
  for (struct tally *t = before + 1; t <= before + PIECES; t++) {
    t->sum += t[-1].sum;
    t->squares += t[-1].squares;
    t->kept += t[-1].kept;
    if (a[t->greatest] <= a[t[-1].greatest])
      t->greatest = t[-1].greatest;
  }
  struct tally all = before[PIECES];
  if (variant == INDEX_OF_MAXIMUM)
    return holds(p, found->index == all.greatest, "wrong index");
  if (variant == SUM || variant == DOT)
    return holds(p, is_near(p, found->sum, all.sum, all.squares), "wrong sum") &&
           repeats(p, &found->sum, sizeof found->sum);

  long wrong = variant == COMPACTION && found->index != all.kept;
#pragma omp parallel for reduction(+ : wrong)
  for (int piece = 0; piece < PIECES; piece++)
    over_piece(p, piece, before[piece], &wrong);
  long written = variant == COMPACTION ? all.kept : elements_of(p);
  return holds(p, wrong == 0, "wrong elements") && repeats(p, p->b, written * sizeof(float));
}

const struct model sequence = {.set_up = set_up_sequence, .is_right = sequence_is_right};

static void put(const struct problem *p, void *array, long at, double value) {
  if (p->kernel->element_size == sizeof(float))
    ((float *)array)[at] = (float)value;
  else
    ((double *)array)[at] = value;
}

static double get(const struct problem *p, const void *array, long at) {
  return p->kernel->element_size == sizeof(float) ? ((const float *)array)[at]
                                                  : ((const double *)array)[at];
}

static long set_up_system(struct problem *p) {
  static struct system s;
  free(s.m.start);
  s = (struct system){matrix_rows(p->kernel->variant, elements_of(p), p->k)};
  if (!s.m.start)
    fail("no memory for a matrix");
  long size = (long)p->kernel->element_size;
  long rows = s.m.rows;
  int slot = 0;
  s.column = room_in(slot++, s.m.nonzeros * sizeof(int));
  s.value = room_in(slot++, s.m.nonzeros * size);
  s.x = room_in(slot++, rows * size);
  s.y = room_in(slot++, rows * size);
  s.solution = room_in(slot++, rows * sizeof(double));
  s.residual = room_in(slot, rows * sizeof(double));
  double norm = 0;
#pragma omp parallel for schedule(dynamic, 4096) reduction(+ : norm)
  for (long row = 0; row < rows; row++) {
    for (long at = s.m.start[row]; at < s.m.start[row + 1]; at++) {
      s.column[at] = column_of(&s.m, row, at);
      put(p, s.value, at, entry_of(&s.m, at));
    }
    put(p, s.x, row, element(row));
    put(p, s.y, row, NAN);
    if (s.m.kind == LAPLACIAN) {
      s.solution[row] = 0;
      s.residual[row] = element(row);
      norm += element(row) * element(row);
    }
  }
  s.norm = norm;
  p->a = &s;
  long vectors = s.m.kind == LAPLACIAN ? 11 : 2;
  return s.m.nonzeros * (size + (long)sizeof(int)) + rows * (vectors * size + (long)sizeof(int));
}

static int product_is_right(const struct problem *p, const struct system *s) {
  long wrong = 0;
#pragma omp parallel for schedule(dynamic, 4096) reduction(+ : wrong)
  for (long row = 0; row < s->m.rows; row++) {
    long double sum = 0;
    double squares = 0;
    for (long at = s->m.start[row]; at < s->m.start[row + 1]; at++) {
      double term = get(p, s->value, at) * element(s->column[at]);
      sum += term;
      squares += term * term;
    }
    /* A row of millions may be added in order, which loses more. */
    double growth = 1 + (s->m.start[row + 1] - s->m.start[row]) / 16384.0;
    wrong += !is_near(p, get(p, s->y, row), (double)sum, squares * growth);
  }
  return holds(p, wrong == 0, "wrong product");
}

/* The first direction and the first residual are both the right-hand side. */
static int step_is_right(const struct problem *p, const struct system *s) {
  const double *direction = s->x;
  const double *product = s->y;
  long double before = 0;
  long double curvature = 0;
  long double after = 0;
#pragma omp parallel for reduction(+ : before, curvature, after)
  for (long row = 0; row < s->m.rows; row++) {
    before += element(row) * element(row);
    curvature += element(row) * product[row];
    after += s->residual[row] * s->residual[row];
  }
  double alpha = (double)(before / curvature);
  double beta = (double)(after / before);
  const double error = 1e-10;
  long wrong = !(fabsl(s->norm / after - 1) < error);
#pragma omp parallel for reduction(+ : wrong)
  for (long row = 0; row < s->m.rows; row++) {
    double residual = element(row) - alpha * product[row];
    wrong += !(fabs(s->solution[row] - alpha * element(row)) + fabs(s->residual[row] - residual) +
                   fabs(direction[row] - residual - beta * element(row)) <
               error);
  }
  return holds(p, wrong == 0, "wrong step");
}

static int system_is_right(const struct problem *p) {
  const struct system *s = p->a;
  return product_is_right(p, s) &&
         (s->m.kind == LAPLACIAN ? step_is_right(p, s)
                                 : repeats(p, s->y, s->m.rows * p->kernel->element_size));
}

const struct model sparse = {.set_up = set_up_system, .is_right = system_is_right};
