/* Probes: all six orders of a perfect three-deep nest give the same stencil, on a box with three different extents. */
/* expect: parallel */
#include <stdio.h>
#define NI 19
#define NJ 33
#define NK 37
#define POINT(w) (a[i - 1][j][k] + w * a[i][j + 1][k] - a[i][j][k - 2])

#pragma hmpp orders codelet, target=CUDA, args[b].io=inout
static void orders(const int a[NI][NJ][NK], int b[6][NI][NJ][NK])
{
    int i, j, k;
#pragma hmppcg permute i, j, k
    for (i = 1; i < NI; i++)
        for (j = 0; j < NJ - 1; j++)
            for (k = 2; k < NK; k++)
                b[0][i][j][k] += POINT(2);
#pragma hmppcg permute i, k, j
    for (i = 1; i < NI; i++)
        for (j = 0; j < NJ - 1; j++)
            for (k = 2; k < NK; k++)
                b[1][i][j][k] += POINT(3);
#pragma hmppcg permute (j,i,k)
    for (i = 1; i < NI; i++)
        for (j = 0; j < NJ - 1; j++)
            for (k = 2; k < NK; k++)
                b[2][i][j][k] += POINT(4);
#pragma hmppcg permute j, k, i
    for (i = 1; i < NI; i++)
        for (j = 0; j < NJ - 1; j++)
            for (k = 2; k < NK; k++)
                b[3][i][j][k] += POINT(5);
#pragma hmppcg permute (k,i,j)
    for (i = 1; i < NI; i++)
        for (j = 0; j < NJ - 1; j++)
            for (k = 2; k < NK; k++)
                b[4][i][j][k] += POINT(6);
#pragma hmppcg permute (k, j, i)
    for (i = 1; i < NI; i++)
        for (j = 0; j < NJ - 1; j++)
            for (k = 2; k < NK; k++)
                b[5][i][j][k] += POINT(7);
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

int main(void)
{
    static int a[NI][NJ][NK], b[6][NI][NJ][NK];
    for (int i = 0; i < NI; i++)
        for (int j = 0; j < NJ; j++)
            for (int k = 0; k < NK; k++)
                a[i][j][k] = (i * 101 + j * j + k * 13) % 251, b[k % 6][i][j][k] = i - j;
#pragma hmpp orders callsite
    orders(a, b);
    for (int order = 0; order < 6; order++)
        printf("order %d: %llu\n", order, digest(b[order], NI * NJ * NK));
    return 0;
}

// RUN: %check-program %s
