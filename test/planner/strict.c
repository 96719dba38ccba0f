// RUN: %check-program %s --fp=strict

// Without the option the sums are regrouped, so these values can tell.
// RUN: %cc -ffp-contract=off %s -o %t.original
// RUN: %hmppc --target=cpu gcc -O1 %s -o %t.regrouped
// RUN: %t.original | grep ^product > %t.expected
// RUN: env HMPP_TARGET=cpu %t.regrouped | grep ^product > %t.actual
// RUN: not cmp -s %t.expected %t.actual
/* Probes: under --fp=strict, windows and tiles give the original's bits for values that round. */
/* expect: parallel ran:stencil_aligned_window ran:stencil_window ran:product_aligned_tiles ran:product_tiles ran:wide_product_aligned_tiles */
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp stencil codelet, target=CUDA
static void stencil(int m, int n, const float in[m][n], float out[m][n])
{
    for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < m - 1; i++)
            out[i][j] = 0.3f * in[i][j] + 0.11f * in[i - 1][j] + 0.17f * in[i + 1][j]
                      + 0.19f * in[i][j - 1] + in[i][j + 1] / 4.3f;
}

#pragma hmpp product codelet, target=CUDA
static void product(int m, int n, int p, const float a[m][p], const float b[p][n], float c[m][n])
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < p; k++)
                c[i][j] += a[i][k] * b[k][j];
}

#pragma hmpp wide_product codelet, target=CUDA
static void wide_product(int n, double alpha, const double a[n][n], const double b[n][n], double c[n][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += alpha * a[i][k] * b[k][j];
}

static double fraction(void)
{
    static unsigned seed = 1;
    seed = seed * 1664525u + 1013904223u;
    return seed / 2147483647.0 - 1;
}

static void *floats(long count)
{
    float *values = malloc(count * sizeof *values);
    for (long at = 0; at < count; at++)
        values[at] = fraction();
    return values;
}

static void *doubles(long count)
{
    double *values = malloc(count * sizeof *values);
    for (long at = 0; at < count; at++)
        values[at] = fraction();
    return values;
}

static void show_bits(const char *name, const void *data, long size)
{
    const unsigned char *bytes = data;
    unsigned long long digest = 7;
    for (long at = 0; at < size; at++)
        digest = digest * 1048583 + bytes[at];
    printf("%s %llu\n", name, digest);
}

int main(void)
{
    for (int odd = 0; odd < 2; odd++) {
        int m = 520, n = 516 + odd;
        void *in = floats(m * n), *out = floats(m * n);
#pragma hmpp stencil callsite
        stencil(m, n, in, out);
        show_bits("stencil", out, m * n * sizeof(float));
    }
    for (int odd = 0; odd < 2; odd++) {
        int m = 200, n = 196 + odd, p = 72 + odd;
        void *a = floats(m * p), *b = floats(p * n), *c = floats(m * n);
#pragma hmpp product callsite
        product(m, n, p, a, b, c);
        show_bits("product", c, m * n * sizeof(float));
    }
    int n = 196;
    void *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
#pragma hmpp wide_product callsite
    wide_product(n, 0.7, a, b, c);
    show_bits("wide_product", c, n * n * sizeof(double));
    return 0;
}
