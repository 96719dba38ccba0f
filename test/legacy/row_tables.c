/* Probes: double** matrices whose rows are separate allocations, with rows exchanged on the host between calls. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp mix codelet, target=CUDA, args[a;b].size={n,m}, args[a].io=in, args[b].io=inout
static void mix(int n, int m, double **a, double **b)
{
    int i, j;
    for (i = 1; i < n; i++)
        for (j = 0; j < m - 1; j++)
            b[i][j] = 0.5 * b[i][j] + a[i - 1][j] - 2 * a[i][j + 1];
}

static unsigned long long digest(const void *data, long count)
{
    const double *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)(long long)(v[i] * 4096.0);
    return h;
}

static double **matrix(int n, int m, int seed)
{
    double **rows = malloc(n * sizeof *rows);
    for (int i = n - 1; i >= 0; i--) {
        rows[i] = malloc((m + i % 3) * sizeof **rows);
        for (int j = 0; j < m; j++)
            rows[i][j] = (i * seed + j * j) % 71;
    }
    return rows;
}

int main(void)
{
    for (int n = 67, m = 33; n > 0; n -= 32, m += 47) {
        double **a = matrix(n, m, 5), **b = matrix(n, m, 13);
        unsigned long long sum = 0;
        for (int pass = 0; pass < 3; pass++) {
#pragma hmpp mix callsite
            mix(n, m, a, b);
            double *row = a[pass];
            a[pass] = b[n - 1], b[n - 1] = row;
        }
        for (int i = 0; i < n; i++) {
            sum = sum * 31 + digest(a[i], m) + 3 * digest(b[i], m);
            free(a[i]), free(b[i]);
        }
        printf("%dx%d %llu\n", n, m, sum);
        free(a), free(b);
    }
    return 0;
}
