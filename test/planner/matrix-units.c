// RUN: env HMPP_EMULATOR_SEED=1 %check-program %s --gpu-arch=compute_90
// RUN: %hmppc --gpu-arch=sm_90 --fp=strict --print-schedule gcc -fsyntax-only %s | FileCheck %s
// RUN: %hmppc --gpu-arch=sm_80,sm_90 --print-schedule gcc -fsyntax-only %s | FileCheck %s
// CHECK-NOT: matrix units
// CHECK: tiles of 64x64
// CHECK-NOT: matrix units
/* Probes: sums of products of doubles use the matrix units, in each layout of their operands. */
/* expect: parallel ran:product_aligned_matrices_64x128 ran:product_matrices_64x128 ran:product_aligned_matrices_64x64 ran:update_aligned_matrices ran:update_matrices ran:product_split_aligned_matrices */
#include "Inputs/arrays.h"

#pragma hmpp product codelet, target=CUDA
static void product(int m, int n, int p, double alpha, const double a[m][p], const double b[p][n], double c[m][n])
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < p; k++)
                sum += alpha * a[i][k] * b[k][j];
            c[i][j] += sum;
        }
}

#pragma hmpp update codelet, target=CUDA
static void update(int n, int p, const double a[p][n], const double b[n][p], double c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < p; k++) {
                c[i][j] += a[k][i] * b[j][k];
                c[i][j] -= b[i][k] * a[k][j];
            }
}

static void try(int m, int n, int p)
{
    void *a = filled_double((long)m * p, 1), *b = filled_double((long)p * m, 2), *c = filled_double((long)m * m, 3);
#pragma hmpp product callsite
    product(m, n, p, 0.25, a, b, c);
    if (m < 500) {
#pragma hmpp update callsite
        update(n, p, a, b, c);
    }
    show_double("c", c, (long)m * m);
}

int main(void)
{
    try(1300, 1270, 18), try(1301, 1269, 9), try(150, 134, 70), try(151, 133, 45), try(30, 26, 1500);
    return 0;
}
