/* Loops that look serial: reductions, scans, compaction, histograms and sparse rows. */
#include "../pattern_models.h"

#define TOTALS ((struct totals *)p->c)
#define SYSTEM ((struct system *)p->a)
#define MATRIX SYSTEM->m.rows, SYSTEM->m.nonzeros, SYSTEM->m.start, SYSTEM->column, SYSTEM->value

#pragma hmpp sum codelet, target = CUDA
static void sum(int n, const float a[n], float result[1]) {
  float total = 0;
  for (int i = 0; i < n; i++)
    total += a[i];
  result[0] = total;
}
KERNEL(sum, float, sequence, SUM, elements_of(p), p->a, &TOTALS->sum)

#pragma hmpp dot codelet, target = CUDA
static void dot(int n, const float a[n], const float b[n], float result[1]) {
  float total = 0;
  for (int i = 0; i < n; i++)
    total += a[i] * b[i];
  result[0] = total;
}
KERNEL(dot, float, sequence, DOT, elements_of(p), p->a, p->b, &TOTALS->sum)

#pragma hmpp index_of_maximum codelet, target = CUDA
static void index_of_maximum(int n, const float a[n], int result[1]) {
  float best = a[0];
  int where = 0;
  for (int i = 1; i < n; i++)
    if (a[i] > best) {
      best = a[i];
      where = i;
    }
  result[0] = where;
}
KERNEL(index_of_maximum, float, sequence, INDEX_OF_MAXIMUM, elements_of(p), p->a, &TOTALS->index)

#pragma hmpp prefix_sum codelet, target = CUDA
static void prefix_sum(int n, const float a[n], float b[n]) {
  float total = 0;
  for (int i = 0; i < n; i++) {
    total += a[i];
    b[i] = total;
  }
}
KERNEL(prefix_sum, float, sequence, PREFIX_SUM, elements_of(p), p->a, p->b)

#pragma hmpp compaction codelet, target = CUDA
static void compaction(int n, const float a[n], float b[n], int count[1]) {
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > 0)
      b[kept++] = a[i];
  count[0] = kept;
}
KERNEL(compaction, float, sequence, COMPACTION, elements_of(p), p->a, p->b, &TOTALS->index)

#pragma hmpp histogram codelet, target = CUDA
static void histogram(int n, const unsigned char a[n], int bins[BINS]) {
  for (int bin = 0; bin < BINS; bin++)
    bins[bin] = 0;
  for (int i = 0; i < n; i++)
    bins[a[i]]++;
}
KERNEL(histogram, unsigned char, sequence, HISTOGRAM, elements_of(p), p->a, TOTALS->bins)

#define CSR_PRODUCT(name, real, kind)                                                              \
  DIRECTIVE(hmpp name codelet, target = CUDA)                                                      \
  static void name(int n, int nonzeros, const int start[n + 1], const int column[nonzeros],        \
                   const real value[nonzeros], const real x[n], real y[n]) {                       \
    for (int row = 0; row < n; row++) {                                                            \
      real total = 0;                                                                              \
      for (int k = start[row]; k < start[row + 1]; k++)                                            \
        total += value[k] * x[column[k]];                                                          \
      y[row] = total;                                                                              \
    }                                                                                              \
  }                                                                                                \
  KERNEL(name, real, sparse, kind, MATRIX, SYSTEM->x, SYSTEM->y)

CSR_PRODUCT(dcsr_even, double, EVEN)
CSR_PRODUCT(dcsr_power_law, double, POWER_LAW)
CSR_PRODUCT(dcsr_scattered, double, SCATTERED)
CSR_PRODUCT(scsr_even, float, EVEN)
CSR_PRODUCT(scsr_power_law, float, POWER_LAW)

#pragma hmpp gradient_step codelet, target = CUDA
static void gradient_step(int n, int nonzeros, const int start[n + 1], const int column[nonzeros],
                          const double value[nonzeros], double d[n], double q[n], double x[n],
                          double r[n], double norm[1]) {
  for (int row = 0; row < n; row++) {
    double total = 0;
    for (int k = start[row]; k < start[row + 1]; k++)
      total += value[k] * d[column[k]];
    q[row] = total;
  }
  double curvature = 0;
  for (int i = 0; i < n; i++)
    curvature += d[i] * q[i];
  double alpha = norm[0] / curvature;
  double next = 0;
  for (int i = 0; i < n; i++) {
    x[i] += alpha * d[i];
    r[i] -= alpha * q[i];
    next += r[i] * r[i];
  }
  double beta = next / norm[0];
  for (int i = 0; i < n; i++)
    d[i] = r[i] + beta * d[i];
  norm[0] = next;
}
KERNEL(gradient_step, double, sparse, LAPLACIAN, MATRIX, SYSTEM->x, SYSTEM->y, SYSTEM->solution,
       SYSTEM->residual, &SYSTEM->norm)
