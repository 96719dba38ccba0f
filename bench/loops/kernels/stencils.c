/* The 5x5 stencil and the 3-D stars. */
#include "stencils.h"

#pragma hmpp box_5x5 codelet, target = CUDA
static void box_5x5(int k, int m, int n, const float a[k][m][n], float c[k][m][n]) {
  for (int x = 2; x < n - 2; x++)
    for (int y = 2; y < m - 2; y++)
      for (int z = 0; z < k; z++)
        c[z][y][x] = BOX_SUM;
}
KERNEL(box_5x5, float, box, CONSTANT_WEIGHTS, p->k, p->m, p->n, p->a, p->c)

#pragma hmpp box_5x5_loops codelet, target = CUDA, args[a; c].size = {k, m, pitch }
static void box_5x5_loops(int k, int m, int n, int pitch, const float *a, const float weights[5][5],
                          float *c) {
  for (int x = 2; x < n - 2; x++)
    for (int y = 2; y < m - 2; y++)
      for (int z = 0; z < k; z++) {
        float sum = 0;
        for (int dy = -2; dy <= 2; dy++)
          for (int dx = -2; dx <= 2; dx++)
            sum += weights[dy + 2][dx + 2] * a[(z * m + y + dy) * pitch + x + dx];
        c[(z * m + y) * pitch + x] = sum;
      }
}
KERNEL(box_5x5_loops, float, box, WEIGHTS_IN_B, p->k, p->m, p->n, p->n + p->pad, p->a, p->b, p->c)

#pragma hmpp star_7 codelet, target = CUDA
static void star_7(int k, int m, int n, const float a[k][m][n], float c[k][m][n]) {
  for (int z = 1; z < k - 1; z++)
    for (int y = 1; y < m - 1; y++)
      for (int x = 1; x < n - 1; x++)
        c[z][y][x] = STAR_7_SUM;
}
KERNEL(star_7, float, star, 1, p->k, p->m, p->n, p->a, p->c)

#pragma hmpp star_7_flat codelet, target = CUDA, args[a; c].size = {k, m, n }
static void star_7_flat(size_t k, size_t m, size_t n, const float *a, float *c) {
  size_t plane = m * n;
  for (size_t z = 1; z < k - 1; z++)
    for (size_t y = 1; y < m - 1; y++)
      for (size_t x = 1; x < n - 1; x++) {
        size_t at = z * plane + y * n + x;
        float around = a[at - 1] + a[at + 1] + a[at - n] + a[at + n];
        around += a[at - plane] + a[at + plane];
        c[at] = STAR_WEIGHT(0) * a[at] + STAR_WEIGHT(1) * around;
      }
}
KERNEL(star_7_flat, float, star, 1, p->k, p->m, p->n, p->a, p->c)

#pragma hmpp star_25 codelet, target = CUDA
static void star_25(int k, int m, int n, const float a[k][m][n], float c[k][m][n]) {
  for (int z = 4; z < k - 4; z++)
    for (int y = 4; y < m - 4; y++)
      for (int x = 4; x < n - 4; x++)
        c[z][y][x] = STAR_25_SUM;
}
KERNEL(star_25, float, star, 4, p->k, p->m, p->n, p->a, p->c)

#pragma hmpp star_25_loop codelet, target = CUDA
static void star_25_loop(int k, int m, int n, const float a[k][m][n], float c[k][m][n]) {
  for (int z = 4; z < k - 4; z++)
    for (int y = 4; y < m - 4; y++)
      for (int x = 4; x < n - 4; x++) {
        float sum = STAR_WEIGHT(0) * a[z][y][x];
        for (int distance = 1; distance <= 4; distance++)
          sum += SHELL(distance);
        c[z][y][x] = sum;
      }
}
KERNEL(star_25_loop, float, star, 4, p->k, p->m, p->n, p->a, p->c)
