#ifndef SGEMM_H
#define SGEMM_H

/* c = a b */
#pragma hmpp product codelet, target=CUDA, args[c].io=out
void sgemm(int rows, int columns, int depth, const float a[rows][depth],
           const float b[depth][columns], float c[rows][columns]);

#endif
