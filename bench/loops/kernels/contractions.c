/* Nests with a product's shape that no library call covers as they stand. */
#include "products.h"

#include <math.h>

#pragma hmpp sgemm_batch codelet, target = CUDA
static void sgemm_batch(int batch, int m, int n, int k, const float a[batch][m][k],
                        const float b[batch][k][n], float c[batch][m][n]) {
  for (int item = 0; item < batch; item++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int l = 0; l < k; l++)
          sum += a[item][i][l] * b[item][l][j];
        c[item][i][j] = sum;
      }
}
KERNEL(sgemm_batch, float, product, PLAIN, p->batch, p->m, p->n, p->k, p->a, p->b, p->c)

#pragma hmpp sgemm_rectified codelet, target = CUDA
static void sgemm_rectified(int m, int n, int k, const float a[m][k], const float b[k][n],
                            const float bias[n], float c[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = bias[j];
      for (int l = 0; l < k; l++)
        sum += a[i][l] * b[l][j];
      c[i][j] = sum > 0 ? sum : 0;
    }
}
KERNEL(sgemm_rectified, float, product, RECTIFIED, p->m, p->n, p->k, p->a, p->b,
       (float *)p->b + (long)p->k * p->n, p->c)

PRODUCT_CODELET(min_plus, float, N, N) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float least = INFINITY;
      for (int l = 0; l < k; l++)
        least = fminf(least, a[i][l] + b[l][j]);
      c[i][j] = least;
    }
}
PRODUCT_KERNEL(min_plus, float, N, N, MIN_PLUS)

PRODUCT_CODELET(min_plus_if, float, N, N) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float least = INFINITY;
      for (int l = 0; l < k; l++) {
        float length = a[i][l] + b[l][j];
        if (length < least)
          least = length;
      }
      c[i][j] = least;
    }
}
PRODUCT_KERNEL(min_plus_if, float, N, N, MIN_PLUS)

PRODUCT_CODELET(distances, float, N, T) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int l = 0; l < k; l++) {
        float difference = a[i][l] - b[j][l];
        sum += difference * difference;
      }
      c[i][j] = sqrtf(sum);
    }
}
PRODUCT_KERNEL(distances, float, N, T, DISTANCE)
