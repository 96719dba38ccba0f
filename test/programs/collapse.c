/* Probes: collapse(3) over run-time extents and gridify(a*b,i) recover every index of a small-by-small-by-long space. */
/* expect: parallel */
#include <stdio.h>

#pragma hmpp stamp codelet, target=CUDA, args[t].io=inout
static void stamp(int na, int nb, int n, int t[na][nb][n])
{
#pragma hmppcg collapse(3)
    for (int a = 0; a < na; a++)
        for (int b = 0; b < nb; b++)
            for (int i = 0; i < n; i++)
                t[a][b][i] += 10000 * a + 300 * b + i;
}

#pragma hmpp flip codelet, target=CUDA, args[u].io=out
static void flip(int na, int nb, int n, const int t[na][nb][n], int u[nb][na][n])
{
    int a, b, i;
#pragma hmppcg gridify(a*b,i)
    for (a = 0; a < na; a++)
        for (b = 0; b < nb; b++)
            for (i = 0; i < n; i++)
                u[b][a][i] = t[a][b][n - 1 - i] - a * b;
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

static void shape(int na, int nb, int n)
{
    int t[na][nb][n], u[nb][na][n], total = na * nb * n;
    for (int c = 0; c < total; c++)
        t[c / (nb * n)][c / n % nb][c % n] = c % 83;
#pragma hmpp stamp callsite
    stamp(na, nb, n, t);
#pragma hmpp flip callsite
    flip(na, nb, n, t, u);
    printf("%d %d %d: %llu %llu\n", na, nb, n, digest(t, total), digest(u, total));
}

int main(void)
{
    shape(5, 7, 257);
    shape(31, 1, 33);
    shape(13, 29, 3);
    return 0;
}

// RUN: %check-program %s
