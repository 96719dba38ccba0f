/* Matrix products in any precision, transposition and loop order. */
#ifndef PRODUCTS_H
#define PRODUCTS_H

#include "../models.h"

/* An operand's two subscripts, as it is (N) or transposed (T). */
#define N_AT(row, column) [row][column]
#define T_AT(row, column) [column][row]
#define N_FLAG(flag) 0
#define T_FLAG(flag) (flag)

#define PRODUCT_CODELET(name, real, on_a, on_b)                                                    \
  DIRECTIVE(hmpp name codelet, target = CUDA)                                                      \
  static void name(int m, int n, int k, const real a on_a##_AT(m, k),                              \
                   const real b on_b##_AT(k, n), real c[m][n])

#define PRODUCT_KERNEL(name, real, on_a, on_b, flags)                                              \
  KERNEL(name, real, product, on_a##_FLAG(TRANSPOSED_A) | on_b##_FLAG(TRANSPOSED_B) | (flags),     \
         p->m, p->n, p->k, p->a, p->b, p->c)

/* The textbook's form: a sum in a scalar. */
#define DOT_PRODUCTS(name, real, on_a, on_b)                                                       \
  PRODUCT_CODELET(name, real, on_a, on_b) {                                                        \
    for (int i = 0; i < m; i++)                                                                    \
      for (int j = 0; j < n; j++) {                                                                \
        real sum = 0;                                                                              \
        for (int l = 0; l < k; l++)                                                                \
          sum += a on_a##_AT(i, l) * b on_b##_AT(l, j);                                            \
        c[i][j] = sum;                                                                             \
      }                                                                                            \
  }                                                                                                \
  PRODUCT_KERNEL(name, real, on_a, on_b, PLAIN)

#define FOR_i for (int i = 0; i < m; i++)
#define FOR_j for (int j = 0; j < n; j++)
#define FOR_k for (int l = 0; l < k; l++)

#define PERFECT_NEST(name, on_a, on_b, outer, middle, inner)                                       \
  PRODUCT_CODELET(name, float, on_a, on_b) {                                                       \
    outer middle inner c[i][j] += a on_a##_AT(i, l) * b on_b##_AT(l, j);                           \
  }                                                                                                \
  PRODUCT_KERNEL(name, float, on_a, on_b, ACCUMULATED)

#define SIX_ORDERS(stem, on_a, on_b)                                                               \
  PERFECT_NEST(stem##_ijk, on_a, on_b, FOR_i, FOR_j, FOR_k)                                        \
  PERFECT_NEST(stem##_ikj, on_a, on_b, FOR_i, FOR_k, FOR_j)                                        \
  PERFECT_NEST(stem##_jik, on_a, on_b, FOR_j, FOR_i, FOR_k)                                        \
  PERFECT_NEST(stem##_jki, on_a, on_b, FOR_j, FOR_k, FOR_i)                                        \
  PERFECT_NEST(stem##_kij, on_a, on_b, FOR_k, FOR_i, FOR_j)                                        \
  PERFECT_NEST(stem##_kji, on_a, on_b, FOR_k, FOR_j, FOR_i)

#endif
