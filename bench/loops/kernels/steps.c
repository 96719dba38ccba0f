/* Many time steps on a small grid, with two nests in each. */
#include "../models.h"

#pragma hmpp jacobi_sweeps codelet, target = CUDA
static void jacobi_sweeps(int steps, int m, int n, float b[m][n], float c[m][n]) {
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < m - 1; y++)
      for (int x = 1; x < n - 1; x++)
        b[y][x] = 0.25f * (c[y - 1][x] + c[y + 1][x] + c[y][x - 1] + c[y][x + 1]);
    for (int y = 1; y < m - 1; y++)
      for (int x = 1; x < n - 1; x++)
        c[y][x] = 0.25f * (b[y - 1][x] + b[y + 1][x] + b[y][x - 1] + b[y][x + 1]);
  }
}
KERNEL(jacobi_sweeps, float, jacobi, SWEEP_BACK, p->k, p->m, p->n, p->b, p->c)

#pragma hmpp jacobi_copy codelet, target = CUDA, args[b; c].size = {m, n }
static void jacobi_copy(int steps, int m, int n, double *b, double *c) {
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < m - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int at = y * n + x;
        b[at] = 0.25 * (c[at - n] + c[at + n] + c[at - 1] + c[at + 1]);
      }
    for (int y = 1; y < m - 1; y++)
      for (int x = 1; x < n - 1; x++)
        c[y * n + x] = b[y * n + x];
  }
}
KERNEL(jacobi_copy, double, jacobi, COPY_BACK, p->k, p->m, p->n, p->b, p->c)
