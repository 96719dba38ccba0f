/* The fp64 product and rank-k update. */
#include "products.h"

DOT_PRODUCTS(dgemm_nn, double, N, N)
DOT_PRODUCTS(dgemm_nt, double, N, T)
DOT_PRODUCTS(dgemm_tn, double, T, N)

#pragma hmpp dgemm_scaled codelet, target = CUDA
static void dgemm_scaled(int m, int n, int k, double alpha, double beta, const double a[m][k],
                         const double b[k][n], double c[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] *= beta;
      for (int l = 0; l < k; l++)
        c[i][j] += alpha * a[i][l] * b[l][j];
    }
}
KERNEL(dgemm_scaled, double, product, SCALED, p->m, p->n, p->k, ALPHA, BETA, p->a, p->b, p->c)

#pragma hmpp dsyrk codelet, target = CUDA
static void dsyrk(int n, int k, double alpha, double beta, const double a[n][k], double c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int l = 0; l < k; l++)
        sum += a[i][l] * a[j][l];
      c[i][j] = alpha * sum + beta * c[i][j];
    }
}
KERNEL(dsyrk, double, product, RANK_K | SCALED, p->n, p->k, ALPHA, BETA, p->a, p->c)

#pragma hmpp dsyrk_ikj codelet, target = CUDA
static void dsyrk_ikj(int n, int k, double alpha, double beta, const double a[n][k],
                      double c[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++)
      c[i][j] *= beta;
    for (int l = 0; l < k; l++)
      for (int j = 0; j <= i; j++)
        c[i][j] += alpha * a[i][l] * a[j][l];
  }
}
KERNEL(dsyrk_ikj, double, product, RANK_K | SCALED, p->n, p->k, ALPHA, BETA, p->a, p->c)
