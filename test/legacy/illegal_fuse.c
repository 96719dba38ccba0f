/* Probes: a fuse whose second loop reads one element ahead of the first loop's write is refused, and the result stays sequential. */
/* expect: parallel warning */
// RUN: %check-program %s
#include <stdio.h>
#define N 2053

#pragma hmpp slope codelet, target=CUDA, args[level;rise].io=inout
static void slope(int n, const int gauge[N], int level[N], int rise[N])
{
    int i;
#pragma hmppcg fuse
    for (i = 0; i < n - 1; i++)
        level[i] = 2 * level[i] + gauge[i];
    for (i = 0; i < n - 1; i++)
        rise[i] += level[i + 1] - level[i];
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
    static int gauge[N], level[N], rise[N];
    for (int i = 0; i < N; i++)
        gauge[i] = i * i % 157 + 1, level[i] = i % 23;
    for (int n = N; n > 0; n -= 1025) {
#pragma hmpp slope callsite
        slope(n, gauge, level, rise);
        printf("n=%d level %llu rise %llu\n", n, digest(level, N), digest(rise, N));
    }
    return 0;
}
