/* Probes: a codelet declared on an extern prototype in a header, with VLA parameters whose extents change between calls. */
/* expect: parallel */
#include <stdio.h>
#include "sgemm.h"

static unsigned long long digest(const void *data, long count)
{
    const float *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)(long long)(v[i] * 4096.0);
    return h;
}

static void trial(int m, int n, int k)
{
    float a[m][k], b[k][n], c[m][n];
    for (int i = 0; i < m * k; i++)
        a[i / k][i % k] = i * 5 % 13 - 6;
    for (int i = 0; i < k * n; i++)
        b[i / n][i % n] = i * 3 % 11 - 4;
    for (int i = 0; i < m * n; i++)
        c[i / n][i % n] = i % 17;
    for (int pass = 0; pass < 2; pass++) {
#pragma hmpp product callsite
        sgemm(m, n, k, 0.5f + pass, a, b, -2.0f, c);
        printf("%dx%dx%d pass %d: %llu\n", m, n, k, pass, digest(c, m * n));
    }
}

int main(void)
{
    trial(33, 31, 17);
    trial(67, 65, 47);
    trial(1, 129, 3);
    return 0;
}

// RUN: %check-program %s %S/sgemm.c
