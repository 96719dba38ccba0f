// RUN: %hmppc --target=cpu --dump-after=normalise %cc -fsyntax-only %s 2>&1 | FileCheck %s

// CHECK-LABEL: void reused(
// CHECK-NOT: float t;
// CHECK: for (int i = 0; i < n; i++)
// CHECK-NEXT: float t = a[i];
// CHECK-NEXT: b[i] = t * t;
// CHECK-NEXT: float t_2 = b[i] + 1.0f;
// CHECK-NEXT: a[i] = t_2 / t_2;
#pragma hmpp reused codelet
void reused(int n, float a[n], float b[n]) {
  int i;
  float t;
  for (i = 0; i < n; i++) {
    t = a[i];
    b[i] = t * t;
    t = b[i] + 1;
    a[i] = t / t;
  }
}

// CHECK-LABEL: float last_value(
// CHECK: float [[OWN:t_2]] = a[i] * 2.0f;
// CHECK: if (i == n - 1)
// CHECK-NEXT: t = [[OWN]];
#pragma hmpp last_value codelet
float last_value(int n, float a[n]) {
  float t = 0;
  for (int i = 0; i < n; i++) {
    t = a[i] * 2;
    a[i] = t;
  }
  return t;
}

// CHECK-LABEL: void carried(
// CHECK-NEXT: float t = 0.0f;
// CHECK-NEXT: for
#pragma hmpp carried codelet
void carried(int n, float a[n]) {
  float t = 0;
  for (int i = 0; i < n; i++) {
    if (a[i] > 0)
      t = a[i];
    a[i] = t;
  }
}

// CHECK-LABEL: void work_array(
// CHECK-NEXT: for (int i
// CHECK-NEXT: float w[4];
#pragma hmpp work_array codelet
void work_array(int n, float a[n][4]) {
  float w[4];
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++)
      w[k] = a[i][k];
    for (int k = 0; k < 4; k++)
      a[i][k] = w[3 - k];
  }
}

// The last element of w comes from the iteration before.
// CHECK-LABEL: void partly_written(
// CHECK-NEXT: float w[4]
// CHECK-NEXT: for (int i
#pragma hmpp partly_written codelet
void partly_written(int n, float a[n][4]) {
  float w[4] = {0};
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 3; k++)
      w[k] = a[i][k];
    a[i][0] = w[3];
    w[3] = w[0];
  }
}

static void clear(int n, float *row) {
  for (int i = 0; i < n; i++) {
    if (row[i] < 0)
      continue;
    row[i] = 0;
  }
}

// CHECK-LABEL: void inlined(
// CHECK-NEXT: for (int j
// CHECK-NEXT: for (int i = 0; i < n; i++)
// CHECK-NEXT: if (!(a[{{.*}}j * n{{.*}} + i] < 0.0f))
// CHECK-NOT: continue
#pragma hmpp inlined codelet
void inlined(int n, float a[n * n]) {
  for (int j = 0; j < n; j++)
    clear(n, a + j * n);
}
