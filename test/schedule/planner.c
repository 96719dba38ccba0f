// RUN: %hmppc --target=emulator --print-schedule %cc -fsyntax-only %s 2>&1 | FileCheck %s
// RUN: %hmppc --target=emulator --print-schedule --no-auto %cc -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAIN

// CHECK-LABEL: schedule of columns for cuda
// CHECK-NEXT: permute j, i (line {{[0-9]+}}, planner)
// CHECK-NEXT: nest
// CHECK-NEXT: j: Y, 8 threads
// CHECK-NEXT: i: X, 32 threads
// CHECK-LABEL: schedule of columns for cpu
// CHECK: j: all threads
// CHECK-NEXT: inner loop i: vector
// PLAIN-LABEL: schedule of columns for cuda
// PLAIN-NEXT: nest
// PLAIN-NEXT: i: Y, 4 threads
// PLAIN-NEXT: j: X, 32 threads
#pragma hmpp columns codelet
void columns(int n, float a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] *= 2;
}

// CHECK-LABEL: schedule of fixed_order for cuda
// CHECK-NEXT: permute i, j (line {{[0-9]+}}, directive)
// CHECK-NEXT: nest
// CHECK-NEXT: i: Y
// CHECK-NEXT: j: X
// CHECK-LABEL: schedule of fixed_order for cpu
// CHECK-NOT: permute
// CHECK: j: all threads
#pragma hmpp fixed_order codelet
void fixed_order(int n, float a[n][n]) {
#pragma hmppcg(CUDA) permute i, j
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[j][i] *= 2;
}

// CHECK-LABEL: schedule of product for cuda
// CHECK-NEXT: distribute i
// CHECK-NEXT: permute i, j, k
// CHECK-NEXT: nest
// CHECK-NEXT: i: Y
// CHECK-NEXT: j: X
// CHECK: nest
// CHECK-NEXT: i: Y
// CHECK-NEXT: j: X
// CHECK-NEXT: tiles of 128x128 over i and j
// PLAIN-LABEL: schedule of product for cuda
// PLAIN-NEXT: nest
// PLAIN-NEXT: i: X, 128 threads
// PLAIN-NEXT: schedule of product for cpu
#pragma hmpp product codelet
void product(int n, const float a[n][n], const float b[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i][j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
  }
}

// CHECK-LABEL: schedule of flattened for cuda
// CHECK-NEXT: nest
// CHECK-NEXT: k: Z
// CHECK-NEXT: j: Y
// CHECK-NEXT: i: X
#pragma hmpp flattened codelet
void flattened(int nx, int ny, int nz, float a[nz * (ny + 2) * (nx + 2)]) {
  int pitch = nx + 2;
  for (int k = 0; k < nz; k++)
    for (int j = 1; j <= ny; j++) {
      int row = (k * (ny + 2) + j) * pitch;
      for (int i = 1; i <= nx; i++)
        a[row + pitch - 1 - i] += 1;
    }
}

// CHECK-LABEL: schedule of red_black for cuda
// CHECK-NEXT: nest
// CHECK-NEXT: j: Y
// CHECK-NEXT: i: X
#pragma hmpp red_black codelet
void red_black(int n, float a[n][n]) {
  for (int colour = 0; colour < 2; colour++)
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        if ((i + j) % 2 == colour)
          a[j][i] = a[j - 1][i] + a[j][i + 1];
}

// CHECK-LABEL: schedule of scatter for cuda
// CHECK-NEXT: schedule of scatter for cpu
#pragma hmpp scatter codelet
void scatter(int n, const int to[n], float a[n]) {
  for (int i = 0; i < n; i++)
    a[to[i]] = i;
}

// Claims that can be neither proved nor refuted stand.
// CHECK-LABEL: schedule of trusted for cuda
// CHECK-NEXT: nest
// CHECK-NEXT: i: X
// CHECK: nest
// CHECK-NEXT: i: X
#pragma hmpp trusted codelet
void trusted(int n, const int to[n + 1], float a[n]) {
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    a[to[i]] += 1;
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    for (int j = to[i]; j < to[i + 1]; j++)
      a[j] *= 2;
}

// In a fixed order, a third loop joins the grid only if that is better for the warp.
// CHECK-LABEL: schedule of planes for cuda
// CHECK: nest
// CHECK-NEXT: j: Y
// CHECK-NEXT: i: X
// CHECK: nest
// CHECK-NEXT: p: Z
#pragma hmpp planes codelet
void planes(int n, float a[n][n][n]) {
#pragma hmppcg permute j, i, p
  for (int p = 0; p < n; p++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        a[p][j][i] = 0;
#pragma hmppcg permute p, j, i
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++)
        a[p][j][i] += 1;
}

// CHECK-LABEL: schedule of in_order for cuda
// CHECK-NEXT: nest
// CHECK-NEXT: i: X, 24 threads
#pragma hmpp in_order codelet
void in_order(int n, float a[n][n]) {
#pragma hmppcg grid blocksize 8x3
#pragma hmppcg noParallel
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[j][i] = 0;
}
