// RUN: %check-program %s
// RUN: %hmppc --print-schedule gcc -fsyntax-only %s | FileCheck %s
/* Probes: neighbouring nests fuse and lose their scratch array, unless one reads ahead in the other. */
/* expect: parallel */
#include "Inputs/arrays.h"

// CHECK-LABEL: schedule of chain for cuda
// CHECK-NEXT: fuse i, j (line [[#@LINE+10]], planner)
// CHECK-NEXT: contract scratch
#pragma hmpp chain codelet, target=CUDA
static void chain(int n, const float a[n][n], float b[n][n])
{
    float scratch[n][n];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            scratch[i][j] = 2 * a[i][j] + 1;

    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            b[i][j] += scratch[i][j] * scratch[i][j];
}

// CHECK-LABEL: schedule of shifted for cuda
// CHECK-NOT: fuse
// CHECK-NOT: contract
#pragma hmpp shifted codelet, target=CUDA
static void shifted(int n, float a[n][n], float b[n][n])
{
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            b[i][j] += a[i][j];
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            a[i][j] += b[i][j + 1];
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            b[i][j] -= a[i - 1][j];
}

// CHECK-LABEL: schedule of workspace for cuda
// CHECK-NEXT: fuse i
// CHECK-NEXT: contract spare
// CHECK-NOT: contract
// CHECK-LABEL: schedule of workspace for cpu
#pragma hmpp workspace codelet, target=CUDA, args[spare; kept].io=none
static void workspace(int steps, int n, float spare[n], float kept[n], float b[n])
{
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++)
            spare[i] = b[i] + t;
        for (int i = 0; i < n; i++) {
            b[i] = spare[i] - kept[i];
            kept[i] = spare[i];
        }
    }
}

int main(void)
{
    void *a = filled_float(70 * 70, 1), *b = filled_float(70 * 70, 2);
#pragma hmpp chain callsite
    chain(70, a, b);
#pragma hmpp shifted callsite
    shifted(70, a, b);
    static float spare[70 * 70], kept[70 * 70];
    for (int steps = 1; steps < 3; steps++) {
#pragma hmpp workspace callsite
        workspace(steps, 70 * 70, spare, kept, b);
    }
    show_float("b", b, 70 * 70);
    return 0;
}
