// RUN: %check-program --fp=fast %s
// RUN: %hmppc --target=emulator --emit=%t gcc -fsyntax-only %s
// RUN: cat %t/*.cu %t/*.cpu.c | FileCheck %s --implicit-check-not='square = x'
/* Probes: what rounding could do to a scan, beyond changing its last bits. */
/* expect: parallel ran:beyond_scan ran:restarted_scan */
#include "../planner/Inputs/arrays.h"

#include <math.h>

enum { N = 999 };

/* A compiler would fuse the product where the squares are only counted, and not where they are stored. */
// CHECK: square = __fmul_rn(
// CHECK: static inline float __fmul_rn(
// CHECK: square = __fmul_rn(
#pragma hmpp beyond codelet, target=CUDA
static int beyond(float limit, const float x[N], float out[N])
{
    int k = 0;
    for (int i = 0; i < N; i++) {
        float square = x[i] * x[i];
        if (square - limit > 0)
            out[k++] = square;
    }
    return k;
}

/* An infinity ends with its segment. */
#pragma hmpp restarted codelet, target=CUDA
static void restarted(const float x[N], float y[N])
{
    float value = 0;
    for (int i = 0; i < N; i++) {
        value = i % 300 == 7 ? x[i] : x[i] - value;
        y[i] = value;
    }
}

int main(void)
{
    float *x = filled_float(N, 1), *y = filled_float(N, 2);
    int count;
#pragma hmpp beyond callsite
    count = beyond(4, x, y);
    show_float("beyond", y, count);
    x[3] = INFINITY;
#pragma hmpp restarted callsite
    restarted(x, y);
    show_float("restarted", y + 7, N - 7);
    return 0;
}
