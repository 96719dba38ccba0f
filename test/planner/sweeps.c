// RUN: env HMPP_EMULATOR_SEED=1 %check-program %s
// RUN: %check-program %s --expect=parallel
/* Probes: vectors and register windows at every edge and phase, on buffers no larger than their footprints. */
/* expect: parallel ran:triad_vectors ran:box_aligned_window ran:box_window ran:star_aligned_window ran:star_window ran:wave_aligned_window ran:diagonal_aligned_window ran:guarded_vectors ran:turn_transposed ran:mixed_transposed */
#include "Inputs/arrays.h"

#pragma hmpp triad codelet, target=CUDA
static void triad(int from, int to, const short *narrow, const float *b, float *a)
{
    for (int i = from; i < to; i++) {
        a[i + 1] = b[i] + 2 * b[i + 3] - narrow[i];
        a[i + 1] *= 3;
    }
}

#pragma hmpp box codelet, target=CUDA
static void box(int n, const float w[5][5], const float a[2][n][n], float b[2][n][n])
{
    for (int i = 2; i < n - 2; i++)
        for (int j = 2; j < n - 2; j++)
            for (int k = 0; k < 2; k++) {
                float sum = 0;
                for (int u = 0; u < 5; u++)
                    for (int v = 0; v < 5; v++)
                        sum += w[u][v] * a[k][j + u - 2][i + v - 2];
                b[k][j][i] = sum;
            }
}

#pragma hmpp star codelet, target=CUDA
static void star(int nz, int ny, int nx, const double *a, double *b)
{
    for (int z = 1; z < nz - 1; z++)
        for (int y = 1; y < ny - 1; y++)
            for (int x = 1; x < nx - 1; x++) {
                int at = (z * ny + y) * nx + x;
                b[at] = a[at - 1] + 2 * a[at + 1] + 3 * a[at - nx] + 4 * a[at + nx] + 5 * a[at - nx * ny] + 6 * a[at + nx * ny];
            }
}

#pragma hmpp wave codelet, target=CUDA
static void wave(int n, const float now[n][n][n], float next[n][n][n])
{
    for (int z = 4; z < n - 4; z++)
        for (int y = 4; y < n - 4; y++)
            for (int x = 4; x < n - 4; x++) {
                float sum = now[z][y][x];
                for (int d = 1; d <= 4; d++)
                    sum += d * (now[z][y][x - d] + now[z][y][x + d] + now[z][y - d][x] - now[z][y + d][x] + now[z - d][y][x] - now[z + d][y][x]);
                next[z][y][x] = sum - next[z][y][x];
            }
}

#pragma hmpp diagonal codelet, target=CUDA
static void diagonal(int rows, int columns, int pitch, const int *a, int *b)
{
    for (int i = 0; i < rows; i++)
        for (int j = 1; j < columns; j++)
            b[i * pitch + j] = a[i * pitch + j + 1] + 7 * a[(i + 3) * pitch + j - 1];
}

#pragma hmpp guarded codelet, target=CUDA
static void guarded(int n, const int a[n], const int table[9], int b[n], int c[n])
{
    for (int i = 1; i < n; i++) {
        b[i] = 100 / (a[i] + 5) + table[a[i] + 4];
        if (a[i] > 0)
            c[i] = b[i] + c[i];
    }
}

#pragma hmpp turn codelet, target=CUDA
static void turn(int m, int n, const float a[m][n], float b[n][m])
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            b[j][i] = a[i][j];
}

#pragma hmpp mixed codelet, target=CUDA
static void mixed(int n, const double a[9][n][n], double b[9][n][n])
{
    for (int k = 0; k < 9; k++)
        for (int i = 1; i < n; i++)
            for (int j = 0; j < n - 1; j++)
                b[k][i][j] += a[k][i][j] - 2 * a[k][j + 1][i];
}

int main(void)
{
    enum { ROOM = 700000 };
    void *a = filled_float(ROOM, 1), *b = filled_float(ROOM, 2), *narrow = filled_short(ROOM, 3);
    void *wide = filled_double(ROOM, 4), *result = filled_double(ROOM, 5);
    void *whole = filled_int(ROOM, 6), *first = filled_int(ROOM, 7), *second = filled_int(ROOM, 8);
    for (int shift = 0; shift < 4; shift++) {
#pragma hmpp triad callsite
        triad(shift, 270000 + 3 * shift, narrow, a, b);
        show_float("triad", b, ROOM);
#pragma hmpp diagonal callsite
        diagonal(523 + shift, 509 + shift, 516, whole, first);
        show_int("diagonal", first, ROOM);
    }
    for (int odd = 0; odd < 2; odd++) {
#pragma hmpp box callsite
        box(520 + odd, a, a, b);
        show_float("box", b, ROOM);
#pragma hmpp star callsite
        star(71, 53, 90 + odd, wide, result);
        show_double("star", result, ROOM);
#pragma hmpp wave callsite
        wave(76 + odd, a, b);
        show_float("wave", b, ROOM);
#pragma hmpp guarded callsite
        guarded(270000 + 2 * odd, whole, whole, first, second);
        show_int("guarded", second, ROOM);
#pragma hmpp turn callsite
        turn(128 + 71 * odd, 192 - 87 * odd, a, b);
        show_float("turn", b, ROOM);
#pragma hmpp mixed callsite
        mixed(64 + 7 * odd, wide, result);
        show_double("mixed", result, ROOM);
    }
    return 0;
}
