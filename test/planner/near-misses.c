// RUN: env HMPP_EMULATOR_SEED=1 %check-program %s
// RUN: %check-program %s -O0
/* Probes: nests that almost suit a variant, and threads that have no iteration of their own. */
/* expect: parallel ran:divided_columns ran:members_vectors */
#include "Inputs/arrays.h"

enum { N = 200 };
typedef struct { int u, v; } Pair;

/* The second nest cannot join the first: its array's size comes out of that one. */
#pragma hmpp sized codelet, target=CUDA
static void sized(int n, const int x[N], int y[N])
{
    int count = n;
    for (int i = 0; i < n; i++)
        count += x[i] * x[i];
    int table[count];
    for (int i = 0; i < count; i++)
        table[i] = i;
    for (int i = 0; i < n; i++)
        y[i] = table[count - 1 - i];
}

#pragma hmpp uneven codelet, target=CUDA
static void uneven(int n, const int a[N][N], int c[N][N])
{
    for (int z = 0; z < 5; z++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                for (int k = 0; k < 9 * z; k++)
                    c[z * 40 + i][j] += a[i][k] * a[k][j];
    for (int z = 0; z < 5; z++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < i + z; j++)
                for (int k = 0; k < n; k++)
                    c[z * 40 + i][j] += a[i][k] * a[k][j];
}

#pragma hmpp members codelet, target=CUDA
static void members(int n, const Pair p[n], int y[n + 3])
{
    for (int i = 0; i < n; i++)
        y[i] = p[i].u + 2 * p[i].v;
}

#pragma hmpp divided codelet, target=CUDA
static void divided(int m, int n, const int a[N][N], int y[N])
{
    for (int j = 0; j < n; j++) {
        int sum = 0;
        for (int i = 0; i < m; i++)
            sum += a[i][j] * a[i][j] + 1;
        y[j] = 100000 / sum;
    }
}

/* More totals than shared memory has room for. */
#pragma hmpp moments codelet, target=CUDA
static void moments(int n, const int a[N][N], int y[N])
{
    for (int j = 0; j < n; j++) {
        long p = 0, q = 0, r = 0, s = 0, t = 0, u = 0, v = 0;
        for (int i = 0; i < n; i++) {
            long x = a[i][j];
            p += x, q += x * x, r += x * i, s += x ^ i, t += x & i, u += x | i, v += x * x * i;
        }
        y[j] += p + 2 * q + 3 * r + 5 * s + 7 * t + 11 * u + 13 * v;
    }
}

/* Rows longer than their pitch overlap, so `y[i * pitch]` may not stay in a scalar. */
#pragma hmpp overlapping codelet, target=CUDA
static void overlapping(int n, int pitch, int y[N * N])
{
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            y[i * pitch] = (y[i * pitch] + y[(i - 1) * pitch + j]) % 101;
}

#pragma hmpp any codelet, target=CUDA
static int any(int n, int found, const int x[N])
{
#pragma hmppcg parallel, reduce(||:found)
    for (int i = 0; i < n; i++)
        found = found || x[i] > 3;
    return found;
}

int main(void)
{
    enum { LONG = 300001 };
    void *a = filled_int(N * N, 1), *c = filled_int(N * N, 2), *y = filled_int(LONG + 3, 3);
    void *pairs = filled_int(2 * LONG, 4);
#pragma hmpp sized callsite
    sized(100, a, y);
    show_int("sized", y, N);
#pragma hmpp uneven callsite
    uneven(40, a, c);
    show_int("uneven", c, N * N);
#pragma hmpp members callsite
    members(LONG, pairs, y);
#pragma hmpp divided callsite
    divided(N, 45, a, y);
#pragma hmpp moments callsite
    moments(N, a, y);
#pragma hmpp overlapping callsite
    overlapping(100, 50, y);
    show_int("y", y, LONG + 3);
    for (int n = 0; n <= N; n += N) {
#pragma hmpp any callsite
        printf("any %d\n", any(n, n ? 0 : 5, a));
    }
    return 0;
}
