/* Probes: bare pointers indexed as a[i*lda+j] get their sizes from the footprint, which ends before the last row's padding. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp geadd codelet, target=CUDA
static void geadd(int m, int n, float alpha, const float *a, int lda, float *b, int ldb)
{
    int i, j;
    for (i = 0; i < m; i++)
        for (j = 0; j < n; j++)
            b[i * ldb + j] = alpha * a[i * lda + j] - b[i * ldb + j];
}

static unsigned long long digest(const void *data, long count)
{
    const float *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)(long long)(v[i] * 4096.0);
    return h;
}

static void trial(int m, int n, int lda, int ldb)
{
    int na = (m - 1) * lda + n, nb = (m - 1) * ldb + n;
    float *a = malloc(na * sizeof *a), *b = malloc(nb * sizeof *b);
    for (int i = 0; i < na; i++)
        a[i] = i * 11 % 127;
    for (int i = 0; i < nb; i++)
        b[i] = i % 59 - 20;
#pragma hmpp geadd callsite
    geadd(m, n, 1.5f, a, lda, b, ldb);
    printf("%dx%d in %d,%d: %llu\n", m, n, lda, ldb, digest(b, nb));
    free(a), free(b);
}

int main(void)
{
    trial(31, 33, 33, 33);
    trial(67, 127, 128, 131);
    trial(129, 5, 257, 7);
    trial(1, 263, 1000, 263);
    return 0;
}
