// `pipeline`, `constantmemory` and `registers`.
// RUN: %check-program %s --gpu-arch=sm_75,sm_90
// RUN: %hmppc --target=emulator -O0 --emit=%t.d -c %s -o %t.o
// RUN: cat %t.d/*.cu | FileCheck %s
/* expect: parallel shared ran:product_ ran:filter_ */
#include <stdio.h>

enum { N = 37, LONG = 500 };
static const short bias[2][3] = {{1, 2, 3}, {4, 5, 6}};

// CHECK: union hmpp_constant_memory {
// CHECK: __align__(16) float w[5];
// CHECK: __align__(16) short bias[2][3];
// CHECK: __constant__ hmpp_constant_memory hmpp_constants;

// CHECK: __maxnreg__(64)
// CHECK-NEXT: {{^}}product_
// CHECK: __shared__ __align__(16) float a_shared[3][16][8];
// CHECK: hmpp_start_copy<1>(&a_shared[stage]
// CHECK: hmpp_commit_copies();
// CHECK: hmpp_start_copy<1>(&b_shared[freed]
// CHECK: hmpp_await_copies<2>();
// CHECK-NEXT: __syncthreads();
// CHECK: a_shared[stage]
#pragma hmpp product codelet, target=CUDA
void product(int n, int depth, const float a[N][N], const double b[N][N], float c[N][N]) {
#pragma hmppcg gridify(i, j), blocksize 16x8
#pragma hmppcg unroll i:2, jam
#pragma hmppcg registers(64)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
#pragma hmppcg tile k:8
#pragma hmppcg cache(a, b)
#pragma hmppcg pipeline(3)
      for (int k = 0; k < depth; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

// Bytes are too narrow to be copied in the background. The loop descends, and runs again.
// CHECK-LABEL: {{^}}letters_
// CHECK: text_shared[2][16];
// CHECK-NOT: hmpp_start_copy
// CHECK: hmpp_await_copies<1>();
#pragma hmpp letters codelet, target=CUDA
void letters(int n, const char text[n], int counts[n]) {
  for (int i = 0; i < n; i++) {
    unsigned hash = 0;
    if (i % 3)
      for (int round = 0; round < 2; round++) {
#pragma hmppcg tile k:16
#pragma hmppcg pipeline(2)
#pragma hmppcg cache(text)
        for (int k = n - 1; k >= 0; k--)
          hash = hash * 3 + (text[k] == i % 7);
      }
    counts[i] = hash % 1000;
  }
}

// Two labels run the one kernel at once, each with its own constants.
// CHECK-LABEL: {{^}}filter_
// CHECK: float *w = hmpp_constants.filter_{{.*}}.w;
#pragma hmpp first codelet, target=CUDA, args[out].io=out
#pragma hmpp second codelet, target=CUDA, args[out].io=out
void filter(int n, const float *w, const float in[n + 4], float out[n]) {
#pragma hmppcg constantmemory w, bias
  for (int i = 0; i < n; i++) {
    out[i] = bias[i % 2][i % 3];
    for (int k = 0; k < 5; k++)
      out[i] += w[k] * in[i + k];
  }
}

// C lets a caller pass more than is declared.
#pragma hmpp loose codelet, target=CUDA, args[w].size={taps}
void loose(int n, int taps, const float w[3], float out[n]) {
#pragma hmppcg constantmemory w
  for (int i = 0; i < n; i++)
    out[i] += w[i % taps];
}

float a[N][N], c[N][N], in[LONG + 4], out[2][LONG];
double b[N][N];
char text[N * 3];
int counts[N * 3];

int main(void) {
  float w[2][5] = {{1, 2, 3, 4, 5}, {-1, 0, 2, 0, 7}};
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i % 11, b[i / N][i % N] = i % 7, in[i % LONG] = i % 13, text[i % 111] = i % 9;
  for (int depth = 0; depth <= N; depth += depth < 10 ? 5 : 27) {
#pragma hmpp product callsite
    product(N, depth, a, b, c);
    double sum = 0;
    for (int i = 0; i < N * N; i++)
      sum += c[i / N][i % N] * (i % 17);
    printf("%.0f\n", sum);
  }
#pragma hmpp letters callsite
  letters(N * 3, text, counts);
#pragma hmpp first callsite, asynchronous
  filter(LONG, w[0], in, out[0]);
#pragma hmpp second callsite, asynchronous
  filter(LONG, w[1], in, out[1]);
#pragma hmpp second delegatedstore, args[out]
#pragma hmpp first delegatedstore, args[out]
  for (int taps = 2; taps <= 5; taps += 3) {
#pragma hmpp loose callsite
    loose(LONG, taps, w[0], out[0]);
  }
  double sum = 0;
  for (int i = 0; i < LONG; i++)
    sum += (out[0][i] + 3 * out[1][i] + counts[i % 111]) * (i % 19);
  printf("%.0f\n", sum);
}
