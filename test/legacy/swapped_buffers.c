// RUN: %check-program %s
// RUN: %hmppc --explain --target=cpu gcc -fsyntax-only %s 2>&1 | FileCheck %s \
// RUN:   --implicit-check-not="remark: cpu: loop 'i' runs in order"
/* Probes: time loops whose pointers take turns at their buffers still have parallel loops. */
/* expect: parallel */
// CHECK: remark: cpu: loop 'i' is shared among the threads
#include "../planner/Inputs/arrays.h"

#pragma hmpp swapped codelet, target=CUDA, args[u; v].size={n}
static void swapped(int steps, int n, int *u, int *v)
{
    int *held;
    while (steps-- > 0) {
        for (int i = 1; i < n - 1; i++)
            v[i] = (u[i - 1] + 2 * u[i + 1]) % 101;
        if (steps % 3 == 2)
            continue;
        held = u, u = v, v = held;
        if (u[5] == 7)
            break;
    }
    for (int i = 0; i < n; i++)
        u[i] += v[n - 1 - i];
}

#pragma hmpp rotated codelet, target=CUDA
static void rotated(int steps, int n, int a[n], int b[2 * n])
{
    int *before = a, *now = b, *next = b + n;
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            next[i] = (now[i - 1] + now[i + 1] - before[i]) % 101;
        int *held = before;
        before = now;
        now = next;
        next = held;
    }
}

#pragma hmpp chosen codelet, target=CUDA
static void chosen(int steps, int n, int u[n][n], int v[n][n])
{
    for (int t = 0; t < steps; t++) {
        int (*from)[n] = t % 2 ? v : u, (*to)[n] = t % 2 ? u : v;
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                to[i][j] = (from[i - 1][j] - from[i + 1][j]) % 101;
    }
}

#pragma hmpp tables codelet, target=CUDA, args[u; v].size={n, n}
static void tables(int steps, int n, int **u, int **v)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                v[i][j] = (u[i - 1][j] + 3 * u[i + 1][j]) % 101;
        int **held = u;
        u = v;
        v = held;
    }
}

/* On one path, the pointer is left at an array that is gone. */
#pragma hmpp outlived codelet, target=CUDA
static void outlived(int steps, int n, int u[n])
{
    int *p = u;
    if (steps > 2) {
        int few[4] = {1, 2, 3, 4};
        p = few;
        u[0] = p[steps & 3];
    }
    if (steps <= 2)
        for (int j = 0; j < n; j++)
            p[j] += j;
}

int main(void)
{
    enum { N = 30 };
    int *a = filled_int(N * N, 1), *b = filled_int(N * N, 2), *u[N], *v[N];
    for (int row = 0; row < N; row++)
        u[row] = a + row * N, v[row] = b + (N - 1 - row) * N;
    for (int steps = 0; steps < 8; steps += 1 + steps / 2) {
#pragma hmpp swapped callsite
        swapped(steps, N * N, a, b);
#pragma hmpp rotated callsite
        rotated(steps, N * N / 2, a, b);
#pragma hmpp chosen callsite
        chosen(steps, N, (void *)a, (void *)b);
#pragma hmpp tables callsite
        tables(steps, N, u, v);
#pragma hmpp outlived callsite
        outlived(steps, N, a);
        show_int("a", a, N * N), show_int("b", b, N * N);
    }
    return 0;
}
