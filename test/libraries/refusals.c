// What cannot be bound stays on the host, and a directive that a call refutes is not applied.
// REQUIRES: libraries
// RUN: %hmppc --target=emulator %cc -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not=error:

#include <cblas.h>
#include <fftw3.h>

#pragma hmpp unbound codelet
void unbound(int n, double x[n]) {
  // CHECK-DAG: :[[#@LINE+1]]:3: warning: {{.*}} 'cblas_dscal' has no binding, {{.*}} native
  cblas_dscal(n, 2, x, 1);
}

#pragma hmpp batch codelet
void batch(int n, fftw_complex x[n]) {
  // CHECK-DAG: :[[#@LINE+1]]:16: warning: {{.*}} 'fftw_plan_dft' has no binding
  fftw_execute(fftw_plan_dft(1, &n, x, x, FFTW_FORWARD, FFTW_ESTIMATE));
}

#pragma hmpp given codelet
// CHECK-DAG: :[[#@LINE+1]]:22: warning: {{.*}} the plan 'plan' belongs to the host; make and
void given(fftw_plan plan, fftw_complex x[8]) { fftw_execute_dft(plan, x, x); }

fftw_plan shared;
#pragma hmpp global codelet
// CHECK-DAG: warning: {{.*}} the plan 'shared' belongs to the host
void global(void) { fftw_execute(shared); }

#pragma hmpp table codelet
void table(int n, fftw_complex x[n]) {
  fftw_plan plans[2];
  for (int i = 0; i < 2; i++)
    // CHECK-DAG: :[[#@LINE+1]]:5: warning: {{.*}} keep each in a plain local variable
    plans[i] = fftw_plan_dft_1d(n, x, x, 2 * i - 1, FFTW_ESTIMATE);
  fftw_execute(plans[0]);
}

#pragma hmpp wise codelet
void wise(int n, fftw_complex x[n]) {
  // CHECK-DAG: :[[#@LINE+1]]:16: warning: {{.*}} 'FFTW_WISDOM_ONLY'
  fftw_execute(fftw_plan_dft_1d(n, x, x, FFTW_FORWARD, FFTW_WISDOM_ONLY));
}

#pragma hmpp claimed codelet
void claimed(int n, double x[n][n]) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} warning: 'parallel' is not applied: it calls 'cblas_daxpy'
#pragma hmppcg parallel
  for (int i = 1; i < n; i++)
    cblas_daxpy(n, 2, x[0], 1, x[i], 1);
}

struct pair { float a, b; };
void fill(float *to);
void rows(float **table);
struct pair both(float x);
void unknown();
#pragma hmppcg(CUDA) native fill=g1, rows=g2, both=g3, unknown=g4

#pragma hmpp unsized codelet
// CHECK-DAG: warning: codelet 'unsized' stays on the host: {{.*}}size
void unsized(float *x) { fill(x); }

#pragma hmpp nested codelet
void nested(float x[4]) {
  float *row = x;
  // CHECK-DAG: :[[#@LINE+1]]:8: warning: {{.*}} 'rows', which 'native' binds, takes a 'float **'
  rows(&row);
}

#pragma hmpp record codelet
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} warning: {{.*}} returns neither a number nor 'void'
void record(float x[4]) { x[0] = both(x[1]).a; }

#pragma hmpp old codelet
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} warning: {{.*}} has no fixed prototype at file scope
void old(float x[4]) { unknown(x); }

#pragma hmpp race codelet
void race(int n, float x[n]) {
  float one;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (int i = 0; i < n; i++) {
    fill(&one);
    x[i] = one;
  }
}

// Another function's directive binds nothing here.
float elsewhere(float x);
void plain(void) {
#pragma hmppcg native elsewhere=g5
}

#pragma hmpp scope codelet
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} warning: {{.*}} 'elsewhere' has no visible body
void scope(float x[4]) { x[0] = elsewhere(x[1]); }
