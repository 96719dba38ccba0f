// Arithmetic that is not affine is no reason to trust a directive that it refutes, nor to refuse
// one that it does not.
// RUN: %hmppc --target=emulator %cc -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s
// RUN: %hmppc --target=emulator %cc -fsyntax-only %s 2>&1 | grep warning: | count 9

static int at(int i, int j, int n) { return i * n + j; }

#pragma hmpp refuted codelet, args[a].size={n * n}
void refuted(int n, long ln, unsigned un, int *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (long i = 1; i < ln; i++)
    for (int j = i; j < i + 2; j++)
      a[j] += 1;
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] += a[i * n + j - 1];
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'permute' would change the result
#pragma hmppcg permute j, i
  for (int i = 0; i < n - 1; i++)
    for (int j = 0; j <= n; j++)
      a[at(i, j, n)] = i;
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (long i = 1; i < ln; i++)
    for (long j = 0; j < ln; j++) {
      int cell = i * ln + j;
      a[cell] += a[cell - ln];
    }
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (unsigned u = un; u > 1; u--)
    if (u - 1 > 2)
      a[u] += a[u - 1];
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    a[i] = a[(i + 1) % n];
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * j] += 1;
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    a[i] = a[i ^ 1];
  // CHECK-DAG: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (int i = 1; i < n; i++) {
    if (i > 5) {
      if (i % 8 == 0)
        continue;
      a[i] *= 2;
    }
    a[i] += a[i - 1];
  }
}

#pragma hmpp sound codelet, args[a].size={n * n}
void sound(int n, int rows, int columns, int half, const int to[n], int *a) {
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i * (i + 1) / 2 + j] += 1;
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * rows + j * columns] += 1;
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    for (int j = 1; j <= n; j++)
      a[i * n + j] += 1;
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    if ((i ^ half) > i)
      a[i] += a[i ^ half];
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    a[to[i]] += 1;
  for (int level = 0; level < rows; level++) {
    int span = 1 << level;
#pragma hmppcg parallel
    for (int k = 0; k < n / 2; k++)
      a[k / span * 2 * span + k % span] += a[k / span * 2 * span + k % span + span];
#pragma hmppcg parallel
    for (int k = 0; k < n / span; k++)
      a[k * span] += 1;
  }
}
