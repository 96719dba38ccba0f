// RUN: rm -rf %t && %hmppc --emit=%t %cc -c %s -o %t.o
// RUN: FileCheck %s < %t/kernels.cu
// RUN: FileCheck %s --check-prefix=LAUNCH < %t/kernels.launch.c
// REQUIRES: nvcc

// CHECK-LABEL: scale_{{[0-9]+}}(int n, float by, const float *__restrict__ x, float *__restrict__ y)
// CHECK-NEXT: const long i = (long)blockIdx.x * 128 + (int)threadIdx.x;
// CHECK-NEXT: if (i < n)
// CHECK-NEXT: y[i] = by * x[i];
// CHECK-NEXT: }
#pragma hmpp scale codelet
void scale(int n, float by, const float x[n], float y[n]) {
  for (int i = 0; i < n; i++)
    y[i] = by * x[i];
}

// CHECK-LABEL: layouts_{{[0-9]+}}(
// CHECK-NEXT: const long i = (long)blockIdx.x * 256 + (int)threadIdx.x * 2;
// CHECK-NEXT: x[i] = 1
// CHECK-NEXT: x[i + 1] = 1
// CHECK-LABEL: layouts_{{[0-9]+}}(
// CHECK-NEXT: const long i = (long)blockIdx.x * 256 + (int)threadIdx.x;
// CHECK-NEXT: x[i] += 2
// CHECK-NEXT: x[i + 128] += 2
#pragma hmpp layouts codelet
void layouts(int x[1024]) {
#pragma hmppcg unroll 2
  for (int i = 0; i < 1024; i++)
    x[i] = 1;
#pragma hmppcg unroll 2, split
  for (int i = 0; i < 1024; i++)
    x[i] += 2;
}

// The halo is found, and rows that a warp walks down are padded.
// CHECK-LABEL: turn_{{[0-9]+}}(
// CHECK: __shared__ __align__(16) float in_shared[34][9];
// CHECK-NOT: __syncthreads
// CHECK: in_shared[row][column] =
// CHECK: __syncthreads();
// CHECK-NEXT: if (j < n && i < n - 1)
// CHECK: in_shared[threadIdx.x][threadIdx.y]
// CHECK: in_shared[(int)threadIdx.x + 2][threadIdx.y]
#pragma hmpp turn codelet
void turn(int n, const float in[n][n], float out[n][n]) {
#pragma hmppcg gridify(j, i)
#pragma hmppcg cache(in)
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n - 1; i++)
      out[j][i] = in[i - 1][j] + in[i + 1][j];
}

// CHECK-LABEL: rows_{{[0-9]+}}(
// CHECK: float y_acc = 0 < n ? y[i] : 0.0f;
// CHECK-NEXT: for (int k
// CHECK-NEXT: y_acc +=
// CHECK-NEXT: if (0 < n)
// CHECK-NEXT: y[i] = y_acc;
#pragma hmpp rows codelet
void rows(int n, const float a[n][n], float y[n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      y[i] += a[k][i];
}

// The pivot stays on the device, and the host never waits for it.
// CHECK-LABEL: pivot_serial_{{[0-9]+}}
// CHECK: scale[0] = 1.0f / a[
// LAUNCH-LABEL: void pivot_body(
// LAUNCH: hmpprt_scratch(
// LAUNCH: for (int k = 0; k < n; k++)
// LAUNCH-NOT: hmpprt_fetch
// LAUNCH: hmpprt_launch({{.*}}_serial
// LAUNCH-NOT: hmpprt_fetch
// LAUNCH: hmpprt_launch(
#pragma hmpp pivot codelet
void pivot(int n, float a[n][n]) {
  for (int k = 0; k < n; k++) {
    float scale = 1 / a[k][k];
    for (int i = 0; i < n; i++)
      a[k][i] *= scale;
    a[n - 1][n - 1] += a[k][0];
  }
}

// A difference may cancel, so its product is rounded as the original's is.
// CHECK-LABEL: eliminate_{{[0-9]+}}(
// CHECK: y[i] -= __fmul_rn(a, x[i]);
// CHECK: x[i] += a * y[i];
#pragma hmpp eliminate codelet
void eliminate(int n, float a, float x[n], float y[n]) {
  for (int i = 0; i < n; i++) {
    y[i] -= a * x[i];
    x[i] += a * y[i];
  }
}
