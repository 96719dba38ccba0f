/* Pointers with no stated size, each with just the memory that the body touches. */
/* expect: parallel */
// RUN: %check-program %s -std=c99 -pedantic -Wall -Wextra -Wshadow -Werror -Wno-unknown-pragmas
#include <stdio.h>
#include <stdlib.h>

static float *field, *scaled;
static size_t cells;
extern int open_ended[];

#pragma hmpp halo codelet
static void halo(int n, const float *in, float *out)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i - 2] + in[i + 2];
}

#pragma hmpp optional codelet
static void optional(unsigned n, float beta, const float *old, const float *bias, float *out)
{
    for (unsigned i = 0; i < n; i++) {
        out[i] = beta == 0 ? 1 : beta * old[i];
        if (bias)
            out[i] += bias[i];
    }
}

#pragma hmpp rows codelet
static void rows(long n, int m, float (*a)[m])
{
    for (long i = 1; i < n; i++)
        for (int j = 0; j < m - 1; j++)
            a[i][j] += j;
}

static float weight(size_t i) { return field[i] * open_ended[i % 3]; }

#pragma hmpp hidden codelet
static void hidden(void)
{
    for (size_t i = 0; i < cells; i++)
        scaled[i] = weight(i);
}

static float *ramp(int n)
{
    float *v = malloc(n * sizeof *v);
    for (int i = 0; i < n; i++)
        v[i] = i % 17;
    return v;
}

static void show(const float *v, int n)
{
    double total = 0;
    for (int i = 0; i < n; i++)
        total += v[i] * (i % 5 + 1);
    printf("%.1f\n", total);
}

int main(void)
{
    for (int n = 300; n < 1000; n *= 3) {
        float *in = ramp(n + 4), *out = ramp(n);
#pragma hmpp halo callsite
        halo(n, in + 2, out);
        show(out, n);
#pragma hmpp halo callsite
        halo(0, NULL, NULL);
#pragma hmpp optional callsite
        optional(n, 0, NULL, in, out);
        show(out, n);
#pragma hmpp optional callsite
        optional(n, 2, in, NULL, out);
        show(out, n);
#pragma hmpp rows callsite
        rows(n / 10, 10, (float (*)[10])out);
        show(out, n);
        field = in, scaled = out, cells = n;
#pragma hmpp hidden callsite
        hidden();
        show(out, n);
        free(in), free(out);
    }
    return 0;
}

int open_ended[] = {2, 3, 5};
