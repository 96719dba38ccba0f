/* C does not enforce the outermost extent of a parameter, and old code understates it. */
/* expect: parallel */
// RUN: %check-program %s -std=c99 -Wall -Wextra -Werror -Wno-unknown-pragmas
#include "Inputs/digest.h"

#pragma hmpp one codelet, target=CUDA
static void one(unsigned n, int v[1])
{
    for (unsigned i = 0; i < n; i++)
        v[i] += 1;
}

#pragma hmpp square codelet, target=CUDA
static void square(int n, const int edge[n], int v[n])
{
    for (int i = 0; i < n; i++)
        for (int j = n - 1; j >= 0; j--)
            v[i * n + j] = j + 1 < n ? edge[j + 1] : i;
}

int main(void)
{
    static int v[400], edge[20];
    SHOW(v);
    SHOW(edge);
#pragma hmpp one callsite
    one(300, v);
    SHOW(v);
#pragma hmpp square callsite
    square(20, edge, v);
    SHOW(v);
}
