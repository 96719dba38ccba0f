/* Probes: a work array declared outside the parallel loop and passed to a helper is private per iteration; the helper reads a const table. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define NCOL 900
#define NLEV 12
static const int tap[3] = {2, -1, 4};

static int sweep(int n, int *w)
{
    int k;
    for (k = 1; k < n; k++)
        w[k] = (w[k] + tap[k % 3] * w[k - 1]) % 509;
    return w[n - 1];
}

#pragma hmpp col codelet, target=CUDA, args[f].io=inout, args[last].io=out
static void col(int ncol, int f[NLEV][ncol], int last[ncol])
{
    int work[NLEV], c, k;
#pragma hmppcg parallel
    for (c = 0; c < ncol; c++) {
        for (k = 0; k < NLEV; k++)
            work[k] = f[k][c];
        last[c] = sweep(NLEV, work);
        for (k = NLEV - 1; k >= 0; k--)
            f[k][c] = work[NLEV - 1 - k];
    }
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
    static int f[NLEV][NCOL], last[NCOL];
    int c, k;
    for (k = 0; k < NLEV; k++)
        for (c = 0; c < NCOL; c++)
            f[k][c] = (c * 23 + k * 57) % 307;
#pragma hmpp col callsite
    col(NCOL, f, last);
    printf("field %llu\n", checksum((const int *)f, NLEV * NCOL));
    printf("last %llu\n", checksum(last, NCOL));
    return 0;
}
