/* The fp32 product in its four transpositions. */
#include "products.h"

DOT_PRODUCTS(sgemm_nn, float, N, N)
DOT_PRODUCTS(sgemm_nt, float, N, T)
DOT_PRODUCTS(sgemm_tn, float, T, N)
DOT_PRODUCTS(sgemm_tt, float, T, T)
