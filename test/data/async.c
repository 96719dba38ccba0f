/* Probes: an asynchronous callsite captures its scalars, the host works meanwhile, and delegatedstore follows synchronize. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp blend codelet, target=CUDA, args[a;b].io=in, args[mix].io=out
static void blend(int n, int weight, const int a[n], const int b[n], int mix[n])
{
    for (int i = 0; i < n; i++)
        mix[i] = weight * a[i] + (16 - weight) * b[n - 1 - i];
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

static void fade(int n)
{
    int *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), *mix = malloc(n * sizeof *mix);
    int weight = 3;
    for (int i = 0; i < n; i++)
        a[i] = i * 13 % 257, b[i] = i * 29 % 263;
#pragma hmpp blend allocate, args[a;b;mix].size={n}
    for (int pass = 0; pass < 3; pass++) {
#pragma hmpp blend callsite, asynchronous
        blend(n, weight, a, b, mix);
        weight += 5;
        unsigned long long meanwhile = digest(a, n);
#pragma hmpp blend synchronize
#pragma hmpp blend delegatedstore, args[mix]
        printf("n=%d in %llu out %llu\n", n, meanwhile, digest(mix, n));
        a[pass * (n / 3)] = mix[n / 2];
    }
#pragma hmpp blend release
    free(a), free(b), free(mix);
}

int main(void)
{
    fade(1025);
    fade(20011);
    fade(31);
    return 0;
}
