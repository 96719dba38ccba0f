// RUN: %check-program %s
/* Probes: the first-order recurrence x[i] = a[i]*x[i-1] + b[i] in wrapping unsigned arithmetic, whose steps do not commute. */
/* expect: parallel */
#include <stdio.h>
#define N 100003

#pragma hmpp chain codelet, target=CUDA, args[x].io=inout
static void chain(int n, const unsigned a[n], const unsigned b[n], unsigned x[n])
{
    for (int i = 1; i < n; i++)
        x[i] = a[i] * x[i - 1] + b[i];
}

static unsigned long long digest(const void *data, long count)
{
    const unsigned *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

int main(void)
{
    static const int length[4] = {N, 32769, 1024, 2};
    static unsigned a[N], b[N], x[N];
    for (int i = 0; i < N; i++)
        a[i] = i * 2654435761u | 1, b[i] = i * 40503u + 9;
    a[90001] = 0;
    for (int t = 0; t < 4; t++) {
        int n = length[t];
        x[0] = 12345u + t;
#pragma hmpp chain callsite
        chain(n, a, b, x);
        printf("n=%d last %u all %llu\n", n, x[n - 1], digest(x, N));
    }
    return 0;
}
