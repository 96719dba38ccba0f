/* Probes: cache() on a stencil that reads its corners, and tile with cache() on the inner loop of a matrix product. */
/* expect: parallel shared */
#include <stdio.h>

#pragma hmpp smooth codelet, target=CUDA, args[out].io=inout
static void smooth(int n, int m, const float in[n][m], float out[n][m])
{
#pragma hmppcg gridify(j,i)
#pragma hmppcg cache(in)
    for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < m - 1; i++)
            out[j][i] = in[j][i] + 0.5f * (in[j - 1][i - 1] - in[j + 1][i + 1]) + 0.25f * (in[j - 1][i + 1] + in[j + 1][i]);
}

#pragma hmpp times codelet, target=CUDA, args[c].io=out
static void times(int n, int m, int p, const float a[n][m], const float b[m][p], float c[n][p])
{
#pragma hmppcg gridify(j,i), blocksize 16x16
    for (int j = 0; j < n; j++)
        for (int i = 0; i < p; i++) {
            float acc = 0.0f;
#pragma hmppcg tile k:16
#pragma hmppcg cache(a, b)
            for (int k = 0; k < m; k++)
                acc += a[j][k] * b[k][i];
            c[j][i] = acc;
        }
}

static unsigned long long digest(const void *data, long count)
{
    const float *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)(long long)(v[i] * 4096.0);
    return h;
}

static void chain(int n, int m, int p)
{
    float raw[n][m], a[n][m], b[m][p], c[n][p];
    for (int k = 0; k < m; k++) {
        for (int j = 0; j < n; j++)
            raw[j][k] = (j * j + 3 * k) % 23 - 11, a[j][k] = 1;
        for (int i = 0; i < p; i++)
            b[k][i] = (k * 5 + i * 7) % 17 - 8;
    }
#pragma hmpp smooth callsite
    smooth(n, m, raw, a);
#pragma hmpp times callsite
    times(n, m, p, a, b, c);
    printf("%d %d %d: %llu %llu\n", n, m, p, digest(a, n * m), digest(c, n * p));
}

int main(void)
{
    chain(47, 65, 33);
    chain(17, 15, 79);
    chain(32, 32, 16);
    return 0;
}

// RUN: %check-program %s
