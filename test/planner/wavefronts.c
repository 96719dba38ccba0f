/* Probes: in-place sweeps over several tiles each way, with steep fronts, triangles and empty ranges. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %hmppc --target=cpu --explain %cc -fsyntax-only %s 2>&1 | FileCheck %s \
// RUN:   --implicit-check-not="schedule needs" --implicit-check-not="loop 'tile'"
#include "../programs/Inputs/digest.h"
enum { ROWS = 53, COLUMNS = 700 };

#pragma hmpp sweeps codelet, target=CUDA
static void sweeps(int low, int n, int m, unsigned u[ROWS][COLUMNS])
{
    // CHECK: :[[#@LINE+1]]:5: remark: cpu: loop 'i' is rewritten by 'wavefront i:2, j:1'
    for (int i = low; i < n - 1; i++)
        for (int j = low; j < m - 1; j++)
            u[i][j] = 0.5 * u[i - 1][j + 1] + 0.25 * u[i][j - 1] + 0.125 * u[i][j];
    // CHECK: :[[#@LINE+1]]:5: remark: cpu: loop 'i' is rewritten by 'wavefront i:2, j:1'
    for (int i = low; i < n - 1; i++)
        for (int j = low; j < m - 1; j++)
            u[i][j] += 3 * u[i - 1][j + 1] + 5 * u[i][j - 1] + 7 * u[i + 1][j - 1];
    // CHECK: :[[#@LINE+1]]:5: remark: cpu: loop 'i' is rewritten by 'wavefront i:4, j:1'
    for (long i = 2; i < n; i++)
        for (long j = 1; j < m - 3; j++)
            u[i][j] ^= u[i - 1][j + 3] * 9 + u[i - 2][j] + u[i][j - 1];
    // CHECK: :[[#@LINE+1]]:5: remark: cpu: loop 'i' is rewritten by 'wavefront i:1, j:1'
    for (int i = 1; i < n; i++)
        for (int j = 5 * i; j < m - i; j++)
            u[i][j] += u[i - 1][j] * 11 + u[i][j - 1];
}

#pragma hmpp flat codelet, target=CUDA
static void flat(int n, int m, unsigned u[n * m])
{
    // CHECK: :[[#@LINE+1]]:5: remark: cpu: loop 'i' is cut into tiles
    for (int i = 1; i < n; i++)
        for (int j = 1; j < m; j++)
            u[i * m + j] += u[(i - 1) * m + j] * 3 + u[i * m + j - 1];
}

int main(void)
{
    static unsigned u[ROWS][COLUMNS];
    static const int sizes[][3] = {{1, ROWS, COLUMNS}, {7, 40, 234}, {1, 18, 9}, {1, 0, 9}, {1, 9, 0}};
    for (int i = 0; i < ROWS * COLUMNS; i++)
        u[i / COLUMNS][i % COLUMNS] = i * 2654435761u;
    for (int k = 0; k < 5; k++) {
#pragma hmpp sweeps callsite
        sweeps(sizes[k][0], sizes[k][1], sizes[k][2], u);
#pragma hmpp flat callsite
        flat(sizes[k][1], sizes[k][2], u[0]);
        SHOW(u);
    }
}
