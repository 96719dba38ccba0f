/* Probes: count-down loops (signed, step -3 through zero, unsigned > 0, size_t post-decrement test) keep every iteration. */
/* expect: parallel */
// RUN: %check-program %s
#include <stddef.h>
#include <stdio.h>
#define N 1003

#pragma hmpp down codelet, target=CUDA, args[a;b;c;d].io=inout
static void down(int n, int a[n], int b[n], int c[n], int d[n])
{
    int i;
    unsigned u;
    size_t z;
#pragma hmppcg parallel
    for (i = n - 1; i >= 0; i--)
        a[i] += 2 * i + 1;
#pragma hmppcg parallel
    for (i = n - 501; i > -500; i -= 3)
        b[i + 500] += i - 7;
#pragma hmppcg parallel
    for (u = (unsigned)n; u > 0; --u)
        c[u - 1] += (int)(u % 17u) + 1;
    for (z = (size_t)n; z-- > 0;)
        d[z] += (int)z + 5;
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
    static int a[N], b[N], c[N], d[N];
#pragma hmpp down callsite
    down(N, a, b, c, d);
    printf("signed %llu\nstep3 %llu\n", checksum(a, N), checksum(b, N));
    printf("unsigned %llu\npostdec %llu\n", checksum(c, N), checksum(d, N));
    return 0;
}
