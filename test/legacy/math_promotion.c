/* Probes: C calls the double (or int) libm function on a float argument where C++ overloads would not; all results are exact or correctly rounded. */
/* expect: parallel libs:-lm */
// RUN: %check-program %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define N 256

#pragma hmpp libm codelet, target=CUDA, args[r].io=out
static void libm(int n, const float x[N], long long r[4][N])
{
    int i;
#pragma hmppcg parallel
    for (i = 0; i < n; i++) {
        float huge = 16777216.0f + 8.0f * x[i];
        r[0][i] = (long long)(sqrt(x[i]) * 1099511627776.0);
        r[1][i] = (long long)(fabs(-huge) + 1);
        r[2][i] = (long long)(4 * abs(-x[i]));
        r[3][i] = (long long)(floor(huge) + 3.0f);
    }
}

int main(void)
{
    static const char *name[4] = {"sqrt", "fabs", "abs", "floor"};
    static float x[N];
    static long long r[4][N];
    int i, k;
    for (i = 0; i < N; i++)
        x[i] = 0.25f * (float)(i + 1);
#pragma hmpp libm callsite
    libm(N, x, r);
    for (k = 0; k < 4; k++) {
        unsigned long long h = 0;
        for (i = 0; i < N; i++)
            h = h * 1000003ULL + (unsigned long long)r[k][i];
        printf("%s %llu\n", name[k], h);
    }
    return 0;
}
