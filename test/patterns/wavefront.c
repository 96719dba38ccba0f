// RUN: %check-program %s
/* Probes: an in-place sweep reads new values above and to the left and old ones below and to the right, so only diagonals are parallel. */
/* expect: parallel */
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp sweep codelet, target=CUDA, args[u].io=inout
static void sweep(int n, int m, int u[n][m])
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < m - 1; j++)
            u[i][j] = (u[i - 1][j] + 2 * u[i][j - 1] + 3 * u[i + 1][j] + 5 * u[i][j + 1] + u[i][j]) % 10007;
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

static void plate(int n, int m, int sweeps)
{
    int (*u)[m] = malloc(n * sizeof *u);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            u[i][j] = (i * 131 + j * j) % 1013;
    for (int s = 0; s < sweeps; s++) {
#pragma hmpp sweep callsite
        sweep(n, m, u);
    }
    printf("%dx%d %llu corner %d\n", n, m, digest(u, n * m), u[n - 2][m - 2]);
    free(u);
}

int main(void)
{
    plate(307, 331, 2);
    plate(129, 17, 1);
    plate(3, 67, 3);
    return 0;
}
