/* Probes: cond sends short calls to the host code without uploading, and long calls in between see what the host wrote. */
/* expect: parallel host upload<=108300 */
// RUN: %check-program %s
#include <stdio.h>
#define ROOM 8209

#pragma hmpp bump codelet, target=CUDA, cond="n >= 4096", args[v].io=inout
static void bump(int n, unsigned salt, unsigned v[n])
{
    for (int i = 0; i < n; i++)
        v[i] = v[i] * 9u + salt + i;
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
    static const int length[] = {4095, 4096, 1, 4093, ROOM, 3001, 4095, 4097, 2053, 4091, 8191, 3967};
    static unsigned v[ROOM];
    for (int i = 0; i < ROOM; i++)
        v[i] = i ^ 0x5a5;
    for (int t = 0; t < 12; t++) {
        int n = length[t];
#pragma hmpp bump callsite
        bump(n, 17u * t, v);
        printf("n=%d %llu\n", n, digest(v, ROOM));
    }
    return 0;
}
