// RUN: %check-program %s
/* Probes: serial loops that run as one kernel: time steps, a solve, a test of convergence, a wavefront. */
/* expect: parallel ran:march_steps ran:solve_steps ran:settle_steps ran:relax_steps ran:eliminate_steps */
#include "Inputs/arrays.h"

#pragma hmpp march codelet, target=CUDA
static int march(int steps, int n, int a[n][n], int b[n][n])
{
    int(*from)[n] = a, (*to)[n] = b, phase = 1;
    for (int t = 0; t < steps; t++) {
#pragma hmppcg parallel
        for (int i = 1; i < n - 1; i++)
#pragma hmppcg parallel
            for (int j = 1; j < n - 1; j++)
                to[i][j] = (from[i - 1][j] + 2 * from[i + 1][j] + from[i][j - 1] + from[i][j + 1] + phase) % 101;
        int(*was)[n] = from;
        from = to, to = was;
        phase = phase * 3 % 7;
    }
    return phase + from[1][1];
}

#pragma hmpp solve codelet, target=CUDA
static void solve(int n, const int a[n][n], int x[n])
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            x[i] -= a[i][j] * x[j];
        x[i] %= 13;
    }
}

#pragma hmpp settle codelet, target=CUDA
static int settle(int n, int a[n], int b[n])
{
    int rounds = 0, change = 1;
    while (change > 0 && rounds < 40) {
        change = 0;
        for (int i = 1; i < n - 1; i++)
            b[i] = (a[i - 1] + a[i] + a[i + 1]) / 4;
        for (int i = 1; i < n - 1; i++) {
            change += abs(b[i] - a[i]);
            a[i] = b[i];
        }
        rounds++;
    }
    return rounds;
}

#pragma hmpp relax codelet, target=CUDA
static void relax(int steps, int n, int a[n][n])
{
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i][j] = (a[i - 1][j + 1] + 2 * a[i][j - 1] + 3 * a[i][j + 1] + 5 * a[i + 1][j - 1] + a[i + 1][j + 1]) % 97;
}

#pragma hmpp eliminate codelet, target=CUDA
static void eliminate(int n, int a[n][n], int pivot[n])
{
    for (int k = 0; k < n; k++) {
        int norm = 1;
        for (int j = 0; j < k; j++)
            norm += a[k][j] * a[k][j];
        pivot[k] = norm % 17;
        for (int i = k + 1; i < n; i++) {
            int sum = a[k][i];
            for (int j = 0; j < k; j++)
                sum -= a[i][j] * a[k][j];
            a[i][k] = sum * pivot[k] % 19;
        }
    }
}

static void try(int n)
{
    long cells = (long)n * n;
    void *a = filled_int(cells, 1), *b = filled_int(cells, 2), *x = filled_int(n, 3);
    int value;
#pragma hmpp march callsite
    value = march(7, n, a, b);
    printf("march %d\n", value);
#pragma hmpp solve callsite
    solve(n, a, x);
    show_int("x", x, n);
#pragma hmpp relax callsite
    relax(3, n, a);
#pragma hmpp eliminate callsite
    eliminate(n, a, x);
    show_int("a", a, cells);
#pragma hmpp settle callsite
    value = settle(cells, a, b);
    printf("settle %d\n", value);
    show_int("a", a, cells), show_int("x", x, n);
}

int main(int count, char **arguments)
{
    try(2), try(count > 1 ? atoi(arguments[1]) : 101);
    return 0;
}
