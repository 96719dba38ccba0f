/* Probes: members and tables stay on the device between calls, and move when directives say so. */
/* expect: parallel upload<=56000 */
// RUN: %check-program %s
#include "Inputs/heap.h"
#define N 500
#define R 20
#define C 30
#define STEPS 50

struct field { int n; double *u, *v, *unused; double sum; double **rows; };

#pragma hmpp deep codelet, args[f].transfer=manual, args[f->u].size={f->n}
static void deep(struct field *f) {
  for (int i = 0; i < f->n; i++)
    f->v[i] += f->u[i];
  f->sum += 1;
}

#pragma hmpp apart codelet, args[f.u; f.v].size={n}, args[f.u].const, args[f.v].transfer=manual
static void apart(struct field f, int n) {
  for (int i = 0; i < n; i++)
    f.v[i] += f.u[i] + f.sum;
}

#pragma hmpp <pair> group
#pragma hmpp <pair> mapbyname, f
#pragma hmpp <pair> map, args[spread::f->rows; total::a]
#pragma hmpp <pair> spread codelet, transfer=manual, args[f->rows].size={R,C}
static void spread(struct field *f) {
  for (int i = 0; i < R; i++)
    for (int j = 0; j < C; j++)
      f->rows[i][j] += f->u[i + j];
}
#pragma hmpp <pair> bump codelet, transfer=manual
static void bump(struct field *f) {
  for (int i = 0; i < f->n; i++)
    f->u[i] += f->v[i];
}
#pragma hmpp <pair> total codelet, args[a].transfer=manual
static void total(int n, double **a, double *sums) {
  for (int i = 0; i < n; i++)
    sums[i] = a[i][0] + a[i][C - 2];
}

#pragma hmpp shift codelet, args[a; b].size={n,m}, args[b].io=out
static void shift(int n, int m, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i][j] = a[i][j] + j;
}

#pragma hmpp mirrored codelet, args[f->u; f->v].mirror
static void mirrored(struct field *f) {
  for (int i = 0; i < f->n; i++)
    f->v[i] = f->u[i] + 1;
}

static struct field world;

#pragma hmpp global codelet, args[world.u].transfer=manual
static void global(void) {
  for (int i = 0; i < world.n; i++)
    world.u[i] += world.sum;
}

#pragma hmpp <kept> resident, args[::kept].size={R,C}
static double **kept;

#pragma hmpp <kept> scale codelet
static void scale(int by) {
  for (int i = 0; i < R; i++)
    for (int j = 0; j < C; j++)
      kept[i][j] += by * j;
}

int main(void) {
  struct field f = {N, vector(N, 1), vector(N, 2), NULL, 0, table(R, C, 1)};
  double *v = f.v;
#pragma hmpp deep advancedload, args[f]
  for (int t = 0; t < STEPS; t++) {
#pragma hmpp deep callsite, asynchronous
    deep(&f);
  }
  f.unused = v;
#pragma hmpp deep delegatedstore, args[f]
#pragma hmpp deep release
  printf("%g %d %d\n", f.sum, f.v == v, f.unused == v);
  show("deep", f.v, N);

#pragma hmpp apart advancedload, args[f.v]
  for (int t = 0; t < STEPS; t++) {
    f.sum = t;
#pragma hmpp apart callsite
    apart(f, N);
  }
#pragma hmpp apart delegatedstore, args[f.v].section={0:N/2}
  show("apart", f.v, N / 2);
#pragma hmpp apart delegatedstore, args[f.v], args[f.v].addr="v"
  show("apart", f.v, N);

  double sums[R];
#pragma hmpp <pair> advancedload, args[bump::f]
  for (int t = 0; t < STEPS; t++) {
#pragma hmpp <pair> bump callsite
    bump(&f);
#pragma hmpp <pair> spread callsite
    spread(&f);
#pragma hmpp <pair> total callsite
    total(R, f.rows, sums);
  }
#pragma hmpp <pair> delegatedstore, args[spread::f->rows; bump::f->u]
#pragma hmpp <pair> release
  show("pair", f.u, N), show("pair", sums, R), show_table("pair", f.rows, R, C);

  double **a = table(R, C, 2), **b = table(R, C, 3);
#pragma hmpp shift advancedload, args[a]
  for (int t = 0; t < STEPS; t++) {
    a[t % R][4] = a[t % R][8] = t;
#pragma hmpp shift advancedload, args[a].section={t % R, 4:8:4}
#pragma hmpp shift callsite, args[a; b].noupdate
    shift(R, C, a, b);
#pragma hmpp shift delegatedstore, args[b].section={0:R-1:2, 4}
    show("shift", &b[t % R / 2 * 2][4], 1);
  }
#pragma hmpp shift delegatedstore, args[b]
  show_table("shift", b, R, C);
#pragma hmpp shift callsite, asynchronous
  shift(R - 1, C - 1, b, a);
#pragma hmpp shift delegatedstore, args[b]
  show_table("shift", a, R, C);

#pragma hmpp allocate, data[f.u; f.v], size={N}
#pragma hmpp advancedload, data[f.u]
  for (int t = 0; t < STEPS; t++) {
#pragma hmpp mirrored callsite
    mirrored(&f);
    v = f.u, f.u = f.v, f.v = v;
  }
#pragma hmpp delegatedstore, data[f.u]
#pragma hmpp free, data[f.u; f.v]
  show("mirrored", f.u, N);

  world = f;
#pragma hmpp global advancedload, args[world.u]
  for (int t = 0; t < STEPS; t++) {
    world.sum = t;
#pragma hmpp global callsite
    global();
  }
#pragma hmpp global delegatedstore, args[world.u]
  show("global", world.u, N);

  kept = a;
#pragma hmpp <kept> advancedload, args[::kept]
  for (int t = 0; t < STEPS; t++) {
#pragma hmpp <kept> scale callsite
    scale(t);
  }
#pragma hmpp <kept> delegatedstore, args[::kept]
  show_table("resident", a, R, C);

#pragma hmpp part advancedload, args[f->u]
  for (int t = 0; t < STEPS; t++) {
#pragma hmpp part region, args[f.u].size={f.n}, args[f.u].transfer=manual
    for (int i = 0; i < f.n; i++)
      f.u[i] += t;
  }
#pragma hmpp part delegatedstore, args[f.u]
  show("region", f.u, N);
  return 0;
}
