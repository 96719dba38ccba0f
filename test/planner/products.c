// RUN: env HMPP_EMULATOR_SEED=1 %check-program %s
/* Probes: each size and alignment of a product gets its own tiles, whatever the order of its loops. */
/* expect: parallel shared ran:plain_aligned_tiles_128x128 ran:plain_tiles_128x128 ran:plain_aligned_tiles_128x32 ran:plain_aligned_tiles_64x64 ran:plain_tiles_64x64 ran:plain_columns ran:plain_split_aligned_tiles ran:plain_split_tiles ran:turned_aligned_tiles ran:turned_tiles */
#include "Inputs/arrays.h"

#pragma hmpp plain codelet, target=CUDA
static void plain(int m, int n, int p, float alpha, const float a[m][p], const float b[p][n], float c[m][n])
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            c[i][j] *= 2;
            for (int k = 0; k < p; k++)
                c[i][j] += alpha * (a[i][k] * b[k][j]);
        }
}

#pragma hmpp turned codelet, target=CUDA
static void turned(size_t m, size_t n, size_t p, size_t lda, const float *a, const float *b, float *c)
{
    for (size_t k = 0; k < p; k++)
        for (size_t j = 0; j < n; j++) {
            float factor = b[j * p + k];
            for (size_t i = 0; i < m; i++)
                c[i * n + j] += a[k * lda + i] * factor;
        }
}

static void try(int m, int n, int p)
{
    void *a = filled_float((m + 4L) * p, 1), *b = filled_float((long)p * n, 2), *c = filled_float((long)m * n, 3);
#pragma hmpp plain callsite
    plain(m, n, p, 0.5f, a, b, c);
    if (m < 500) {
#pragma hmpp turned callsite
        turned(m, n, p, m + 4, a, b, c);
    }
    show_float("c", c, (long)m * n);
    free(a), free(b), free(c);
}

int main(void)
{
    try(1700, 1604, 20), try(1699, 1605, 17), try(300, 28, 36), try(132, 72, 52), try(131, 71, 37);
    try(20, 32, 1100), try(21, 67, 1301), try(5, 30, 300), try(5, 7, 3), try(40, 40, 0);
    return 0;
}
