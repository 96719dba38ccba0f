/* What the kernels must compute, in double precision. */
#ifndef MODELS_H
#define MODELS_H

#include "harness.h"

#define ALPHA 1.5f
#define BETA 0.75f

/* c[m][n] = a[m][k] b[k][n]. The variant is a set of these. */
extern const struct model product;
enum {
  PLAIN = 0,
  TRANSPOSED_A = 1 << 0,
  TRANSPOSED_B = 1 << 1,
  ACCUMULATED = 1 << 2, /* Added to c. */
  SCALED = 1 << 3,      /* ALPHA times the product, added to BETA times c. */
  RECTIFIED = 1 << 4,   /* Row k of b is added as a bias, and what is negative becomes 0. */
  MIN_PLUS = 1 << 5,
  DISTANCE = 1 << 6, /* The root of the sum of squared differences. */
  RANK_K = 1 << 7    /* b is the transpose of a, and only the lower triangle of c changes. */
};

/* c[m][n] = a[m][n] + ALPHA b[m][n]. */
extern const struct model triad;

/* c[n][m] from a[m][n]. */
extern const struct model transposition;

/* A 5x5 stencil on each of the k planes of a[k][m][n]. */
extern const struct model box;
enum { CONSTANT_WEIGHTS, WEIGHTS_IN_B };
#define BOX_WEIGHT(y, x) ((5 * (y) + (x) + 13) / 256.0f)

/* A 3-D star on a[k][m][n]. The variant is its radius. */
extern const struct model star;
#define STAR_WEIGHT(distance) (0.3f / (1 + (distance)))

/* k time steps on c[m][n], each of two nests: a sweep into b[m][n], and one of these. */
extern const struct model jacobi;
enum { SWEEP_BACK, COPY_BACK };

#endif
