/* Probes: structs with pointers and tables of rows, through the references and namespaces of C++. */
/* expect: parallel ran:by_reference ran:in_namespace ran:assigned */
// RUN: %check-program %s
#include <algorithm>
#include <cstdio>

const int N = 200;
struct Mesh { int n; double *x; };
struct Grid { Mesh fine, *coarse; double **rows; double low, high, scale; };

static void add(Mesh &to, const Mesh &from, const double &scale) {
  for (int i = 0; i < std::min(to.n, from.n); i++)
    to.x[i] += scale * from.x[i];
}

#pragma hmpp by_reference codelet, args[g.fine.x].size={g.fine.n}
static void by_reference(Grid &g, const Mesh &extra) {
  Mesh &fine = g.fine;
  double &low = g.low;
  add(fine, extra, g.scale);
  if (g.coarse != nullptr)
    add(g.fine, *g.coarse, 2);
  low += 1;
  (g.scale > 1 ? g.high : g.low) += 5;
}

namespace model {
Grid world;
}

#pragma hmpp in_namespace codelet
static void in_namespace() {
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < model::world.fine.n; j++)
      model::world.rows[i][j] += model::world.fine.x[j];
}

#pragma hmpp assigned codelet
static void assigned(Mesh *to, const Mesh *from) {
  for (int i = 0; i < N; i++)
    to[i] = from[N - 1 - i];
}

int main() {
  static double x[N], y[N], z[N], *rows[] = {z, y};
  for (int i = 0; i < N; i++)
    x[i] = i, y[i] = i % 7, z[i] = i % 3;
  Mesh coarse = {N / 2, y}, extra = {N, z};
  Grid g = {{N, x}, &coarse, rows, 1, 2, 3};
#pragma hmpp by_reference callsite
  by_reference(g, extra);
  model::world = g;
#pragma hmpp in_namespace callsite
  in_namespace();
#pragma hmpp region
  for (int i = 0; i < g.fine.n; i++)
    g.high += g.rows[1][i];
  static Mesh from[N], to[N];
  from[3] = coarse;
#pragma hmpp assigned callsite
  assigned(to, from);
  std::printf("%g %g %g %g %g %d\n", x[50], y[150], z[77], g.low, g.high, to[N - 4].x == y);
}
