/* Probes: structs with pointer members, however a codelet or a region reaches them. */
/* expect: parallel ran:by_value ran:nested ran:helpers ran:product ran:global ran:flexible */
// RUN: %check-program %s
#include "Inputs/heap.h"
#define N 300

struct mesh { int n; double *x; };
struct stats { long calls; double total; };
struct grid {
  const char *name;
  FILE *log;
  void (*report)(void);
  long double unused;
  int n;
  double *u, *v, *weight;
  double coefficient[3];
  struct mesh *mesh, coarse[2];
  struct stats stats, *more;
  double sum;
};

#pragma hmpp by_value codelet, args[g.u].size={g.n}
static void by_value(struct grid g) {
  g.n -= 2;
  g.coefficient[1] = 4;
  for (int i = 0; i < g.n; i++)
    g.v[i] = g.u[i] * g.coefficient[i % 3];
}

#pragma hmpp nested codelet
static void nested(const struct grid *g) {
  struct mesh *m;
  const struct mesh copy = g->coarse[1];
  m = g->mesh;
  for (int i = 0; i < m->n; i++)
    g->mesh->x[i] += copy.x[i / 2] + (*g).coarse[0].x[i / 2];
}

#pragma hmpp results codelet
static void results(struct grid *g) {
  g->sum = 0;
  for (int i = 0; i < g->n; i++)
    g->sum += g->u[i];
  g->stats.calls++;
  if (g->more)
    g->more->total += g->sum;
}

#pragma hmpp optional codelet, args[g->weight].size={g->n}
static void optional(struct grid *g) {
  for (int i = 0; i < g->n; i++) {
    if (g->weight != NULL)
      g->u[i] *= g->weight[i];
    if (g->mesh && i < g->mesh->n)
      g->u[i] += g->mesh->x[i];
    g->u[i] += !g->log;
  }
}

static double at(struct mesh m, int i) { return m.x[i < m.n ? i : m.n - 1]; }
static double or_one(const struct mesh *m, int i) { return m ? m->x[i] : 1; }
static void count(struct grid *g) { g->stats.total += 2, g->sum -= 1; }
static void add(struct mesh *to, const struct mesh *from) {
  for (int i = 0; i < to->n; i++)
    to->x[i] += from->x[i];
}

#pragma hmpp helpers codelet
static void helpers(struct grid *g) {
  add(&g->coarse[0], &g->coarse[1]);
  add(g->coarse, g->coarse);
  for (int i = 0; i < g->n; i++)
    g->v[i] = at(g->coarse[0], i) + or_one(NULL, i) + or_one(g->mesh, i);
  count(g);
}

struct sparse { int rows; int *start, *column; double *value; };

#pragma hmpp product codelet, args[a->column; a->value].size={a->start[a->rows]}, args[x].size={a->rows}
static void product(const struct sparse *a, const double *x, double *y) {
  for (int i = 0; i < a->rows; i++) {
    y[i] = 0;
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      y[i] += a->value[k] * x[a->column[k]];
  }
}

static struct grid world;
static struct mesh *current;

static double world_at(int i) { return world.u[i]; }

#pragma hmpp global codelet, args[world.u].size={world.n}
static void global(void) {
  for (int i = 0; i < current->n; i++)
    current->x[i] = world_at(i * i * 7u % world.n);
  world.sum = 5;
}

struct particle { const char *name; double x, v; struct particle *next; };

#pragma hmpp particles codelet
static void particles(int n, struct particle *p, struct particle *sorted) {
  for (int i = 0; i < n; i++) {
    struct particle moved = p[i];
    moved.x += p[i].name ? moved.v : 1;
    if (moved.next == NULL)
      moved.name = 0;
    sorted[n - 1 - i] = moved;
  }
}

struct flags { unsigned doubles : 1, calls : 7; int n; double *x; };

#pragma hmpp whole codelet
static void whole(struct flags *f, int n) {
  for (int i = 0; i < n; i++)
    f->x[i] += f->doubles ? f->x[i] : f->n;
  f->calls++;
}

struct line { int n; double at[]; };

#pragma hmpp flexible codelet
static void flexible(struct line *l) {
  for (int i = 0; i < l->n; i++)
    l->at[i] = i % 5;
}

