// Each malformed loop directive gets one error, at the token at fault.
// RUN: not %hmppc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not=error:

#pragma hmpp k codelet
void kernel(int n, float a[n]) {
// CHECK: :[[#@LINE+1]]:16: error: unknown loop directive 'paralel'
#pragma hmppcg paralel
// CHECK: :[[#@LINE+1]]:16: error: unknown loop directive 'grid size'
#pragma hmppcg grid size 32x4
// CHECK: :[[#@LINE+1]]:16: error: unknown target 'GPU'
#pragma hmppcg(GPU) parallel
// CHECK: :[[#@LINE+1]]:33: error: expected one of the operators + * min max & | ^ && ||, not '-'
#pragma hmppcg parallel, reduce(-:s)
// CHECK: :[[#@LINE+1]]:28: error: 'noparallel' does not take 'jam'
#pragma hmppcg noParallel, jam
// CHECK: :[[#@LINE+1]]:22: error: expected an integer expression
#pragma hmppcg unroll
// CHECK: :[[#@LINE+1]]:23: error: '2.5' is not an integer
#pragma hmppcg unroll 2.5
// CHECK: :[[#@LINE+1]]:23: error: '99999999999999999999' is not an integer of at most 64 bits
#pragma hmppcg unroll 99999999999999999999
// CHECK: :[[#@LINE+1]]:35: error: 'noremainder' contradicts 'guarded'
#pragma hmppcg unroll 4, guarded, noremainder
// CHECK: :[[#@LINE+1]]:30: error: 'i' is named twice
#pragma hmppcg permute i, j, i
// CHECK: :[[#@LINE+1]]:30: error: a grid has at most three axes
#pragma hmppcg gridify(a,b,c,d)
// CHECK: :[[#@LINE+1]]:34: error: expected a number of threads
#pragma hmppcg grid blocksize 32x
// CHECK: :[[#@LINE+1]]:31: error: a block has at most three dimensions
#pragma hmppcg grid blocksize 2x2x2x2
// CHECK: :[[#@LINE+1]]:23: error: expected an integer expression
#pragma hmppcg tile i:
// CHECK: :[[#@LINE+1]]:32: error: expected '$1', '$2' or the like
#pragma hmppcg block mapping a[i] S[i]
// CHECK: :[[#@LINE+1]]:34: error: expected '<-', not '='
#pragma hmppcg block update S[:] = a[i-1:i+1]
// CHECK: :[[#@LINE+1]]:22: error: expected '=', not '1'
#pragma hmppcg set t 1

#define X4(e) ((((e))))
#define X16(e) X4(X4(X4(X4(e))))
#define X256(e) X16(X16(X16(X16(X16(X16(X16(X16(X16(X16(X16(X16(X16(X16(X16(X16(e))))))))))))))))
// CHECK: :[[#@LINE+1]]:23: error: this expression is nested too deeply
#pragma hmppcg unroll X256(2)
#define TWICE(e) e + e
#define MANY(e) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(e))))))
// CHECK: :[[#@LINE+1]]:33: error: this expression is too long
#pragma hmppcg unroll MANY(MANY(1))
  for (int i = 0; i < n; i++)
    a[i] = 0;
}
