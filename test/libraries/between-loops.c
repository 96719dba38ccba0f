// Library calls among kernels: in loops and branches, in helpers, in a region, from several threads.
// REQUIRES: libraries
// RUN: %check-program %s -pthread -lblas -lfftw3
// expect: parallel ran:cblas_ddot ran:fftw_execute
//
// Conjugate gradients: the products and the factors stay on the device, and the host never waits.
// RUN: rm -rf %t && %hmppc --target=emulator --emit=%t %cc -DONLY_SOLVE %s -lblas -lm -o %t.solve
// RUN: not grep hmpprt_fetch %t/between-loops.launch.c
// RUN: env HMPP_TARGET=emulator HMPP_PROFILE=%t/profile.json %t.solve
// RUN: %python %S/../runtime/Inputs/events.py %t/profile.json | cut -d' ' -f1 | uniq | xargs \
// RUN:   | FileCheck %s
// CHECK: {{^}}upload kernel download end

#include "Inputs/compare.h"
#include <cblas.h>
#include <fftw3.h>
#include <pthread.h>

enum { N = 96 };

static double inner(int n, const double *x, const double *y) { return cblas_ddot(n, x, 1, y, 1); }

#pragma hmpp solve codelet
void solve(int n, int steps, const double a[n][n], const double b[n], double x[n]) {
  double r[n], p[n], q[n];
  for (int i = 0; i < n; i++) {
    x[i] = 0;
    r[i] = p[i] = b[i];
  }
  double rho = inner(n, r, r);
  for (int step = 0; step < steps; step++) {
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, &a[0][0], n, p, 1, 0, q, 1);
    double alpha = rho / inner(n, p, q);
    cblas_daxpy(n, alpha, p, 1, x, 1);
    cblas_daxpy(n, -alpha, q, 1, r, 1);
    double previous = rho;
    rho = inner(n, r, r);
    for (int i = 0; i < n; i++)
      p[i] = r[i] + rho / previous * p[i];
  }
}

static void check_solve(void) {
  double(*a)[N] = (double(*)[N])noise(N * N), *b = noise(N), x[N], wanted[N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++)
      a[j][i] = a[i][j] += i == j ? N : 0;
  solve(N, 6, a, b, wanted);
#pragma hmpp solve callsite
  solve(N, 6, a, b, x);
  compare(x, wanted, N);
}

#ifndef ONLY_SOLVE
/* It takes no pointer, and is inlined all the same. */
static double gram(double x) {
  double v[3] = {x, 2 * x, 1};
  return cblas_ddot(3, v, 1, v, 1);
}

/* The host steers by results, follows swapped pointers, and takes a length from the device. */
#pragma hmpp steer codelet
int steer(int n, const int lengths[2], const double a[n][n], double u[n], double v[n]) {
  double *from = u, *to = v;
  int steps = 0;
  while (cblas_ddot(n, from, 1, from, 1) > 1e-3) {
    cblas_dgemv(CblasColMajor, CblasTrans, n, n, 0.05, a[0], n, from, 1, 0, to, 1);
    double *old = from;
    from = to;
    to = old;
    if (++steps % 2)
      cblas_daxpy(lengths[0], 1 / gram(steps), to + lengths[1], 1, from, 1);
  }
  return steps;
}

/* Each loop reads what a call has written, or writes what one has read: none may pass it. */
#pragma hmpp order codelet, args[work].io=none
void order(int n, double x[n], double y[n], double work[n], double sums[n]) {
  for (int i = 0; i < n; i++)
    work[i] = x[i] * x[i];
  cblas_daxpy(n, 2, work, 1, y, -1);
  for (int i = 0; i < n; i++)
    x[i] = work[i] + y[i];
  for (int i = 1; i < n; i++) {
    sums[i] = cblas_ddot(i, x, 1, sums, 1) / n;
    x[i] += sums[i];
  }
}

#pragma hmpp first codelet
#pragma hmpp second codelet
void smooth(int n, double x[n]) {
  fftw_complex spectrum[n / 2 + 1];
  fftw_plan there = fftw_plan_dft_r2c_1d(n, x, spectrum, FFTW_ESTIMATE);
  fftw_plan back = fftw_plan_dft_c2r_1d(n, spectrum, x, FFTW_ESTIMATE);
  fftw_execute(there);
  for (int k = 0; k <= n / 2; k++) {
    spectrum[k][0] /= n + k;
    spectrum[k][1] /= n + k;
  }
  fftw_execute(back);
  cblas_daxpy(n / 2, cblas_ddot(n, x, 1, x, 1) / n / n, x, 2, x + 1, 2);
  fftw_destroy_plan(there);
  fftw_destroy_plan(back);
}

enum { ROUNDS = 20 };

static void *smooth_in_thread(void *x) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma hmpp second callsite
    smooth(N - round, x);
  }
  return NULL;
}

static void check_threads(void) {
  double *x = noise(N), *y = copy_of(x, N), *wanted = copy_of(x, N);
  /* Only codelets take turns at FFTW's planner, so plain code has one thread. */
#ifdef __HMPP
  pthread_t thread;
  pthread_create(&thread, NULL, smooth_in_thread, y);
#else
  smooth_in_thread(y);
#endif
  for (int round = 0; round < ROUNDS; round++) {
#pragma hmpp first callsite
    smooth(N - round, x);
  }
#ifdef __HMPP
  pthread_join(thread, NULL);
#endif
  for (int round = 0; round < ROUNDS; round++)
    smooth(N - round, wanted);
  compare(x, wanted, N);
  printf("the threads' bits are %s\n", memcmp(x, y, N * sizeof *x) ? "different" : "the same");
}

static void check_steering(void) {
  double(*a)[N] = (double(*)[N])noise(N * N), *u = noise(2 * N), *wanted = copy_of(u, 2 * N);
  int lengths[2] = {20, 7}, steps;
#pragma hmpp steer callsite
  steps = steer(N, lengths, a, u, u + N);
  printf("%d steps, and %d\n", steps, steer(N, lengths, a, wanted, wanted + N));
  compare(u, wanted, 2 * N);
}

static void check_order(void) {
  double *v = noise(3 * N), *wanted = copy_of(v, 3 * N), work[N];
  order(N, wanted, wanted + N, work, wanted + 2 * N);
#pragma hmpp order callsite
  order(N, v, v + N, work, v + 2 * N);
  compare(v, wanted, 3 * N);
}

static void check_region(void) {
  double *x = noise(N), squares = 0, found;
  for (int i = 0; i < N; i++)
    squares += 4 * x[i] * x[i];
  fftw_plan plan;
#pragma hmpp twice region
  {
    for (int i = 0; i < N; i++)
      x[i] *= 2;
    plan = fftw_plan_dft_1d(N / 2, (fftw_complex *)x, (fftw_complex *)x, -1, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    found = cblas_ddot(N, x, 1, x, 1) / (N / 2);
  }
  compare(&found, &squares, 1);
}
#endif

int main(void) {
  check_solve();
#ifndef ONLY_SOLVE
  check_steering();
  check_order();
  check_threads();
  check_region();
#endif
  report("between loops");
}
