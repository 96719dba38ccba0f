// RUN: %check-program %s
/* Probes: one loop deals keys to two lists by a bit and keeps their order, as passes of a radix sort. */
/* expect: parallel */
#include <stdio.h>
#include <string.h>
#define N 100043

#pragma hmpp deal codelet, target=CUDA, args[clear;set;count].io=out
static void deal(int n, int bit, const unsigned key[n], unsigned clear[n], unsigned set[n], int count[2])
{
    int zeros = 0, ones = 0;
    for (int i = 0; i < n; i++) {
        if (key[i] >> bit & 1)
            set[ones++] = key[i];
        else
            clear[zeros++] = key[i];
    }
    count[0] = zeros, count[1] = ones;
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
    static const int pass[4][2] = {{N, 0}, {N, 5}, {N, 31}, {1027, 9}};
    static unsigned key[N], clear[N], set[N];
    int count[2];
    for (int i = 0; i < N; i++)
        key[i] = i * 2246822519u >> 7;
    for (int t = 0; t < 4; t++) {
        int n = pass[t][0];
#pragma hmpp deal callsite
        deal(n, pass[t][1], key, clear, set, count);
        memcpy(key, clear, count[0] * sizeof *key);
        memcpy(key + count[0], set, count[1] * sizeof *key);
        printf("bit %d: %d + %d, %llu\n", pass[t][1], count[0], count[1], digest(key, n));
    }
    printf("leftovers %llu\n", digest(set, N));
    return 0;
}
