// RUN: %hmppc --print-schedule gcc -fsyntax-only %s | FileCheck %s
// RUN: %check-program %s
/* Probes: loops that a pivot or a scatter keeps serial as written, and their near misses. */
/* expect: parallel */
#include "Inputs/arrays.h"

enum { N = 40 };

// CHECK-LABEL: schedule of paths for cuda
// CHECK: split i:k
// CHECK: split j:k
#pragma hmpp paths codelet, target=CUDA
static void paths(int n, int d[N][N])
{
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                d[i][j] = (d[i][k] + 2 * d[k][j] + d[i][j]) % 1000;
}

// CHECK-LABEL: schedule of triangular for cuda
// CHECK: split j:i
#pragma hmpp triangular codelet, target=CUDA
static void triangular(int n, const int a[N][N], int b[N * N])
{
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < i; k++)
                b[i * n + j] += a[i][k] * b[j * n + k] % 7;
}

/* The pivot may lie outside the range. */
// CHECK-LABEL: schedule of scaled for cuda
// CHECK: split j:p
#pragma hmpp scaled codelet, target=CUDA
static void scaled(int from, int to, int p, int x[N])
{
    for (int j = from; j < to; j++)
        x[j] = 3 * x[j] - x[p];
}

// CHECK-LABEL: schedule of symmetric for cuda
// CHECK: gather i
#pragma hmpp symmetric codelet, target=CUDA
static void symmetric(int m, int n, const int a[N][N], const int b[N][N], int c[N][N])
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            int sum = 0;
            for (int k = 0; k < j - 1; k++) {
                c[k][j] += a[k][i] * b[i][j];
                sum += b[k][j] * a[k][i];
            }
            c[i][j] = 3 * c[i][j] + a[i][i] * b[i][j] + sum;
        }
}

/* The updates do not commute, so any change of their order shows. */
// CHECK-LABEL: schedule of pairs for cuda
// CHECK: gather i
#pragma hmpp pairs codelet, target=CUDA
static void pairs(int n, const int x[N], int f[N], int g[N])
{
    for (int i = 0; i < n; i++) {
        int own = x[i];
        g[i] = 2 * g[i] % 1000;
        for (int j = 0; j < n; j++) {
            int distance = x[j] - own;
            distance *= distance;
            if (j != i && distance < 30) {
                f[i] = (3 * f[i] + distance) % 1000;
                f[j] = (5 * f[j] - distance) % 1000;
                g[j] = (7 * g[j] + own) % 1000;
            }
        }
    }
}

// CHECK-LABEL: schedule of misses for cuda
// CHECK-NOT: {{gather|split}}
// CHECK-LABEL: schedule of misses for cpu
#pragma hmpp misses codelet, target=CUDA
static void misses(int n, int p, const int x[N], int f[N])
{
    /* What is scattered rests on what has been. */
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            f[i] += x[j];
            f[j] += f[i] % 5;
        }
    /* A value runs through the inner loop. */
    for (int i = 0; i < n; i++) {
        int running = 0;
        for (int j = 0; j < n; j++) {
            running += x[j];
            f[j] = (3 * f[j] + running) % 1000;
        }
        f[i] *= 2;
    }
    /* An iteration's own element is not the one that it is numbered by. */
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            f[j] = (3 * f[j] + x[i]) % 1000;
        f[n - 1 - i] *= 2;
    }
    for (int j = 1; j < n; j++)
        f[j] = (f[j - 1] + f[p]) % 1000;
}

int main(void)
{
    for (int n = 0; n <= N; n += n < 2 ? 1 : 19) {
        void *a = filled_int(N * N, 1), *b = filled_int(N * N, 2), *c = filled_int(N * N, 3);
        void *x = filled_int(N, 4), *f = filled_int(N, 5), *g = filled_int(N, 6);
#pragma hmpp paths callsite
        paths(n, c);
#pragma hmpp symmetric callsite
        symmetric(N - n / 2, n, a, b, c);
#pragma hmpp triangular callsite
        triangular(n, a, b);
#pragma hmpp pairs callsite
        pairs(n, x, f, g);
#pragma hmpp misses callsite
        misses(n, 3, x, f);
#pragma hmpp scaled callsite
        scaled(2, 30, n % N, x);
        show_int("b", b, N * N);
        show_int("c", c, N * N);
        show_int("x", x, N);
        show_int("f", f, N);
        show_int("g", g, N);
    }
}
