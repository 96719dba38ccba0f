// RUN: %hmppc --target=cpu --no-auto --dump-after=lower %cc -fsyntax-only %s 2>&1 \
// RUN:   | grep -v pragma | FileCheck %s

// CHECK-LABEL: void triangle(
// CHECK: for (int j = 0; j < n; j++)
// CHECK-NEXT: for (int i = 0; i < n; i++)
// CHECK-NEXT: if (j < i + 1)
#pragma hmpp triangle codelet
void triangle(int n, float a[n][n]) {
#pragma hmppcg permute j, i
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i][j] = 0;
}

// CHECK-LABEL: void tiled(
// CHECK: for (long i_tile = 0{{L?}}; i_tile < n; i_tile += 4)
// CHECK-NEXT: for (long j_tile = 0{{L?}}; j_tile < n; j_tile += 8)
// CHECK-NEXT: for (int i = i_tile; i < {{.*}}i_tile + 4
// CHECK: for ({{.*}}j_tile + 8
#pragma hmpp tiled codelet
void tiled(int n, const float a[n][n], float b[n][n]) {
#pragma hmppcg tile i:4, j:8
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j][i] = a[i][j];
}

// CHECK-LABEL: void collapsed(
// CHECK: for (long i_j = 0{{L?}}; i_j < 60{{L?}}; i_j++)
// CHECK-NEXT: i = i_j / 12;
// CHECK-NEXT: j = i_j % 12;
#pragma hmpp collapsed codelet
void collapsed(float a[5][12]) {
#pragma hmppcg collapse(2)
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 12; j++)
      a[i][j] = 0;
}

// CHECK-LABEL: void jammed(
// CHECK: for ({{.*}}i_rest
// CHECK-NEXT: sum_0 = 0.0f;
// CHECK-NEXT: sum_1 = 0.0f;
// CHECK-NEXT: for (int k
// CHECK-NEXT: sum_0 += a[i][k];
// CHECK-NEXT: sum_1 += a[i + 1][k];
// CHECK: for (int i = i_rest; i < n; i++)
#pragma hmpp jammed codelet
void jammed(int n, const float a[n][n], float y[n]) {
#pragma hmppcg unroll 2, jam
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < n; k++)
      sum += a[i][k];
    y[i] = sum;
  }
}

// CHECK-LABEL: void one_level(
// CHECK: for (int j
// CHECK-NEXT: for (int k
// CHECK-NEXT: a[i][j][k] =
// CHECK-NEXT: for (int k
// CHECK-NEXT: a[i + 1][j][k] =
// CHECK-NOT: for (int i
#pragma hmpp one_level codelet
void one_level(int n, float a[n][n][n]) {
#pragma hmppcg unroll 2, jam(1), noremainder
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < n; k++)
        a[i][j][k] = a[i][j][k - 1];
}

// CHECK-LABEL: void guarded(
// CHECK: for (long i_group
// CHECK-NEXT: a[{{.*}}] +=
// CHECK-NEXT: if (i_group * 2 + 1 <
// CHECK-NEXT: a[{{.*}}] +=
// CHECK-NOT: for (
#pragma hmpp guarded codelet
void guarded(int n, float a[n]) {
#pragma hmppcg unroll 2, guarded
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}
