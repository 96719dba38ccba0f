/* The six loop orders of the other three transpositions. */
#include "products.h"

SIX_ORDERS(sgemm_nt, N, T)
SIX_ORDERS(sgemm_tn, T, N)
SIX_ORDERS(sgemm_tt, T, T)
