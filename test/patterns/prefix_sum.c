// RUN: %check-program %s
/* Probes: one loop with a running scalar writes the exclusive and inclusive prefix sums and leaves the grand total. */
/* expect: parallel */
#include <stdio.h>
#define N 100003

#pragma hmpp scan codelet, target=CUDA, args[before;after;total].io=out
static void scan(int n, long start, const int a[n], long before[n], long after[n], long total[1])
{
    long running = start;
    for (int i = 0; i < n; i++) {
        before[i] = running;
        running += a[i];
        after[i] = running;
    }
    total[0] = running;
}

static unsigned long long digest(const void *data, long count)
{
    const long *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

int main(void)
{
    static const int length[] = {N, 65537, 1023, 1};
    static int a[N];
    static long before[N], after[N];
    long total[1] = {-17};
    for (int i = 0; i < N; i++)
        a[i] = i * 7907 % 300007 - 90000;
    for (int t = 0; t < 4; t++) {
        int n = length[t];
#pragma hmpp scan callsite
        scan(n, total[0], a, before, after, total);
        printf("n=%d total %ld %llu %llu\n", n, total[0], digest(before, n + (t > 0)), digest(after, n + (t > 0)));
    }
    return 0;
}
