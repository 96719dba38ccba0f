/* The fp32 product in its six loop orders. */
#include "products.h"

SIX_ORDERS(sgemm_nn, N, N)
