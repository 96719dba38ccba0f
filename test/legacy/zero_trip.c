/* Probes: empty and negative ranges launch nothing, keep the reduction seed, and accept a null pointer of size 0. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define R 8
#define C 40

#pragma hmpp box codelet, target=CUDA, args[g;tot].io=inout
static void box(int r0, int r1, int c0, int c1, int g[R][C], int tot[1])
{
    int i, j, s = tot[0];
#pragma hmppcg parallel
    for (i = r0; i < r1; i++) {
#pragma hmppcg parallel
        for (j = c0; j < c1; j++)
            g[i][j] += i * C + j + 1;
    }
#pragma hmppcg parallel, reduce(+:s)
    for (j = c0; j < c1; j += 4)
        s += j + 1;
    tot[0] = s;
}

#pragma hmpp bump codelet, target=CUDA, args[p].io=inout, args[p].size={n}
static void bump(int n, int *p)
{
    int i;
#pragma hmppcg parallel
    for (i = 0; i < n; i++)
        p[i] += 1;
}

static unsigned long long checksum(const int *v, long n)
{
    unsigned long long h = 0;
    long i;
    for (i = 0; i < n; i++)
        h = h * 1000003ULL + (unsigned)v[i];
    return h;
}

int main(void)
{
    /* Row 2 is empty twice over: the product of its two extents is positive. */
    static const int range[5][4] = {
        {3, 3, 0, C}, {0, R, 5, 5}, {6, 2, 30, 10}, {0, R, 7, 6}, {2, 3, 9, 10}};
    static int g[R][C];
    int tot[1] = {1000}, *none = NULL, k;
    g[0][0] = 1;
    for (k = 0; k < 5; k++) {
#pragma hmpp box callsite
        box(range[k][0], range[k][1], range[k][2], range[k][3], g, tot);
        printf("range%d %llu %d\n", k, checksum((const int *)g, R * C), tot[0]);
    }
#pragma hmpp bump callsite
    bump(0, none);
    printf("null ok\n");
    return 0;
}
