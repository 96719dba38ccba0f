/* Left to its base-address strength reduction, nvcc stores one element too far here. */
/* expect: parallel */
// RUN: %check-program %s --gpu-arch=sm_90
#include "../programs/Inputs/digest.h"

#pragma hmpp fold codelet, target=CUDA
static void fold(int n, int p, int a[p][n])
{
    for (int i = 1; i < n; i++)
        for (int k = 0; k < p; k++)
            a[0][i] = (a[0][i] + a[k][i]) % 3;
}

int main(void)
{
    static int a[152][160];
    for (int i = 0; i < 152 * 160; i++)
        a[i / 160][i % 160] = i * i % 7;
#pragma hmpp fold callsite
    fold(160, 152, a);
    SHOW(a);
}
