/* Arrays and tables on the heap, with values that sums and small products keep exact. */
#include <stdio.h>
#include <stdlib.h>

static inline double *vector(int n, int seed) {
  double *v = malloc(n * sizeof *v);
  for (int i = 0; i < n; i++)
    v[i] = (i * seed + i * i) % 23;
  return v;
}

/* The rows lie in falling order, at uneven distances. */
static inline double **table(int n, int m, int seed) {
  double **rows = malloc(n * sizeof *rows);
  for (int i = n - 1; i >= 0; i--)
    rows[i] = vector(m + i % 3 * 2, seed + i);
  return rows;
}

static inline unsigned long digest(const double *v, int n) {
  unsigned long h = 7;
  for (int i = 0; i < n; i++)
    h = h * 1048583 + (unsigned long)(long)(v[i] * 64);
  return h;
}

static inline void show(const char *name, const double *v, int n) {
  printf("%s %lu\n", name, digest(v, n));
}

static inline void show_table(const char *name, double *const *rows, int n, int m) {
  unsigned long h = 0;
  for (int i = 0; i < n; i++)
    h = h * 31 + digest(rows[i], m);
  printf("%s %lu\n", name, h);
}
