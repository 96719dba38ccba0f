/* Heat spreads through a cube of uneven conductivity. It has no directives: docs/tutorial.md ports
   it. Argument: the cube's side. */
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 100 };

static void advance(int n, const float k[n][n][n], float u[n][n][n], float flow[n][n][n]) {
  for (int x = 1; x < n - 1; x++)
    for (int y = 1; y < n - 1; y++)
      for (int z = 1; z < n - 1; z++)
        flow[z][y][x] = u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] + u[z][y + 1][x] +
                        u[z][y][x - 1] + u[z][y][x + 1] - 6 * u[z][y][x];
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        u[z][y][x] += k[z][y][x] * flow[z][y][x];
}

int main(int argc, char **argv) {
  int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 64;
  float (*k)[n][n] = calloc(n, sizeof *k);
  float (*u)[n][n] = calloc(n, sizeof *u);
  float (*flow)[n][n] = calloc(n, sizeof *flow);
  for (int z = 0; z < n; z++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        k[z][y][x] = z < n / 2 ? 0.1f : 0.15f;

  int centre = n / 2;
  for (int step = 0; step < STEPS; step++) {
    if (step % 50 == 0)
      u[centre][centre][centre] += 1000;
    advance(n, k, u, flow);
    if (step % 50 == 49)
      printf("step %d: %.4f\n", step + 1, u[centre][centre][centre]);
  }
  free(k);
  free(u);
  free(flow);
  return 0;
}
