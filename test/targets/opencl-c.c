// What OpenCL C lacks: bit-fields, and pointers that may lead to two kinds of memory or outlast
// their kernel.
// expect: parallel
// RUN: %check-program %s
// RUN: rm -rf %t && %hmppc --target=opencl --explain --emit=%t gcc -fsyntax-only %s 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=BITS --implicit-check-not=' : 5;' < %t/opencl-c.cl
#include <stdio.h>

enum { N = 300 };

struct tight {
  char tag;
  unsigned across : 13;
  int wide : 27;
};
struct mixed {
  int negative : 5;
  unsigned : 0;
  _Bool flag : 1;
  short whole;
  struct tight inner;
};

// BITS: set_negative
#pragma hmpp bits codelet
static void bits(struct mixed x[N]) {
  for (int i = 0; i < N; i++) {
    x[i].negative -= i;
    x[i].flag = x[i].negative < 0;
    x[i].inner.across += 40 * i;
    x[i].inner.wide = -(1 << 20) * x[i].negative;
  }
}

// CHECK: remark: opencl: that plan has pointers which this target cannot express
#pragma hmpp either codelet
static void either(int x[N], const int y[N]) {
  for (int i = 0; i < N; i++) {
    int own[2] = {i, -i};
    const int *from = y[i] % 3 ? &y[N - 1 - i] : &own[1];
    x[i] = *from;
  }
}

int main(void) {
  static struct mixed records[N];
  static int x[N], y[N];
  for (int i = 0; i < N; i++)
    records[i] = (struct mixed){3, 0, y[i] = 7 * i, {'a', 5, 0}};
#pragma hmpp bits callsite
  bits(records);
#pragma hmpp either callsite
  either(x, y);
  for (int i = 0; i < N; i += 7)
    printf("%d %d %d %c %d %d %d\n", records[i].negative, records[i].flag, records[i].whole,
           records[i].inner.tag, records[i].inner.across, records[i].inner.wide, x[i]);
}
