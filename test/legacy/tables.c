/* Probes: tables of rows in their many forms, with no size but what the loops touch. */
/* expect: parallel ran:product ran:relax ran:triangle ran:ghosts ran:volume ran:records */
// RUN: %check-program %s
#include "Inputs/heap.h"
#define N 37
#define M 45

#pragma hmpp product codelet
static void product(int n, int m, int k, const double *const *a, double *b[], double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i][j] = 0;
      for (int l = 0; l < k; l++)
        c[i][j] += a[i][l] * b[l][j];
    }
}

static void relax_once(int n, int m, const double **from, double **to) {
  for (int i = 1; i < n - 1; i++) {
    const double *above = from[i - 1], *below = *(from + i + 1);
    double *row = to[i];
    for (int j = 1; j < m - 1; j++)
      row[j] = (above[j] + below[j] + *(from[i] + j - 1) + from[i][j + 1]) / 4;
  }
}

#pragma hmpp relax codelet
static void relax(int n, int m, double **a, double **b) {
  for (int t = 0; t < 2; t++) {
    relax_once(n, m, (const double **)a, b);
    relax_once(n, m, (const double **)b, a);
  }
}

#pragma hmpp corners codelet
static void corners(int n, long far, double **a) {
  for (int j = 0; j < n; j++)
    a[1][j] += a[0][far + j];
}

#pragma hmpp turns codelet
static void turns(int n, int m, double **a, double **b) {
  double **old;
  for (int t = 0; t < 3; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 1; j < m; j++)
        b[i][j] = a[i][j - 1] + t;
    old = a, a = b, b = old;
  }
}

#pragma hmpp triangle codelet
static void triangle(int n, double **packed, double **ragged) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      packed[i][j] += ragged[i][j]++;
}

#pragma hmpp ghosts codelet
static void ghosts(int n, int m, double **from, double **to) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      to[i][j] = from[i - 2][j - 2] + from[i][j];
}

#pragma hmpp stepping codelet
static void stepping(int n, int m, double **a, double *sums) {
  for (int i = 0; i < n; i++) {
    sums[i] = 0;
    for (const double *p = a[i], *end = p + m; p != end; p++)
      sums[i] += *p;
  }
}

#pragma hmpp sometimes codelet
static void sometimes(int n, int m, const int *lengths, double **a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (j < lengths[i])
        a[i][j] += 3;
}

#pragma hmpp volume codelet
static void volume(int l, int n, int m, double ***v) {
  for (int k = 0; k < l; k++) {
    double **plane = v[k];
    for (int i = 1; i < n; i++)
      for (int j = 0; j < m; j++)
        plane[i][j] += k * i;
  }
}

struct body { const char *name; double x, v; };

#pragma hmpp records codelet
static void records(int n, struct body **list) {
  for (int i = 0; i < n; i++)
    list[i]->x += list[i]->v;
}

struct matrix { int rows, columns; double **at; double *edges[2]; };
static double **everywhere;
static double *fixed[N];

#pragma hmpp held codelet
static void held(struct matrix *a) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < a->columns; j++)
      a->at[i][j] = everywhere[i][j] - fixed[i][j] + a->edges[0][i] * a->edges[1][j];
}

int main(void) {
  double **a = table(N, M, 1), **b = table(M, M, 2), **c = table(N, M, 3);
  double *block = vector(N * M, 4), *dense[N], *permuted[N];
  for (int i = 0; i < N; i++)
    dense[i] = block + i * M, permuted[i] = block + i * 5 % N * M;
  double **outputs[] = {c, dense, permuted};
  for (int kind = 0; kind < 3; kind++) {
#pragma hmpp product callsite
    product(N, M, 9 + kind, (const double *const *)a, b, outputs[kind]);
    show_table("product", outputs[kind], N, M);
#pragma hmpp relax callsite
    relax(N, M, a, outputs[kind]);
    show_table("relax", outputs[kind], N, M);
    a = table(N, M, kind);
  }
#pragma hmpp product callsite
  product(0, M, 9, NULL, NULL, NULL);
#pragma hmpp turns callsite
  turns(N, M, a, b);
  show_table("turns", a, N, M), show_table("turns", b, N, M);

  double *packed[N], *ragged[N];
  int lengths[N];
  for (int i = 0; i < N; i++)
    packed[i] = block + i * (i + 1) / 2, ragged[i] = vector(i + 1, i), lengths[i] = i + 1;
#pragma hmpp triangle callsite
  triangle(N, packed, ragged);
  show("triangle", block, N * M);
  double *far[N];
  for (int i = 0; i < N; i++)
    far[i] = i % 4 ? vector(2 * N, i) : NULL, lengths[i] = far[i] ? i : 0;
#pragma hmpp sometimes callsite
  sometimes(N, N, lengths, far);
  for (int i = 1; i < N; i += 8)
    show("sometimes", far[i], N), show("triangle", ragged[i], i + 1);

  double *shifted[N];
  for (int i = 0; i < N; i++)
    shifted[i] = a[i] + 1;
  c[0] = (double *)8;
#pragma hmpp ghosts callsite
  ghosts(N - 2, M - 2, shifted + 1, c);
  show_table("ghosts", c + 1, N - 1, M);
#pragma hmpp stepping callsite
  stepping(N, M, a, block);
  show("stepping", block, N);

  double **planes[] = {a, b, table(N, M, 5)};
#pragma hmpp volume callsite
  volume(3, N, M, planes);
  show_table("volume", b, N, M), show_table("volume", planes[2], N, M);

  struct body *list[N];
  for (int i = 0; i < N; i++)
    *(list[i] = malloc(sizeof **list)) = (struct body){"body", i, 2};
#pragma hmpp records callsite
  records(N, list);
  printf("%s %g\n", list[9]->name, list[9]->x);

  struct matrix matrix = {N, M, planes[2], {vector(N, 1), vector(M, 2)}};
  everywhere = a;
  for (int i = 0; i < N; i++)
    fixed[i] = b[i % 2];
#pragma hmpp held callsite
  held(&matrix);
  show_table("held", matrix.at, N, M);
#pragma hmpp region
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      permuted[i][j] = matrix.at[i][j] + everywhere[i][j] + b[i][j];
  show("region", block, N * M);

  // The rows lie end to end, but the box around what is used starts far below the memory.
  const long gap = 1 << 20;
  double *pair = vector(2 * N, 3), *ends[] = {pair - gap, pair + N};
#pragma hmpp corners callsite
  corners(N, gap, ends);
  show("corners", pair, 2 * N);
  return 0;
}