#pragma hmpp exchange codelet
static void exchange(struct grid *g) {
  for (int i = 1; i < g->n; i++)
    g->v[i] = g->u[i - 1] + 1;
  double *old = g->u;
  g->u = g->v;
  g->v = old;
  for (int i = 0; i < g->n; i++)
    g->u[i] += i;
}

static void rotate(struct grid *g) {
  double *old;
  old = g->u, g->u = g->v, g->v = g->weight, g->weight = old;
}

#pragma hmpp rotation codelet
static void rotation(struct grid *g) {
  rotate(g);
  for (int i = 0; i < g->n; i++)
    g->v[i] = g->u[i] - g->weight[i];
  rotate(g);
}

static void regions(struct grid *g) {
  struct mesh local = {N, g->v};
  struct grid copy = *g;
#pragma hmpp region
  for (int i = 0; i < local.n; i++)
    local.x[i] = g->u[i] + world.u[i];
#pragma hmpp region, args[copy.v].size={copy.n}
  for (int i = 0; i < copy.n; i++)
    copy.sum += copy.v[i];
  printf("regions %g %g %d\n", copy.sum, g->sum, copy.v == g->v);
}

int main(void) {
  struct mesh mesh = {N - 9, vector(N, 1)};
  struct stats more = {0, 0};
  struct grid g = {.name = "grid", .n = N, .u = vector(N, 2), .v = vector(N, 3), .mesh = &mesh,
                   .coefficient = {1, 2, 3},
                   .coarse = {{N / 2, vector(N / 2, 4)}, {N / 2, vector(N / 2, 5)}}};
#pragma hmpp by_value callsite
  by_value(g);
  printf("%d %g\n", g.n, g.coefficient[1]);
  show("by_value", g.v, N);
#pragma hmpp nested callsite
  nested(&g);
  show("nested", mesh.x, N);
  for (int round = 0; round < 2; round++) {
#pragma hmpp results callsite
    results(&g);
#pragma hmpp optional callsite
    optional(&g);
    printf("%g %ld %g\n", g.sum, g.stats.calls, more.total);
    show("optional", g.u, N);
    g.more = &more, g.weight = vector(N, 6), g.mesh = round ? &mesh : NULL, g.log = stdout;
  }
#pragma hmpp helpers callsite
  helpers(&g);
  show("helpers", g.coarse[0].x, N / 2);
  show("helpers", g.v, N);
  printf("%g %g\n", g.sum, g.stats.total);

  int start[N + 1], column[3 * N];
  struct sparse a = {N, start, column, vector(3 * N, 7)};
  start[0] = 0;
  for (int i = 0; i < N; i++) {
    start[i + 1] = start[i] + i % 4;
    for (int k = start[i]; k < start[i + 1]; k++)
      column[k] = (i + 5 * k) % N;
  }
#pragma hmpp product callsite
  product(&a, mesh.x, g.v);
  show("product", g.v, N);

  world = g, current = &mesh;
#pragma hmpp global callsite
  global();
  show("global", mesh.x, N);
  printf("%g\n", world.sum);

  static struct particle p[N], sorted[N];
  for (int i = 0; i < N; i++)
    p[i] = (struct particle){i % 3 ? "some" : NULL, i, 2, i % 5 ? p : NULL};
#pragma hmpp particles callsite
  particles(N, p, sorted);
  for (int i = 0; i < 7; i++)
    printf("%g %s %d\n", sorted[i].x, sorted[i].name ? sorted[i].name : "-", sorted[i].next == p);

  struct flags f = {1, 3, 2, g.u};
#pragma hmpp whole callsite
  whole(&f, N);
  printf("%d %d\n", f.calls, f.x == g.u);
  show("whole", f.x, N);

  struct line *l = malloc(sizeof *l + N * sizeof(double));
  l->n = N;
#pragma hmpp flexible callsite
  flexible(l);
  show("flexible", l->at, N);
  for (int round = 0; round < 3; round++) {
#pragma hmpp exchange callsite
    exchange(&g);
#pragma hmpp rotation callsite
    rotation(&g);
    printf("%d %d %d\n", g.u == f.x, g.v == f.x, g.weight == f.x);
    show("exchange", g.u, N), show("exchange", g.v, N), show("exchange", g.weight, N);
  }
  regions(&g);
  show("regions", g.v, N);
  return 0;
}
