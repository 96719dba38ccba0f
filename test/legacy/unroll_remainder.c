/* Probes: legal unroll and unroll-and-jam at trip counts 0 to 13, with a per-row accumulator and a descending strided loop. */
/* expect: */
// RUN: %check-program %s
#include <stdio.h>
#define N 16
#define M 11

#pragma hmpp unr codelet, target=CUDA, args[y;z].io=inout
static void unr(int n, int a[N][M], const int x[M], int y[N], int z[2 * N])
{
    int i, j, acc;
#pragma hmppcg unroll(4), jam
    for (i = 0; i < n; i++) {
        acc = i;
        for (j = 0; j < M; j++)
            acc += a[i][j] * x[j];
        y[i] += acc;
    }
#pragma hmppcg unroll(3)
    for (i = 2 * n - 1; i >= 0; i -= 2)
        z[i] += i + n;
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
    static int a[N][M], x[M], y[N], z[2 * N];
    int i, j, n;
    for (j = 0; j < M; j++) {
        x[j] = j - 4;
        for (i = 0; i < N; i++)
            a[i][j] = (i * 5 + j * 3) % 14;
    }
    for (n = 0; n <= 13; n++) {
#pragma hmpp unr callsite
        unr(n, a, x, y, z);
        if (n == 3 || n == 12 || n == 13)
            printf("n=%d %llu %llu\n", n, checksum(y, N), checksum(z, 2 * N));
    }
    return 0;
}
