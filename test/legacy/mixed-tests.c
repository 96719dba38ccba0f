// RUN: %check-program %s
// RUN: %hmppc --explain --target=cpu %cc -fsyntax-only %s 2>&1 | FileCheck %s
/* Probes: a loop is counted although its test converts the counter, even to another sign. */
/* expect: parallel */
#include <stddef.h>
#include <stdio.h>

#define LOOP(name, counter, limit, test, step)                    \
    static unsigned long name(counter first, limit n, limit m)    \
    {                                                             \
        unsigned long sum = 0;                                    \
        counter k;                                                \
        for (k = first; test; step)                               \
            sum += (unsigned long)k * k + 1;                      \
        return sum * 31 + k;                                      \
    }

// CHECK: remark: cpu: loop 'i' is shared among the threads
#pragma hmpp neighbours codelet, target=CUDA
static void neighbours(size_t n, const int in[n], int out[n])
{
    for (int i = 0; i + 1 < n; i++)
        out[i] = in[i + 1] - in[i];
}

// CHECK: remark: cpu: this loop starts again wherever its counter wraps around
// CHECK-COUNT-5: remark: cpu: loop 'k' is shared among the threads
#pragma hmpp narrow_sum codelet, target=CUDA
LOOP(narrow_sum, unsigned char, int, k + 2 <= n, k += 3)
#pragma hmpp narrow_unsigned codelet, target=CUDA
LOOP(narrow_unsigned, short, unsigned, k < n, k++)
#pragma hmpp sum_unsigned codelet, target=CUDA
LOOP(sum_unsigned, int, size_t, k + 2 <= n, k++)
#pragma hmpp down_unsigned codelet, target=CUDA
LOOP(down_unsigned, int, unsigned, k >= n, k--)
#pragma hmpp two_limits codelet, target=CUDA
LOOP(two_limits, short, int, k < n && k < m, k++)

int main(void)
{
    static int in[100], out[100];
    for (int i = 0; i < 100; i++)
        in[i] = i * i;
#pragma hmpp neighbours callsite
    neighbours(100, in, out);
    printf("%d %d %d\n", out[0], out[98], out[99]);

    static const int starts[] = {0, 4, 100, -1, -2, -9};
    static const int limits[] = {1, 50, 255, -3};
    for (int trial = 0; trial < 24; trial++) {
        int first = starts[trial % 6];
        int n = limits[trial / 6];
        unsigned long results[5] = {0};
#pragma hmpp narrow_sum callsite
        results[0] = narrow_sum(first, n, 0);
#pragma hmpp two_limits callsite
        results[1] = two_limits(first, n, 70);
        /* With a huge limit, or from a huge start, the others would run through their whole type. */
        if (n > 0 || first < n) {
#pragma hmpp narrow_unsigned callsite
            results[2] = narrow_unsigned(first, n, 0);
#pragma hmpp sum_unsigned callsite
            results[3] = sum_unsigned(first, n, 0);
        }
        if (n < 0 || first >= 0) {
#pragma hmpp down_unsigned callsite
            results[4] = down_unsigned(first, n, 0);
        }
        printf("%lu %lu %lu %lu %lu\n", results[0], results[1], results[2], results[3], results[4]);
    }
}
