/* Probes: thin 2-D and 3-D nests whose outer loop needs more than 65535 blocks in grid y or z. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp thin2 codelet, target=CUDA, args[a].io=inout, args[a].size={n*m}
static void thin2(int n, int m, int *a)
{
    int i, j;
#pragma hmppcg parallel
    for (i = 0; i < n; i++) {
#pragma hmppcg parallel
        for (j = 0; j < m; j++)
            a[i * m + j] += i % 1009 + j + 1;
    }
}

#pragma hmpp thin3 codelet, target=CUDA, args[a].io=inout, args[a].size={n*m*p}
static void thin3(int n, int m, int p, int *a)
{
    int i, j, k;
#pragma hmppcg parallel
    for (i = 0; i < n; i++) {
#pragma hmppcg parallel
        for (j = 0; j < m; j++) {
#pragma hmppcg parallel
            for (k = 0; k < p; k++)
                a[(i * m + j) * p + k] += i % 503 + 2 * j + k + 1;
        }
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
    const int n2 = 65535 * 32 + 33, n3 = 65535 * 8 + 9;
    int *a = calloc((size_t)n2 * 2, sizeof *a);
    int *b = calloc((size_t)n3 * 6, sizeof *b);
    if (!a || !b)
        return 2;
#pragma hmpp thin2 callsite
    thin2(n2, 2, a);
#pragma hmpp thin3 callsite
    thin3(n3, 2, 3, b);
    printf("2d %llu last %d\n", checksum(a, n2 * 2L), a[n2 * 2 - 1]);
    printf("3d %llu last %d\n", checksum(b, n3 * 6L), b[n3 * 6 - 1]);
    free(a);
    free(b);
    return 0;
}
