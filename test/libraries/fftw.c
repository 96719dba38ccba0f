// Each kind of transform, with both of FFTW's types for complex numbers.
// REQUIRES: libraries
// RUN: rm -rf %t.programs && %check-program %s -lfftw3
// expect: ran:fftw
//
// The CUDA version, with no GPU. The mock runs no kernels, which only the last cases need.
// RUN: %if nvcc %{ bash %S/Inputs/with_stand_ins.sh %t.mock %t.programs/*/program | FileCheck %s %}
// CHECK-COUNT-2: cases, 0 wrong
//
// RUN: %check-program %s -DSINGLE -lfftw3f

#include "Inputs/compare.h"
#ifdef SINGLE
#include <complex.h>
#define FFTW(name) fftwf_##name
#define ELEMENTS_IN_PAIR 1
#else
#define FFTW(name) fftw_##name
#define ELEMENTS_IN_PAIR 2
#endif
#include <fftw3.h>

typedef FFTW(complex) pair;
typedef FFTW(plan) plan;

static void once(plan made) {
  FFTW(execute)(made);
  FFTW(destroy_plan)(made);
}

#pragma hmpp apart codelet
void apart(int rank, int p, int r, int c, int sign, const pair *in, pair *out) {
  if (rank == 1)
    once(FFTW(plan_dft_1d)(c, (pair *)in, out, sign, FFTW_ESTIMATE));
  else if (rank == 2)
    once(FFTW(plan_dft_2d)(r, c, (pair *)in, out, sign, FFTW_ESTIMATE));
  else
    once(FFTW(plan_dft_3d)(p, r, c, (pair *)in, out, sign, FFTW_ESTIMATE));
}

#pragma hmpp within codelet
void within(int p, int r, int c, int sign, pair *data) {
  once(FFTW(plan_dft_3d)(p, r, c, data, data, sign, FFTW_ESTIMATE));
}

/* With an odd `skip`, the real array is not aligned as cuFFT needs. */
#pragma hmpp from_real codelet, args[in].size={skip + p * r * c}, &
#pragma hmpp from_real args[out].size={p * r * (c / 2 + 1), ELEMENTS_IN_PAIR}
void from_real(int rank, int p, int r, int c, int skip, real *in, pair *out) {
  plan made = NULL;
  if (rank == 1)
    made = FFTW(plan_dft_r2c_1d)(c, in + skip, out, FFTW_ESTIMATE);
  if (rank == 2)
    made = FFTW(plan_dft_r2c_2d)(r, c, in + skip, out, FFTW_ESTIMATE);
  if (!made)
    made = FFTW(plan_dft_r2c_3d)(p, r, c, in + skip, out, FFTW_ESTIMATE);
  if (made != NULL)
    once(made);
}

#pragma hmpp to_real codelet
void to_real(int rank, int p, int r, int c, int skip, pair *in, real *out) {
  if (rank == 1)
    once(FFTW(plan_dft_c2r_1d)(c, in, out + skip, FFTW_ESTIMATE | FFTW_PRESERVE_INPUT));
  else if (rank == 2)
    once(FFTW(plan_dft_c2r_2d)(r, c, in, out + skip, FFTW_ESTIMATE));
  else
    once(FFTW(plan_dft_c2r_3d)(p, r, c, in, out + skip, FFTW_ESTIMATE));
}

#pragma hmpp padded codelet
void padded(int forward, int p, int r, int c, int skip, real *data) {
  real *start = data + skip;
  if (forward)
    once(FFTW(plan_dft_r2c_3d)(p, r, c, start, (pair *)start, FFTW_ESTIMATE));
  else
    once(FFTW(plan_dft_c2r_3d)(p, r, c, (pair *)start, start, FFTW_ESTIMATE));
}

/* Measuring overwrites `row`, but nothing that the code has stored since. One variable holds two
   plans in turn, and one plan serves many arrays. */
