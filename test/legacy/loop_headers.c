/* Headers of every direction, type and range give the sequential result, and run in parallel. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %check-program --no-auto %s
// RUN: %hmppc --target=emulator --explain %cc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not="' runs in order:"
// RUN: %hmppc --target=emulator --explain --no-auto %cc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not="' runs in order:"
// CHECK: cuda: loop 'i' runs on the grid
#include "../programs/Inputs/digest.h"
#include <limits.h>
#include <stddef.h>
enum { N = 70 };

#pragma hmpp types codelet, target=CUDA
static void types(int n, unsigned un, size_t zn, long ln, int a[12][N], int square[N * N])
{
    int i;
    unsigned u;
    size_t z;
    short h;
    unsigned char c;
    for (i = 0; i < zn; i++)
        a[0][i] += i;
    for (u = 1; u < n; u++)
        a[1][u - 1] += u;
    for (z = zn; z > 0; z--)
        a[2][z - 1] += z;
    for (h = n - 1; h >= 0; h -= 4)
        a[3][h] += h;
    for (c = 2; c < un; c++)
        a[4][c] += c;
    for (u = 0; u < un; u += 3)
        a[5][u] += u;
    for (long l = 0; l < ln; l++) {
        int at = l;
        a[6][at] += at;
    }
    for (z = 0; z < zn / 2; z++)
        a[7][z + zn / 2] += a[7][z];
    for (u = un; u-- > 0;)
        a[8][u] += u;
    for (z = 0; z < zn; z++)
        for (size_t column = z; column < zn; column++)
            square[z * zn + column] += column;
    for (i = n; i--;)
        a[9][i] -= i;
    for (u = 0; u + 2 <= un; u += 2)
        a[10][u + 1] += a[10][u];
    a[11][0] = i, a[11][1] = u, a[11][2] = z, a[11][3] = h, a[11][4] = c;
}

#pragma hmpp shapes codelet, target=CUDA
static void shapes(int n, int shift, int a[12][N], int b[N][N])
{
    int i, j;
    for (i = -n; i < n; i++)
        if (i % 2 == 0)
            a[0][i / 2 + n / 2] += i % 5 + i / 3;
    for (i = 1; i < n; i++)
        if (i % 3 == 1)
            a[1][i] += a[1][i - 1];
    for (i = n - 1; i >= 0; i--)
        for (j = i; j >= i / 2; j -= 2)
            b[i][j] += i - j;
    for (i = 0; i < n * n; i++)
        b[i / n][i % n] += i;
    for (i = 0; i < n * n; i++)
        (&b[0][0])[i / n * n + i % n] += 1;
    for (i = 0; i < n; i++)
        a[2][(i + shift) % n] += i;
    for (i = 0; i < n; i++) {
        if (i > 3) {
            if (i % 2)
                continue;
            a[3][i] += a[3][i - 1];
        }
        a[4][i] += 1;
    }
}

#pragma hmpp edges codelet, target=CUDA
static void edges(int top, int bottom, unsigned utop, int n, int a[12][N], int b[N][N])
{
    int i, j;
    for (i = top - n; i < top; i++)
        a[0][top - 1 - i] += i % 1000;
#pragma hmppcg unroll 4
    for (i = top - 1 - n; i <= top - 1 - 1; i++)
        a[1][top - 2 - i] += i % 1000;
#pragma hmppcg tile i:8
    for (i = top; i > top - n; i--)
        a[2][top - i] += i % 1000;
#pragma hmppcg unroll 3, split, guarded
    for (i = bottom + n; i > bottom; i--)
        a[3][i - bottom - 1] += i % 1000;
    for (unsigned u = utop - n; u < utop; u++)
        a[4][utop - 1 - u] += u % 1000;
#pragma hmppcg collapse(2)
    for (i = top - n; i < top; i++)
        for (j = bottom; j < bottom + n; j++)
            b[top - 1 - i][j - bottom] += i % 7 + j % 5;
    for (i = bottom; i < top - (1 << 26); i += 1 << 26)
        a[5][((long)i - bottom) / (1 << 26)] += i % 1000;
    a[6][0] = i % 1000;
    for (i = top; i < bottom; i++)
        a[7][i] = 1;
}

/* These counters do wrap around, and the loops end some rounds later. */
#pragma hmpp wraps codelet, target=CUDA
static void wraps(int limit, unsigned small, int a[256])
{
    unsigned char c;
    unsigned u;
    for (c = 7; c < limit; c += 7)
        a[c] = a[c] * 3 + 1;
    a[0] += c;
    for (c = 200; c > 255 - limit; c -= 5 + 2)
        a[c] = a[c] * 5 + 2;
    a[1] += c;
    for (u = -2; u + 4 <= small; u += 3)
        a[u + 2] += 9;
    a[2] += u;
}

int main(void)
{
    static int a[12][N], b[N][N], square[N * N];
#pragma hmpp wraps callsite
    wraps(254, 100, square);
    SHOW(square);
    for (int n = 0; n <= N; n += n < 2 ? 1 : 34) {
#pragma hmpp types callsite
        types(n, n, n, n, a, square);
        SHOW(a);
        SHOW(square);
#pragma hmpp shapes callsite
        shapes(n, 5, a, b);
        SHOW(a);
        SHOW(b);
#pragma hmpp edges callsite
        edges(INT_MAX, INT_MIN, UINT_MAX, n, a, b);
        SHOW(a);
        SHOW(b);
    }
}
