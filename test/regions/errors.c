// RUN: not %hmppc --target=cpu %cc -c %s -o %t.o 2>&1 | FileCheck %s

void lists(int n, float *a) {
  enum { LIMIT = 3 };
  // CHECK: errors.c:[[@LINE+2]]:{{.*}} error: 'nowhere' is not a variable here
  // CHECK: errors.c:[[@LINE+1]]:{{.*}} error: 'LIMIT' is not a variable here
#pragma hmpp region, private(nowhere, i, LIMIT)
  for (int i = 0; i < n; i++)
    a[i] = LIMIT;
  // CHECK-NOT: 'i'
}
