/* Probes: one buffer passed as two arguments (same address, shifted overlap, two outputs) gives the sequential result. */
/* expect: parallel host */
// RUN: %check-program %s
#include <stdio.h>
#define N 1500

#pragma hmpp mix codelet, target=CUDA, args[dst].io=inout, args[dst;src].size={n}
static void mix(int n, int *dst, const int *src)
{
    int i;
    for (i = 0; i < n; i++)
        dst[i] = (src[i] * 3 + dst[i] + 1) % 1021;
}

#pragma hmpp two codelet, target=CUDA, args[p;q].io=inout, args[p;q].size={n}
static void two(int n, int *p, int *q)
{
    int i;
#pragma hmppcg parallel
    for (i = 0; i < n; i++) {
        p[i] += 10;
        q[i] *= 2;
    }
}

static unsigned long long checksum(const int *v, long n)
{
    unsigned long long h = 0;
    long i;
    for (i = 0; i < n; i++)
        h = h * 1000003ULL + (unsigned)v[i];
    return h;
}

int main(void)
{
    static int a[N], b[N];
    int i;
    for (i = 0; i < N; i++) {
        a[i] = i % 89;
        b[i] = i % 31;
    }
#pragma hmpp mix callsite
    mix(N, a, b);
    printf("distinct %llu\n", checksum(a, N));
#pragma hmpp mix callsite
    mix(N, a, a);
    printf("same %llu\n", checksum(a, N));
#pragma hmpp mix callsite
    mix(N - 1, a + 1, a);
    printf("recurrence %llu\n", checksum(a, N));
#pragma hmpp mix callsite
    mix(N - 1, a, a + 1);
    printf("readahead %llu\n", checksum(a, N));
#pragma hmpp two callsite
    two(N, b, b);
    printf("twoout %llu\n", checksum(b, N));
    return 0;
}
