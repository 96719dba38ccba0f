/* Probes: tile on a transposition, distribute at a cut, fuse of a producer with its consumer, and fullunroll, all legal. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>

#pragma hmpp mill codelet, target=CUDA
static void mill(int n, int m, const int a[n][m], int t[m][n], int edge[m], int run[m])
{
    int i, j, k;
#pragma hmppcg tile i:4, j:8
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            t[j][i] = a[i][j] + i;
#pragma hmppcg distribute
    for (j = 0; j < m; j++) {
        edge[j] = t[j][0] - t[j][n - 1];
#pragma hmppcg cut
        run[j] = j == 0 ? edge[0] : (2 * run[j - 1] + edge[j]) % 1009;
    }
#pragma hmppcg fuse
    for (j = 0; j < m; j++)
        edge[j] = 3 * edge[j] + run[j];
    for (j = 0; j < m; j++)
        run[j] -= edge[j] * (j % 4);
    for (j = 0; j < m; j++) {
#pragma hmppcg fullunroll
        for (k = 0; k < 3; k++)
            edge[j] = 2 * edge[j] + t[j][k];
    }
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

static void batch(int n, int m)
{
    int a[n][m], t[m][n], edge[m], run[m];
    for (int c = 0; c < n * m; c++)
        a[c / m][c % m] = c * 43 % 227;
#pragma hmpp mill callsite
    mill(n, m, a, t, edge, run);
    printf("%dx%d %llu %llu %llu\n", n, m, digest(t, n * m), digest(edge, m), digest(run, m));
}

int main(void)
{
    batch(37, 263);
    batch(3, 7);
    batch(64, 129);
    return 0;
}
