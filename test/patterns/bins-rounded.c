// RUN: env HMPP_EMULATOR_SEED=1 %check-program --arguments=zeros %s
// RUN: %check-program --fp=fast --expect='parallel ran:weighted_bins ran:centres_bins' %s
// RUN: %hmppc --explain --target=emulator gcc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not="cuda: loop 'chunk'"
// RUN: %hmppc --explain --fp=strict --target=cpu gcc -fsyntax-only %s 2>&1 | FileCheck %s --check-prefix=STRICT
/* Probes: floating-point bins run in parallel without atomics, and keep ties, zeros and NaNs. */
/* expect: parallel ran:weighted_columns ran:centres_segments */
#include "../planner/Inputs/arrays.h"

#include <math.h>

typedef struct { float x, y; int members; } Centre;

#pragma hmpp weighted codelet, target=CUDA
static void weighted(int n, int m, const int key[n], const float w[n], float bins[m])
{
    // CHECK: :[[#@LINE+3]]:{{.*}} runs in chunks with private copies of 'bins', which are merged in order
    // CHECK: :[[#@LINE+2]]:{{.*}} in order where the array is large beside the loop; 'atomic' or --fp=fast
    // STRICT: :[[#@LINE+1]]:{{.*}} runs in order: --fp=strict keeps the updates of 'bins' in order
    for (int i = 0; i < n; i++)
        for (int corner = 0; corner <= n / 6000 + 1; corner++)
            bins[(key[i] + 4 + corner) * 7 % m] += w[i];
}

#pragma hmpp centres codelet, target=CUDA
static int centres(const int *n, const int label[*n], const float p[*n][2], Centre c[9], double sum[9][2])
{
    float farthest = -1;
    int where = -1;
    for (int i = 0; i < *n; i++) {
        int k = label[i] + 4;
        c[k].x += p[i][0];
        c[k].y -= p[i][1];
        c[k].members++;
        for (int d = 0; d < 2; d++)
            sum[k][d] += p[i][d];
        if (p[i][0] * p[i][1] >= farthest)
            farthest = p[i][0] * p[i][1], where = i;
    }
    return where;
}

#pragma hmpp extremes codelet, target=CUDA
static void extremes(int n, const int key[n], const float v[n], float first[12], float plain[12], float kept[12])
{
    for (int i = 0; i < n; i++) {
        int k = key[i] + 4;
        if (v[i] > first[k])
            first[k] = v[i];
        plain[k] = fminf(plain[k], v[i] - i);
        kept[k] = kept[k] < v[i] + i ? kept[k] : v[i] + i;
    }
}

#pragma hmpp local codelet, target=CUDA
static float local(int n, const int key[n], const float w[n])
{
    float bins[9] = {0};
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in chunks with private copies of 'bins'
    for (int i = 0; i < n; i++)
        bins[key[i] + 4] += w[i];
    return bins[2] - bins[7];
}

static void run(int n, int m, int showsZeros)
{
    int *key = FILLED(int, n + 1, 1), where;
    float *v = FILLED(float, 2 * n + 1, 2), *bins = FILLED(float, m, 3), best[3][12];
    double *sum = FILLED(double, 18, 4);
    Centre c[9] = {{1, 2, 3}};
#pragma hmpp weighted callsite
    weighted(n, m, key, v, bins);
    show_float("bins", bins, m);
#pragma hmpp local callsite
    bins[0] = local(n, key, v);
    printf("local %g\n", bins[0]);
#pragma hmpp centres callsite
    where = centres(&n, key, (void *)v, c, (void *)sum);
    for (int k = 0; k < 9; k++)
        printf("%g %g %d %d\n", c[k].x, c[k].y, c[k].members, where);
    show_double("sum", sum, 18);

    for (int i = 0; i < n; i++)
        v[i] = i % 997 == 500 ? NAN : v[i] > 0 ? (i % 3 ? 0.0f : -0.0f) : v[i] - 1;
    for (int k = 0; k < 36; k++)
        best[k / 12][k % 12] = k % 5 ? -3 : NAN;
#pragma hmpp extremes callsite
    extremes(n, key, v, best[0], best[1], best[2]);
    for (int k = 0; k < 12; k++)
        printf("%g %g %g\n", showsZeros || best[0][k] ? best[0][k] : 0, best[1][k], best[2][k]);
}

int main(int count, char **words)
{
    run(6001, 64, count > 1);
    run(700, 50000, count > 1);
    run(0, 3, count > 1);
    return 0;
}
