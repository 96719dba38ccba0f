/* Other ways to write the fp32 product. */
#include "products.h"

#pragma hmpp sgemm_flat codelet, target = CUDA, &
#pragma hmpp &args[a].size = {m, k }, args[b].size = {k, n }, args[c].size = {m, n }
static void sgemm_flat(int m, int n, int k, const float *a, const float *b, float *c) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
      for (int l = 0; l < k; l++)
        c[i * n + j] += a[i * k + l] * b[l * n + j];
    }
}
KERNEL(sgemm_flat, float, product, PLAIN, p->m, p->n, p->k, p->a, p->b, p->c)

#pragma hmpp sgemm_leading codelet, target = CUDA, &
#pragma hmpp &args[a].size = {m, lda }, args[b].size = {k, ldb }, args[c].size = {m, ldc }
static void sgemm_leading(int m, int n, int k, const float *a, int lda, const float *b, int ldb,
                          float *c, int ldc) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int l = 0; l < k; l++)
        sum += a[i * lda + l] * b[l * ldb + j];
      c[i * ldc + j] = sum;
    }
}
KERNEL(sgemm_leading, float, product, PLAIN, p->m, p->n, p->k, p->a, p->k + p->pad, p->b,
       p->n + p->pad, p->c, p->n + p->pad)

#pragma hmpp sgemm_size_t codelet, target = CUDA
static void sgemm_size_t(size_t m, size_t n, size_t k, const float a[m * k], const float b[k * n],
                         float c[m * n]) {
  for (size_t i = 0; i < m; ++i)
    for (size_t j = 0; j < n; ++j) {
      float sum = 0;
      for (size_t l = 0; l < k; ++l)
        sum += a[i * k + l] * b[l * n + j];
      c[i * n + j] = sum;
    }
}
KERNEL(sgemm_size_t, float, product, PLAIN, p->m, p->n, p->k, p->a, p->b, p->c)

#pragma hmpp sgemm_temporaries codelet, target = CUDA
static void sgemm_temporaries(int m, int n, int k, const float a[m * k], const float b[k * n],
                              float c[m * n]) {
  for (int i = 0; i < m; i++) {
    const float *row = a + (ptrdiff_t)i * k;
    for (int j = 0; j < n; j++) {
      int at = i * n + j;
      float sum = 0;
      for (int l = 0; l < k; l++) {
        float left = row[l];
        float right = b[l * n + j];
        float term = left * right;
        sum = sum + term;
      }
      c[at] = sum;
    }
  }
}
KERNEL(sgemm_temporaries, float, product, PLAIN, p->m, p->n, p->k, p->a, p->b, p->c)

#pragma hmpp sgemm_scaled codelet, target = CUDA
static void sgemm_scaled(int m, int n, int k, float alpha, float beta, const float a[m][k],
                         const float b[k][n], float c[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int l = 0; l < k; l++)
        sum += a[i][l] * b[l][j];
      c[i][j] = alpha * sum + beta * c[i][j];
    }
}
KERNEL(sgemm_scaled, float, product, SCALED, p->m, p->n, p->k, ALPHA, BETA, p->a, p->b, p->c)

/* As the reference BLAS has it. */
#pragma hmpp sgemm_axpy codelet, target = CUDA
static void sgemm_axpy(int m, int n, int k, float alpha, float beta, const float a[m][k],
                       const float b[k][n], float c[m][n]) {
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i][j] *= beta;
    for (int l = 0; l < k; l++) {
      float factor = alpha * a[i][l];
      for (int j = 0; j < n; j++)
        c[i][j] += factor * b[l][j];
    }
  }
}
KERNEL(sgemm_axpy, float, product, SCALED, p->m, p->n, p->k, ALPHA, BETA, p->a, p->b, p->c)

PRODUCT_CODELET(sgemm_cleared, float, N, N) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      c[i][j] = 0;
  for (int l = 0; l < k; l++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][l] * b[l][j];
}
PRODUCT_KERNEL(sgemm_cleared, float, N, N, PLAIN)
