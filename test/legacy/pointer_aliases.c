/* Probes: members and rows that share memory give the sequential result, and others still run in parallel. */
/* expect: parallel host */
// RUN: %check-program %s
#include "Inputs/heap.h"
#define N 40

struct pair { int n; double *from, *to, scale; };

#pragma hmpp copy codelet
static void copy(struct pair *p, struct pair *q, double *extra) {
  for (int i = 0; i < p->n; i++)
    p->to[i] = p->from[i] + q->scale + extra[0];
  for (int i = 0; i < 3; i++)
    p->scale += q->scale, extra[0] += q->scale;
}

#pragma hmpp add codelet, args[a].size={n,n}
static void add(int n, double **a, double **b, const double *v) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += b[n - 1 - i][j] + v[j];
}

#pragma hmpp kept codelet, args[a].size={n,n}, args[a].transfer=manual
static void kept(int n, double **a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] += i;
}

/* The rows are known to lie end to end. */
#pragma hmpp flat codelet, args[a].size={n,n}
static void flat(int n, double **a) {
  for (int k = 0; k < n * n; k++)
    a[0][k] += 1;
  for (int i = 0; i < n; i++)
    a[i][i] *= 2;
}

#pragma hmpp small codelet, cond="n > 10", args[a].size={n,n}
static void small(int n, double **a, struct pair *p) {
  for (int i = 0; i < n; i++)
    p->to[i] += a[i][i]++;
}

/* Rows and columns count from 1, so a row's element 0 is the last of the row before. */
#pragma hmpp from_one codelet, args[a].size={n+1,n+1}, args[a].transfer=manual
static void from_one(int n, double **a) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++)
      a[i][j] += i + j;
}

#pragma hmpp halves codelet, args[a; b].size={n,n}
static void halves(int n, double **a, double **b) {
  for (int i = 0; i < n; i++)
    a[i][0] += 1, b[i][n - 1] += 2;
}

#pragma hmpp turn codelet, args[p->from; p->to].size={p->n}, args[p].transfer=manual
static void turn(struct pair *p) {
  for (int i = 0; i < p->n; i++)
    p->to[i] = p->from[i] + 1;
  double *old = p->from;
  p->from = p->to, p->to = old;
}

int main(void) {
  double *x = vector(N + 1, 1), *y = vector(N + 1, 2), extra = 1;
  struct pair p = {N, x, y, 1}, q = p, same = {N, x, x, 1}, shifted = {N, x, x + 1, 1};
  struct { struct pair *p, *q; double *extra; } calls[] = {
      {&p, &q, &extra}, {&same, &q, &extra}, {&shifted, &q, &extra},
      {&p, &p, &extra}, {&p, &q, &q.scale},  {&p, &q, y + 3}};
  for (int k = 0; k < 6; k++) {
#pragma hmpp copy callsite
    copy(calls[k].p, calls[k].q, calls[k].extra);
    show("copy", x, N + 1), show("copy", y, N + 1);
    printf("%g %g %g\n", p.scale, q.scale, extra);
  }

  double **a = table(N, N, 1), **b = table(N, N, 2), *block = vector(N * N, 3);
  double *repeated[N], *sliding[N], *borrowing[N], *dense[N];
  for (int i = 0; i < N; i++) {
    repeated[i] = a[i / 2], sliding[i] = block + 3 * i;
    borrowing[i] = i == 7 ? a[0] : b[i], dense[i] = block + i * N;
  }
  struct { double **a, **b, *v; } tables[] = {{a, b, x},       {a, a, x},         {repeated, b, x},
                                              {sliding, b, x}, {a, borrowing, x}, {a, b, a[5]},
                                              {b, repeated, x}};
  for (int k = 0; k < 7; k++) {
#pragma hmpp add callsite
    add(N, tables[k].a, tables[k].b, tables[k].v);
    show_table("add", tables[k].a, N, N);
  }

#pragma hmpp kept advancedload, args[a]
  for (int t = 0; t < 2; t++) {
#pragma hmpp kept callsite
    kept(N, repeated);
  }
#pragma hmpp kept delegatedstore, args[a]
  show_table("kept", a, N, N);
#pragma hmpp flat callsite
  flat(N, dense);
  show("flat", block, N * N);
  for (int n = 5; n < N; n += 20) {
#pragma hmpp small callsite
    small(n, a, &p);
  }
  show_table("small", a, N, N), show("small", y, N);
#pragma hmpp halves callsite
  halves(N, dense, dense);

  double *based[N] = {(double *)8};
  for (int i = 1; i < N; i++)
    based[i] = block + (i - 1) * (N - 1);
#pragma hmpp from_one advancedload, args[a]
#pragma hmpp turn advancedload, args[p]
  for (int t = 0; t < 3; t++) {
#pragma hmpp from_one callsite
    from_one(N - 1, based);
#pragma hmpp turn callsite, asynchronous
    turn(&p);
  }
#pragma hmpp from_one delegatedstore, args[a]
#pragma hmpp turn delegatedstore, args[p]
  show("from_one", block, N * N), show("turn", p.from, N), show("turn", x, N);
  return 0;
}
