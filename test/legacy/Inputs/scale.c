#include "scale.h"

void scale_in_c(int n, float factor, float *a) {
  for (int i = 0; i < n; i++)
    a[i] *= factor;
}
