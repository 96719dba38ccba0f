/* Integers and pointers that step beside the counter, and scalars under one test made twice. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %check-program --no-auto %s
// RUN: %hmppc --target=emulator --explain %cc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not='runs in order:'
// CHECK: cuda: loop 'i' runs on the grid
#include "../programs/Inputs/digest.h"
enum { N = 80 };

#pragma hmpp steps codelet, target=CUDA
static void steps(int n, int m, const int x[N], int v[6][2 * N], int a[N * N], int b[N * N], int r[6])
{
    int i, j, k = 3, t = -1;
    unsigned down = 2 * N;
    int *p = a;
    const int *q = x;
    for (i = 0, j = n - 1; i < n; i++, j--)
        v[0][j] += x[i];
    r[0] = j;
#pragma hmppcg parallel
    for (i = n; i > 0; i -= 2) {
        v[1][k++] += i;
        v[1][k++] -= 1;
        v[2][--down] += k;
    }
    r[1] = k, r[2] = down;
    for (i = 0; i < n; i++)
        *p++ += *q++;
    for (i = 0; i < m; i++)
        *p++ -= i;
    r[3] = p - a;
    k = 0;
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            b[k++] += i - j;
    r[4] = k;
    p = a;
    for (i = 0; i < n; i++, p += N - m)
        for (j = 0; j < m; j++)
            *p++ ^= j;
    for (i = 0; i < n; i++) {
        if (x[i] > 0)
            t = 2 * x[i];
        v[3][i] += 1;
        if (x[i] > 0)
            v[4][i] += t;
    }
    r[5] = t;
}

int main(void)
{
    static int x[N], v[6][2 * N], a[N * N], b[N * N], r[6];
    static const int sizes[][2] = {{0, 4}, {-3, -2}, {1, 0}, {N, N}, {37, 5}};
    SHOW(x);
    for (int at = 0; at < 5; at++) {
#pragma hmpp steps callsite
        steps(sizes[at][0], sizes[at][1], x, v, a, b, r);
        SHOW(v);
        SHOW(a);
        SHOW(b);
        SHOW(r);
    }
}
