// RUN: %check-program %s
/* Probes: inner loops shared by a warp, a block or a column, with the statements between them. */
/* expect: parallel ran:rows_warps ran:rows_blocks ran:columns_columns_by_8 ran:columns_columns_by_32 ran:project_columns_by_8 ran:project_columns_by_32 ran:carry_warps ran:total_one_block ran:total_segments */
#include "Inputs/arrays.h"

#pragma hmpp rows codelet, target=CUDA
static void rows(int m, int n, const float a[m][n], const float x[n], float y[m], int parity[m])
{
    for (int i = 0; i < m; i++) {
        short bits = 0;
        y[i] = 2 * y[i];
        for (int j = n - 1; j >= i; j--) {
            y[i] -= a[i][j] * x[j];
            bits ^= (int)a[i][j];
        }
        if (bits)
            parity[i] = bits + (int)y[i];
    }
}

#pragma hmpp columns codelet, target=CUDA
static void columns(int m, int n, const float a[m][n], const float x[m], float y[n])
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            y[j] += a[i][j] * x[i];
}

#pragma hmpp project codelet, target=CUDA
static void project(int m, int n, const int q[m], int a[m][n], int r[n])
{
    for (int j = 1; j < n; j++)
        for (int pass = 0; pass < n % 2 + 2; pass++) {
            r[j] = pass;
            for (int i = 0; i < m; i++)
                r[j] += q[i] * a[m - 1 - i][j];
            for (int i = 0; i < m; i++)
                a[i][j] = (a[i][j] - q[i] * r[j]) % 7;
        }
}

/* `work[i]` is a temporary, and each round reads what other lanes wrote in the one before. */
#pragma hmpp carry codelet, target=CUDA
static void carry(int m, int n, int a[m][n], int b[m][n], int work[m])
{
    for (int i = 0; i < m; i++)
        for (int round = 0; round < n / 20; round++) {
            for (int j = 0; j < n; j++) {
                work[i] = a[i][n - 1 - j] + round;
                b[i][j] = work[i] % 11;
            }
            b[i][0] += work[i];
            for (int j = 0; j < n; j++)
                a[i][j] += b[i][(j + 1) % n] % 5;
        }
}

#pragma hmpp total codelet, target=CUDA
static void total(int n, const float x[n], float out[2])
{
    unsigned product = 3;
    for (int i = 0; i < n; i++) {
        out[0] += x[i] * x[i];
        product *= 2 * (int)x[i] + 1;
    }
    out[1] = product % 1000;
}

static void try(int m, int n)
{
    long cells = (long)m * n, longest = m > n ? m : n;
    void *a = filled_float(cells, 1), *x = filled_float(longest, 2), *y = filled_float(longest, 3);
    void *whole = filled_int(cells, 4), *other = filled_int(cells, 5), *q = filled_int(m, 6), *r = filled_int(longest, 7);
#pragma hmpp rows callsite
    rows(m, n, a, x, y, r);
    show_int("parity", r, longest);
#pragma hmpp columns callsite
    columns(m, n, a, x, y);
#pragma hmpp total callsite
    total(cells, a, y);
    show_float("y", y, longest);
#pragma hmpp project callsite
    project(m, n, q, whole, r);
    if (n < 200) {
#pragma hmpp carry callsite
        carry(m, n, whole, other, r);
    }
    show_int("a", whole, cells), show_int("r", r, longest);
}

int main(void)
{
    try(45, 101), try(5, 8001), try(203, 70), try(701, 19), try(3, 4);
    return 0;
}