#pragma hmpp rows codelet
void rows(int count, int n, const real in[count][n], real out[count][n]) {
  real row[n];
  pair spectra[count][n / 2 + 1];
  plan each;
  each = FFTW(plan_dft_r2c_1d)(n, row, spectra[0], FFTW_MEASURE | FFTW_UNALIGNED);
  for (int i = 0; i < count; i++) {
    for (int j = 0; j < n; j++)
      row[j] = in[i][j] * j;
    FFTW(execute_dft_r2c)(each, row, spectra[i]);
  }
  FFTW(destroy_plan)(each);
  each = FFTW(plan_dft_c2r_1d)(n, spectra[0], row, FFTW_ESTIMATE | FFTW_UNALIGNED);
  for (int i = 0; i < count; i++)
    FFTW(execute_dft_c2r)(each, spectra[i], out[i]);
  FFTW(destroy_plan)(each);
}

static void check_complex(int rank, int p, int r, int c, int sign) {
  long count = 2L * p * r * c;
  real *in = noise(count), *out = noise(count), *wanted = noise(count);
  apart(rank, p, r, c, sign, (pair *)in, (pair *)wanted);
#pragma hmpp apart callsite
  apart(rank, p, r, c, sign, (pair *)in, (pair *)out);
  compare(out, wanted, count);
#pragma hmpp within callsite
  within(p, r, c, sign, (pair *)in);
  compare(in, wanted, count);
}

/* The spectra are noise, and so are those of no real array. */
static void check_real(int rank, int p, int r, int c, int skip) {
  long reals = (long)p * r * c, pitch = 2 * (c / 2 + 1), halves = (long)p * r * pitch;
  real *in = noise(skip + reals), *out = noise(halves), *wanted = noise(halves + skip);
  from_real(rank, p, r, c, skip, in, (pair *)wanted);
#pragma hmpp from_real callsite
  from_real(rank, p, r, c, skip, in, (pair *)out);
  compare(out, wanted, halves);

  real *spectrum = noise(halves), *kept = copy_of(spectrum, halves);
#pragma hmpp to_real callsite
  to_real(rank, p, r, c, skip, (pair *)spectrum, in);
  if (rank == 1)
    compare(spectrum, kept, halves);
  to_real(rank, p, r, c, skip, (pair *)kept, wanted);
  compare(in + skip, wanted + skip, reals);

  for (int forward = 0; forward < 2; forward++) {
    real *data = noise(skip + halves), *plain = copy_of(data, skip + halves);
    padded(forward, p, r, c, skip, plain);
#pragma hmpp padded callsite
    padded(forward, p, r, c, skip, data);
    for (long at = 0; !forward && at < halves; at++)
      if (at % pitch >= c)
        data[skip + at] = plain[skip + at] = 0;
    compare(data, plain, skip + halves);
  }
}

static void check_rows(int count, int n) {
  real *in = noise(count * n), *out = noise(count * n), *wanted = noise(count * n);
  rows(count, n, (void *)in, (void *)wanted);
#pragma hmpp rows callsite
  rows(count, n, (void *)in, (void *)out);
  compare(out, wanted, count * n);
}

int main(void) {
  static const int shapes[][4] = {{1, 1, 1, 1}, {1, 1, 1, 2},  {1, 1, 1, 15}, {1, 1, 1, 8192},
                                  {1, 1, 1, 262}, {2, 1, 6, 9}, {2, 1, 32, 64}, {2, 1, 5, 1},
                                  {3, 4, 5, 6}, {3, 3, 1, 7},  {3, 16, 8, 32}};
  enum { SHAPES = sizeof shapes / sizeof *shapes };
  for (int at = 0; at < 2 * SHAPES; at++) {
    const int *shape = shapes[at / 2];
    check_complex(shape[0], shape[1], shape[2], shape[3], at % 2 ? FFTW_FORWARD : FFTW_BACKWARD);
  }
  report("complex");
  for (int at = 0; at < 2 * SHAPES; at++) {
    const int *shape = shapes[at / 2];
    check_real(shape[0], shape[1], shape[2], shape[3], at % 2);
  }
  report("real");
  check_rows(5, 12);
  FFTW(cleanup)();
  check_rows(4, 9);
  report("rows");
}
