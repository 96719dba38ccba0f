// Every form of each routine. No array has a size: the footprints give them.
// REQUIRES: libraries
// RUN: rm -rf %t.programs && %check-program %s -lblas
// expect: ran:cblas_
//
// The CUDA version, with no GPU. The mock runs no kernels, which dot and the last cases need.
// RUN: %if nvcc %{ bash %S/Inputs/with_stand_ins.sh %t.mock %t.programs/*/program | FileCheck %s %}
// CHECK: gemm: {{[0-9]+}} cases, 0 wrong
// CHECK: gemv: {{[0-9]+}} cases, 0 wrong
// CHECK: axpy: {{[0-9]+}} cases, 0 wrong
// CHECK: trsm: {{[0-9]+}} cases, 0 wrong
//
// RUN: %check-program %s -DSINGLE -lblas

#include "Inputs/compare.h"
#include <cblas.h>

#ifdef SINGLE
#define BLAS(name) cblas_s##name
#else
#define BLAS(name) cblas_d##name
#endif

#pragma hmpp gemm codelet
void gemm(int layout, int ta, int tb, int m, int n, int k, real alpha, const real *a, int lda,
          const real *b, int ldb, real beta, real *c, int ldc) {
  BLAS(gemm)(layout, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

#pragma hmpp gemv codelet
void gemv(int layout, int ta, int m, int n, const real *a, int lda, const real *x, int incx,
          real *y, int incy) {
  BLAS(gemv)(layout, ta, m, n, 0.25, a, lda, x, incx, -3, y, incy);
}

#pragma hmpp axpy codelet
void axpy(int n, real alpha, const real *x, int incx, real *y, int incy) {
  BLAS(axpy)(n, alpha, x, incx, y, incy);
}

#pragma hmpp dot codelet
real dot(int n, const real *x, int incx, const real *y, int incy) {
  return BLAS(dot)(n, x, incx, y, incy);
}

#pragma hmpp trsm codelet
void trsm(int layout, int side, int uplo, int ta, int diag, int m, int n, const real *a, int lda,
          real *b, int ldb) {
  BLAS(trsm)(layout, side, uplo, ta, diag, m, n, 0.5, a, lda, b, ldb);
}

/* These factors lie on the device. Old values that a zero meets do not matter, even if they are not
   numbers. */
#pragma hmpp replace codelet
void replace(int n, const real a[n][n], const real zero[1], real c[n][n], real y[n]) {
  BLAS(gemm)(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a[0], n, a[0], n, zero[0], c[0], n);
  BLAS(gemv)(CblasRowMajor, CblasNoTrans, n, n, 1, c[0], n, &a[0][1], n, zero[0], y, 1);
  BLAS(gemv)(CblasRowMajor, CblasTrans, n, n, a[0][0], c[0], n, a[1], 1, 2, y, 1);
}

static const int layouts[] = {CblasRowMajor, CblasColMajor};
static const int transposes[] = {CblasNoTrans, CblasTrans, CblasConjTrans};
static const int steps[] = {1, 3, -2};
static const int shapes[][3] = {{5, 7, 3}, {66, 33, 130}, {1, 1, 1}, {4, 3, 0}, {0, 3, 2}};

/* Gives the elements in a matrix with a gap after each line. */
static long extent(int layout, int trans, int rows, int columns, int *lead) {
  int across = (layout == CblasRowMajor) == (trans == CblasNoTrans);
  int length = across ? columns : rows;
  *lead = length + 2;
  return rows && columns ? (long)((across ? rows : columns) - 1) * *lead + length : 0;
}

static long reach(int n, int step) { return n > 0 ? (n - 1L) * abs(step) + 1 : 0; }

static void check_gemm(int layout, int ta, int tb, int m, int n, int k) {
  int lda, ldb, ldc;
  real *a = noise(extent(layout, ta, m, k, &lda)), *b = noise(extent(layout, tb, k, n, &ldb));
  long count = extent(layout, CblasNoTrans, m, n, &ldc);
  real *c = noise(count), *wanted = copy_of(c, count);
  gemm(layout, ta, tb, m, n, k, 1.5, a, lda, b, ldb, -2, wanted, ldc);
#pragma hmpp gemm callsite
  gemm(layout, ta, tb, m, n, k, 1.5, a, lda, b, ldb, -2, c, ldc);
  compare(c, wanted, count);
}

static void check_gemv(int layout, int ta, int m, int n, int incx, int incy) {
  int lda;
  real *a = noise(extent(layout, CblasNoTrans, m, n, &lda));
  long count = reach(ta == CblasNoTrans ? m : n, incy);
  real *x = noise(reach(ta == CblasNoTrans ? n : m, incx));
  real *y = noise(count), *wanted = copy_of(y, count);
  gemv(layout, ta, m, n, a, lda, x, incx, wanted, incy);
#pragma hmpp gemv callsite
  gemv(layout, ta, m, n, a, lda, x, incx, y, incy);
  compare(y, wanted, count);
}

static void check_axpy(int n, int incx, int incy) {
  long count = reach(n, incy);
  real *x = noise(reach(n, incx)), *y = noise(count), *wanted = copy_of(y, count);
  axpy(n, 0.75, x, incx, wanted, incy);
#pragma hmpp axpy callsite
  axpy(n, 0.75, x, incx, y, incy);
  compare(y, wanted, count);
}

static void check_dot(int n, int incx, int incy) {
  real *x = noise(reach(n, incx)), *y = noise(reach(n, incy));
  real product = dot(n, x, incx, y, incy), found;
#pragma hmpp dot callsite
  found = dot(n, x, incx, y, incy);
  compare(&found, &product, 1);
}

static void check_trsm(int layout, int side, int uplo, int ta, int diag, int m, int n) {
  int lda, ldb, order = side == CblasLeft ? m : n;
  long elements = extent(layout, CblasNoTrans, order, order, &lda);
  real *a = noise(elements);
  for (long at = 0; at < elements; at++)
    a[at] = at % (lda + 1) ? a[at] / order : a[at] + 3;
  long count = extent(layout, CblasNoTrans, m, n, &ldb);
  real *b = noise(count), *wanted = copy_of(b, count);
  trsm(layout, side, uplo, ta, diag, m, n, a, lda, wanted, ldb);
#pragma hmpp trsm callsite
  trsm(layout, side, uplo, ta, diag, m, n, a, lda, b, ldb);
  compare(b, wanted, count);
}

static void check_zero_factor(void) {
  enum { N = 40 };
  static real c[2][N][N], y[2][N], zero[1];
  real(*a)[N] = (real(*)[N])noise(N * N);
  memset(c, 0xff, sizeof c);
  memset(y, 0xff, sizeof y);
  replace(N, a, zero, c[0], y[0]);
#pragma hmpp replace callsite
  replace(N, a, zero, c[1], y[1]);
  compare(c[1][0], c[0][0], N * N);
  compare(y[1], y[0], N);
}

#define EACH(at, list) for (size_t at = 0; at < sizeof list / sizeof *list; at++)

int main(void) {
  EACH(l, layouts) EACH(a, transposes) EACH(b, transposes) EACH(s, shapes)
    check_gemm(layouts[l], transposes[a], transposes[b], shapes[s][0], shapes[s][1], shapes[s][2]);
  report("gemm");
  EACH(l, layouts) EACH(a, transposes) EACH(x, steps) EACH(y, steps) EACH(s, shapes)
    check_gemv(layouts[l], transposes[a], shapes[s][0], shapes[s][2], steps[x], steps[y]);
  report("gemv");
  EACH(x, steps) EACH(y, steps) EACH(s, shapes)
    check_axpy(shapes[s][0] * shapes[s][1], steps[x], steps[y]);
  check_axpy(9, 0, 1);
  report("axpy");
  EACH(x, steps) EACH(y, steps) EACH(s, shapes)
    check_dot(shapes[s][0] * shapes[s][1], steps[x], steps[y]);
  check_dot(9, 1, 0);
  report("dot");
  EACH(l, layouts) EACH(a, transposes) EACH(s, shapes)
    for (int form = 0; form < 8; form++)
      check_trsm(layouts[l], CblasLeft + form % 2, CblasUpper + form / 2 % 2, transposes[a],
                 CblasNonUnit + form / 4, shapes[s][0], shapes[s][1]);
  report("trsm");
  check_zero_factor();
  report("zero factors");
}
