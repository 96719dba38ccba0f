/* A matrix product tuned by directives. A block of 16x16 threads computes 128x128 results, each
   thread 8x8 of them in registers, from slices of `a` and `b` in shared memory. */
#include "sgemm.h"

#ifndef BLOCK
#define BLOCK 16x16
#endif
#ifndef THREAD_ROWS
#define THREAD_ROWS 8
#endif
#ifndef THREAD_COLUMNS
#define THREAD_COLUMNS 8
#endif
#ifndef SLICE_DEPTH
#define SLICE_DEPTH 32
#endif

void sgemm(int rows, int columns, int depth, const float a[rows][depth],
           const float b[depth][columns], float c[rows][columns]) {
  /* `split` keeps neighbouring threads on neighbouring columns. */
#pragma hmppcg gridify(j, i), blocksize BLOCK
#pragma hmppcg unroll j:THREAD_ROWS, jam
#pragma hmppcg unroll i:THREAD_COLUMNS, split, jam
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < columns; i++) {
      float dot = 0.0f;
#pragma hmppcg tile k:SLICE_DEPTH
#pragma hmppcg cache(a, b)
      for (int k = 0; k < depth; k++)
        dot += a[j][k] * b[k][i];
      c[j][i] = dot;
    }
}
