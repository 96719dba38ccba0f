// RUN: %hmppc --target=emulator gcc -Werror -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s --strict-whitespace --implicit-check-not=warning:
// RUN: %hmppc --target=cpu gcc -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=QUIET --allow-empty
// RUN: %hmppc --target=emulator gcc -Wno-hmpp-double-promotion -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=QUIET --allow-empty
// RUN: not %hmppc --target=emulator gcc -Werror=hmpp-double-promotion -fsyntax-only %s
// QUIET-NOT: warning
#include <math.h>

#define HALF(x) (0.5 * (x))
#define SQUARE(x) ((x) * (x))

static float third(float x) { return x / 3.0; }

#pragma hmpp accidents codelet, target=CUDA
void accidents(int n, float a, const float x[n], float y[8][n]) {
  a = a * 0.1;
  for (int i = 0; i < n; i++) {
    y[0][i] = 2.0 * x[i] + sqrt(x[i]);
    // CHECK: :[[#@LINE-1]]:15: warning: '2.0' is a 'double', so this arithmetic on 'float' is done in double precision, which is slower on a GPU [-Whmpp-double-promotion]
    // CHECK-NEXT: |     y[0][i] = 2.0 * x[i] + sqrt(x[i]);
    // CHECK-NEXT: |               ^
    // CHECK-NEXT: |                  f             f{{$}}
    y[1][i] *= M_PI;
    // CHECK: :[[#@LINE-1]]:16: warning: 'M_PI' is a 'double'
    // CHECK: |                (float){{$}}
    if (exp(x[i]) <
        SQUARE(a + 1.))
      y[2][i] = HALF(x[i]);
    // CHECK: :[[#@LINE-3]]:9: warning: 'exp' takes and returns 'double'
    // CHECK: :[[#@LINE-3]]:22: note: the fix goes on here
    // CHECK: |                      f{{$}}
    // CHECK: :[[#@LINE-4]]:17: warning: '0.5' is a 'double'
    // CHECK-NEXT: HALF
    // CHECK-NEXT: ^
    // CHECK-NEXT: :13:42: warning: '3.0' is a 'double'
    y[3][i] = third(x[i]) + third(a);
  }
}

#pragma hmpp meant codelet, target=CUDA
double meant(int n, double a, const float x[n], float y[8][n], double z[n]) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    sum += 2.0 * x[i];
    z[i] = sqrt(x[i]);
    y[0][i] = 2.0 * a * x[i];
    y[1][i] = (float)(0.1 * x[i]);
    y[2][i] = sqrt((double)x[i]);
    y[3][i] = x[i] > 0.0 ? fabs(x[i]) : 1.0 / 3;
    y[4][i] = 2.0f * sqrtf(x[i]);
    y[5][i] = x[i] / (x[0] + 1e-60);
    y[6][i] = 1e60 * x[i] * x[i];
  }
  return sum;
}
