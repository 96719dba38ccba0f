// A host function that `native` binds runs on copies where the card is not CUDA's.
// REQUIRES: opencl
// RUN: %hmppc --target=opencl,hip --explain gcc -w %s -o %t 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: HMPP_TARGET=opencl HMPP_LOG=1 %t 2>&1 | FileCheck %s --implicit-check-not='download b'
#include <stdio.h>

enum { N = 500 };

static void reverse(const int *from, const int *end, int *to) {
  while (end != from)
    *to++ = *--end;
}

#pragma hmpp work codelet, args[b].io=in
static void work(int a[N], int b[N]) {
#pragma hmppcg native reverse=reverse_on_card
  for (int i = 0; i < N; i++)
    a[i] = i;
  // Calls in a row share their copies.
  // WHY: :[[#@LINE+4]]:5: remark: opencl: 'reverse' runs on the host, on copies of its arrays
  // CHECK: download b on opencl
#pragma hmppcg noParallel
  for (int half = 0; half < 2; half++)
    reverse(a + half * N / 2, a + (half + 1) * N / 2, b + half * N / 2);
  // CHECK: upload b on opencl
  // CHECK-NOT: upload a
  for (int i = 0; i < N; i++)
    a[i] += 1000 * b[i];
}

int main(void) {
  static int a[N], b[N];
#pragma hmpp work callsite
  work(a, b);
  // CHECK: {{^}}249000 250499
  printf("%d %d\n", a[0], a[N - 1]);
}
