// RUN: env HMPP_EMULATOR_SEED=1 %check-program %s
// RUN: %check-program %s --fp=strict --expect=parallel
/* Probes: tiles serve any operator, a batch, a triangle, a ragged depth, several sums and an epilogue. */
/* expect: parallel ran:shortest_aligned_tiles ran:distances_tiles ran:batched_aligned_tiles ran:upper_tiles ran:ragged_aligned_tiles ran:ragged_tiles ran:complex_aligned_tiles ran:gathered_tiles */
#include "Inputs/arrays.h"

#pragma hmpp shortest codelet, target=CUDA
static void shortest(int n, const int a[n][n], int c[n][n])
{
    for (int i = n - 1; i >= 0; i--)
        for (int j = 0; j < n; j++) {
            int best = 1000;
            for (int k = 0; k < n; k++)
                if (a[i][k] + 9 * a[k][j] + k < best)
                    best = a[i][k] + 9 * a[k][j] + k;
            c[i][j] = best;
        }
}

#pragma hmpp distances codelet, target=CUDA
static void distances(int n, int d, const short x[n][d], const float w[d], float c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < d; k++) {
                float gap = x[i][k] - x[j][k];
                sum += w[k] * gap * gap;
            }
            c[j][i] = sum > 0 ? sum + x[i][0] : -1;
        }
}

#pragma hmpp batched codelet, target=CUDA
static void batched(int count, int n, const float a[count][n][n], float c[count][n][n])
{
    for (int b = 0; b < count; b++)
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++)
                c[b][i][j] = b;
            for (int k = 0; k < n; k++)
                for (int j = 0; j < n; j++)
                    c[b][i][j] -= a[b][i][k] * a[count - 1 - b][k][j];
        }
}

/* The first column and the last row are no operands, so the buffer has no room for them. */
#pragma hmpp upper codelet, target=CUDA
static void upper(int n, int p, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i * n + j] += a[i * p + k] * b[(j - 1) * p + k];
}

#pragma hmpp ragged codelet, target=CUDA
static void ragged(int n, const float a[n][n], float c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = j; k <= i; k++)
                c[i][j] += a[i][k] * a[k][j];
}

#pragma hmpp complex codelet, target=CUDA
static void complex(int n, const float re[n][n], const float im[n][n], float c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float real = 0, imaginary = 1;
            for (int k = 0; k < n; k++) {
                real += re[i][k] * re[k][j] - im[i][k] * im[k][j];
                imaginary += re[i][k] * im[k][j] + im[i][k] * re[k][j];
            }
            c[i][j] += real + 3 * imaginary;
        }
}

#pragma hmpp gathered codelet, target=CUDA
static void gathered(int n, const int pick[n], const float a[n][n], float c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 1; k < n - 2; k++)
                c[i][j] += a[pick[i] + 4][k] * a[k + 1][n - 1 - j];
}

static void try(int n)
{
    long cells = (long)n * n;
    void *a = filled_float(cells * 3, 1), *b = filled_float(cells, 2), *c = filled_float(cells * 3, 3);
    void *whole = filled_int(cells, 4), *best = filled_int(cells, 5), *points = filled_short(n * 37, 6);
    void *wide = filled_double((n - 1) * 21, 7), *sums = filled_double(cells, 8);
#pragma hmpp shortest callsite
    shortest(n, whole, best);
    show_int("shortest", best, cells);
#pragma hmpp distances callsite
    distances(n, 37, points, b, c);
    show_float("distances", c, cells);
#pragma hmpp batched callsite
    batched(3, n, a, c);
    show_float("batched", c, cells * 3);
#pragma hmpp upper callsite
    upper(n, 21, wide, wide, sums);
    show_double("upper", sums, cells);
#pragma hmpp ragged callsite
    ragged(n + 100 * (n > 99), n > 99 ? a : b, c);
    show_float("ragged", c, cells * 3);
#pragma hmpp complex callsite
    complex(n, a, b, c);
#pragma hmpp gathered callsite
    gathered(n, whole, a, c);
    show_float("gathered", c, cells);
}

int main(void)
{
    try(140), try(141), try(9);
    return 0;
}
