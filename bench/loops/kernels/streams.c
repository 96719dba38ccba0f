/* Loops that use each element once: matrix-vector products, the triad and transposition. */
#include "products.h"

#define MATRIX_VECTOR(name, real, on_a)                                                            \
  DIRECTIVE(hmpp name codelet, target = CUDA)                                                      \
  static void name(int m, int k, const real a on_a##_AT(m, k), const real x[k], real y[m]) {       \
    for (int i = 0; i < m; i++) {                                                                  \
      real sum = 0;                                                                                \
      for (int l = 0; l < k; l++)                                                                  \
        sum += a on_a##_AT(i, l) * x[l];                                                           \
      y[i] = sum;                                                                                  \
    }                                                                                              \
  }                                                                                                \
  KERNEL(name, real, product, on_a##_FLAG(TRANSPOSED_A), p->m, p->k, p->a, p->b, p->c)

MATRIX_VECTOR(sgemv_n, float, N)
MATRIX_VECTOR(sgemv_t, float, T)
MATRIX_VECTOR(dgemv_n, double, N)
MATRIX_VECTOR(dgemv_t, double, T)

#pragma hmpp sgemv_t_axpy codelet, target = CUDA
static void sgemv_t_axpy(size_t m, size_t k, const float a[k * m], const float x[k], float y[m]) {
  for (size_t i = 0; i < m; i++)
    y[i] = 0;
  for (size_t l = 0; l < k; l++)
    for (size_t i = 0; i < m; i++)
      y[i] += a[l * m + i] * x[l];
}
KERNEL(sgemv_t_axpy, float, product, TRANSPOSED_A, p->m, p->k, p->a, p->b, p->c)

#pragma hmpp striad codelet, target = CUDA
static void striad(int n, float alpha, const float a[n], const float b[n], float c[n]) {
  for (int i = 0; i < n; i++)
    c[i] = a[i] + alpha * b[i];
}
KERNEL(striad, float, triad, 0, (p->m * p->n), ALPHA, p->a, p->b, p->c)

#pragma hmpp dtriad codelet, target = CUDA, args[a; b; c].size = {n }
static void dtriad(size_t n, double alpha, const double *a, const double *b, double *c) {
  for (size_t i = 0; i < n; i++)
    c[i] = a[i] + alpha * b[i];
}
KERNEL(dtriad, double, triad, 0, ((size_t)p->m * p->n), ALPHA, p->a, p->b, p->c)

#pragma hmpp stranspose codelet, target = CUDA
static void stranspose(int m, int n, const float a[m][n], float c[n][m]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      c[j][i] = a[i][j];
}
KERNEL(stranspose, float, transposition, 0, p->m, p->n, p->a, p->c)

#pragma hmpp dtranspose codelet, target = CUDA, args[a].size = {m, lda }, args[c].size = {n, ldc }
static void dtranspose(int m, int n, const double *a, int lda, double *c, int ldc) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      c[j * ldc + i] = a[i * lda + j];
}
KERNEL(dtranspose, double, transposition, 0, p->m, p->n, p->a, p->n + p->pad, p->c, p->m + p->pad)
