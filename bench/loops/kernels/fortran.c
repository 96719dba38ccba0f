/* The product and the 5x5 stencil of examples/fortran, which fortran_calls.f90 calls. */
#include "../models.h"

#define FORTRAN_KERNEL(function, model, variant)                                                   \
  void call_##function(int m, int n, int k, const float *a, const float *b, float *c, int step);   \
  static void run_##function(const struct problem *p, enum step step) {                            \
    call_##function(p->m, p->n, p->k, p->a, p->b, p->c, (int)step);                                \
  }                                                                                                \
  ENROL(function, float, model, variant)

FORTRAN_KERNEL(product_loops, product, PLAIN)
FORTRAN_KERNEL(product_intrinsic, product, PLAIN)
FORTRAN_KERNEL(smooth_loops, box, CONSTANT_WEIGHTS)
FORTRAN_KERNEL(smooth_sections, box, CONSTANT_WEIGHTS)
