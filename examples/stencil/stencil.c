/* The four functions have the same loops: only their directives differ. Build with --no-auto, or
   hmppc mends the loop order by itself. */
#include "stencil.h"

#ifndef CACHED_BLOCK
#define CACHED_BLOCK 32x8
#endif
#ifndef JAMMED_BLOCK
#define JAMMED_BLOCK 128x2
#endif
#ifndef JAMMED_ROWS
#define JAMMED_ROWS 12
#endif
#ifndef JAMMED_IS_CACHED
#define JAMMED_IS_CACHED 0
#endif

#define TAP(y, x) ((5 * (y) + (x) + 13) / 256.0f * in[p][j + (y)][i + (x)])
#define ROW(y) TAP(y, -2) + TAP(y, -1) + TAP(y, 0) + TAP(y, 1) + TAP(y, 2)
#define WEIGHTED_SUM (ROW(-2) + ROW(-1) + ROW(0) + ROW(1) + ROW(2))

/* Step 1. The two outer loops become the grid, so neighbouring threads are a whole row apart. */
void stencil_plain(int planes, int n, const float in[planes][n][n], float out[planes][n][n]) {
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < n - 2; j++)
      for (int p = 0; p < planes; p++)
        out[p][j][i] = WEIGHTED_SUM;
}

/* Step 2. Neighbouring threads read neighbouring elements. */
void stencil_permuted(int planes, int n, const float in[planes][n][n], float out[planes][n][n]) {
#pragma hmppcg permute j, i, p
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < n - 2; j++)
      for (int p = 0; p < planes; p++)
        out[p][j][i] = WEIGHTED_SUM;
}

/* Step 3. Each block of threads copies its patch of one plane into shared memory. */
void stencil_cached(int planes, int n, const float in[planes][n][n], float out[planes][n][n]) {
#pragma hmppcg permute p, j, i
#pragma hmppcg gridify(p, j, i), blocksize CACHED_BLOCK
#pragma hmppcg cache(in)
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < n - 2; j++)
      for (int p = 0; p < planes; p++)
        out[p][j][i] = WEIGHTED_SUM;
}

/* Step 4. Each thread computes several rows, and reads what they share only once. Its registers
   then do the work of shared memory, which no longer pays for its barrier. */
void stencil_jammed(int planes, int n, const float in[planes][n][n], float out[planes][n][n]) {
#pragma hmppcg permute p, j, i
#pragma hmppcg gridify(p, j, i), blocksize JAMMED_BLOCK
#pragma hmppcg unroll j:JAMMED_ROWS, jam
#if JAMMED_IS_CACHED
#pragma hmppcg cache(in)
#endif
  for (int i = 2; i < n - 2; i++)
    for (int j = 2; j < n - 2; j++)
      for (int p = 0; p < planes; p++)
        out[p][j][i] = WEIGHTED_SUM;
}
