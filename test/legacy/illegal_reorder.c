/* Probes: deliberately wrong permute, jam and parallel requests are diagnosed, and the sequential answer is kept. */
/* expect: warning */
// RUN: %check-program %s
#include <stdio.h>
#define N 40

#pragma hmpp bad codelet, target=CUDA, args[a;b;c].io=inout
static void bad(int n, int a[n][n], int b[n][n], int c[n])
{
    int i, j;
#pragma hmppcg permute j, i
    for (i = 1; i < n; i++)
        for (j = 0; j < n - 2; j++)
            a[i][j] = (3 * a[i - 1][j + 2] + i) % 251;
#pragma hmppcg unroll(4), jam
    for (i = 2; i < n; i++)
        for (j = 0; j < n - 1; j++)
            b[i][j] = (b[i - 2][j + 1] + b[i][j] + j) % 241;
#pragma hmppcg parallel
    for (i = 1; i < n; i++)
        c[i] += c[i - 1];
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
    static int a[N][N], b[N][N], c[N];
    int i, j;
    for (i = 0; i < N; i++) {
        c[i] = i % 7 + 1;
        for (j = 0; j < N; j++)
            a[i][j] = b[i][j] = (i * 29 + j * 17) % 103;
    }
#pragma hmpp bad callsite
    bad(N, a, b, c);
    printf("permute %llu\n", checksum((const int *)a, N * N));
    printf("jam %llu\n", checksum((const int *)b, N * N));
    printf("parallel %llu\n", checksum(c, N));
    return 0;
}
