/* Probes: regions work out pointer extents, directions and a scalar result, and an asynchronous one is collected by its label. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>
#define M 1021

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

static long rescale(int n, int gain, const int *from, int *to)
{
    long energy = 100;
    int i, v;
#pragma hmpp region, target=CUDA, private(i, v)
    {
        for (i = 0; i < n; i++) {
            v = from[i] * gain - i % 5;
            to[i] += v;
            energy += v;
        }
    }
    return energy;
}

int main(void)
{
    static int ramp[M], folded[M];
    for (int n = 5003; n > 1000; n -= 1977) {
        int *from = malloc(n * sizeof *from), *to = malloc(n * sizeof *to);
        for (int i = 0; i < n; i++)
            from[i] = i * 19 % 401, to[i] = -i;
        long energy = rescale(n, n % 7 + 2, from, to);
        for (int i = 0; i < M; i++)
            ramp[i] = to[n - 1 - i];
#pragma hmpp fold region, target=CUDA, asynchronous
        {
            for (int i = 0; i < M; i++)
                folded[i] = ramp[i] - 2 * ramp[M - 1 - i];
        }
        printf("n=%d energy %ld to %llu", n, energy, digest(to, n));
#pragma hmpp fold synchronize
#pragma hmpp fold delegatedstore, args[folded]
        printf(" folded %llu\n", digest(folded, M));
        free(from), free(to);
    }
    return 0;
}
