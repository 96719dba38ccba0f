/* Probes: loop counters, a last temporary and a conditionally assigned scalar read after the loop hold their sequential values. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define N 777

#pragma hmpp tail codelet, target=CUDA, args[y;res].io=inout
static void tail(int n, const int x[N], int y[N], int res[4])
{
    int i, k, t = -1, hit = -1;
    for (i = 0; i < n; i++) {
        t = 3 * x[i] + 1;
        y[i] = t;
    }
    res[0] = i;
    res[1] = t;
#pragma hmppcg parallel
    for (k = 2; k < n; k += 5)
        y[k] += k;
    res[2] = k;
    for (i = 0; i < n; i++)
        if (x[i] == 4) {
            y[i] = -y[i];
            hit = i;
        }
    res[3] = hit;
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
    static int x[N], y[N];
    static const int len[3] = {N, 0, 130};
    int res[4] = {0, 0, 0, 0}, i;
    for (i = 0; i < N; i++)
        x[i] = (i * 37 + 11) % 101;
    for (i = 0; i < 3; i++) {
#pragma hmpp tail callsite
        tail(len[i], x, y, res);
        printf("n=%d i=%d t=%d k=%d hit=%d y=%llu\n", len[i], res[0], res[1],
               res[2], res[3], checksum(y, N));
    }
    return 0;
}
