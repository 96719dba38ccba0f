/* Probes: unroll on grid loops as contiguous, split, guarded and noremainder, with every remainder of the factor. */
/* expect: parallel */
#include <stdio.h>
#define MAX 4104

#pragma hmpp four codelet, target=CUDA, args[p;q;r;s].io=inout
static void four(int n, const int x[MAX], int p[MAX], int q[MAX], int r[MAX], int s[MAX])
{
    int i, whole = n - n % 4;
#pragma hmppcg unroll(4), contiguous
    for (i = 0; i < n; i++)
        p[i] += x[i] + i;
#pragma hmppcg unroll(4), split
    for (i = 0; i < n; i++)
        q[i] += x[i] * (i % 7 + 1);
#pragma hmppcg unroll 4, guarded
    for (i = 0; i < n; i++)
        r[i] += x[n - 1 - i];
#pragma hmppcg unroll 4, noremainder
    for (i = 0; i < whole; i++)
        s[i] += x[i] - x[i + 1];
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

int main(void)
{
    static const int sizes[] = {4099, 1024, 257, 1022, 3, 0};
    static int x[MAX], p[MAX], q[MAX], r[MAX], s[MAX];
    for (int i = 0; i < MAX; i++)
        x[i] = i * 37 % 509 + 1;
    for (int t = 0; t < 6; t++) {
#pragma hmpp four callsite
        four(sizes[t], x, p, q, r, s);
        printf("n=%d %llu %llu %llu %llu\n", sizes[t], digest(p, MAX), digest(q, MAX), digest(r, MAX), digest(s, MAX));
    }
    return 0;
}

// RUN: %check-program %s
