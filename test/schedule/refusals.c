// Each check refuses what it must, names both accesses, and lets its near miss pass.
// RUN: %hmppc --target=emulator %cc -fsyntax-only %s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:

#pragma hmpp parallel codelet
void parallel(int n, int a[n + 1]) {
  // CHECK: :[[@LINE+3]]:{{[0-9]+}}: warning: 'parallel' would change the result, and is not applied: 'a[i - 1]' is read after 'a[i]' is written [-Whmpp-illegal-directive]
  // CHECK: :[[@LINE+4]]:{{[0-9]+}}: note: 'a[i]' is written here in one iteration
  // CHECK: :[[@LINE+3]]:{{[0-9]+}}: note: 'a[i - 1]' is read here in a later one
#pragma hmppcg parallel
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1];
#pragma hmppcg parallel
  for (int i = 1; i < n; i += 2)
    a[i] = a[i - 1];
#pragma hmppcg parallel, unchecked
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel
  for (int i = 1; i < n; i++)
    if (a[i] > 0)
      a[0] += a[i];
}

#pragma hmpp reduce codelet
int reduce(int n, const int a[n]) {
  int s = 1;
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: warning: 'parallel' would change the result
  // CHECK: :[[@LINE+3]]:{{[0-9]+}}: note: this is not a step of the reduction of 's'
#pragma hmppcg parallel, reduce(+:s)
  for (int i = 0; i < n; i++)
    s = s * 2 + a[i];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'parallel' would change the result
#pragma hmppcg parallel, reduce(max:s)
  for (int i = 0; i < n; i++)
    s = a[i] < s ? a[i] : s;
#pragma hmppcg parallel, reduce(min:s)
  for (int i = 0; i < n; i++)
    s = a[i] < s ? a[i] : s;
  return s;
}

#pragma hmpp permute codelet
void permute(int n, int a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'permute' would change the result, and is not applied: 'a[i - 1][j + 1]' is read after 'a[i][j]' is written
#pragma hmppcg permute j, i
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = a[i - 1][j + 1];
#pragma hmppcg permute j, i
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = a[i - 1][j - 1];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'permute' would change the result
#pragma hmppcg permute j, i
  for (int i = 1; i < n; i++) {
    a[i][0] = a[i - 1][n - 1];
    for (int j = 1; j < n; j++)
      a[i][j] += a[i][0];
  }
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'permute' is not applied: the bounds of 'j' are not linear in the outer counters [-Whmpp-ignored-directive]
#pragma hmppcg permute j, i
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i * i; j++)
      a[i][j] = 0;
}

#pragma hmpp jam codelet
void jam(int n, int a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'jam' would change the result
#pragma hmppcg unroll 3, jam
  for (int i = 2; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      a[i][j] = a[i - 2][j + 1];
#pragma hmppcg unroll 2, jam
  for (int i = 2; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      a[i][j] = a[i - 2][j + 1];
}

#pragma hmpp staging codelet
void staging(int n, const int in[n][n], int a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'cache' is not applied: the kernel writes 'a', so a copy would go stale
#pragma hmppcg cache(a)
  for (int i = 0; i < n; i++)
    a[0][i] += a[1][i];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'cache' is not applied: what a block reads through 'in[k][i]' is not a box of fixed size
#pragma hmppcg cache(in)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      a[0][i] += in[k][i];
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'cache' is not applied: 'in_shared' needs 102400 bytes of shared memory, and a block has 49152 left
#pragma hmppcg cache(in)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 200; k++)
      a[0][i] += in[k][i];
#pragma hmppcg block scratch S[BS(i)+1]
  for (int i = 1; i < n - 1; i++) {
#pragma hmppcg block mapping in[$1][$2] S[$2%(BS(i)+1)]
#pragma hmppcg block update S[:] <- in[0][i:i+1]
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'block mapping' is not applied: 'in[0][i - 1]' may lie outside what 'block update' has copied
    a[0][i] = in[0][i - 1] + in[0][i + 1];
#pragma hmppcg end block mapping in
  }
#pragma hmppcg block scratch S[BS(i)]
  for (int i = 0; i < n; i++) {
#pragma hmppcg block mapping in[$1][$2] S[$2]
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'block update' is not applied: the mapping may place an element outside 'S'
#pragma hmppcg block update S[:] <- in[0][i:i]
    a[0][i] = in[0][i];
#pragma hmppcg end block mapping in
  }
}

static int power(int x, int n) {
  int result = 1;
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: this directive is not applied: 'power' is called within an expression
#pragma hmppcg unroll 2
  for (int i = 0; i < n; i++)
    result *= x;
  return result;
}

#pragma hmpp helper codelet
void helper(int n, int a[n]) {
  for (int i = 0; i < n; i++)
    a[i] += power(i, n);
}
