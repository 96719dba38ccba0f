// RUN: %check-program %s
/* Probes: one plain loop finds the sum, minimum, maximum and first index of a maximum that occurs many times. */
/* expect: parallel */
#include <stdio.h>
#define N 100003

#pragma hmpp stats codelet, target=CUDA, args[found].io=out
static void stats(int n, const int a[n], long found[4])
{
    long sum = 1000;
    int low = a[0], high = a[0], where = 0;
    for (int i = 0; i < n; i++) {
        sum += a[i];
        if (a[i] < low)
            low = a[i];
        if (a[i] > high) {
            high = a[i];
            where = i;
        }
    }
    found[0] = sum, found[1] = low, found[2] = high, found[3] = where;
}

int main(void)
{
    static const int length[] = {N, 65537, 30001, 1025, 1};
    static int a[N];
    long found[4];
    for (int i = 0; i < N; i++)
        a[i] = -100000 - (i * 7919 + 13) % 90001;
    for (int i = 41017; i < N; i += 1531)
        a[i] = -7;
    a[29999] = a[30000] = a[255] = a[256] = -50;
    a[N - 1] = -2000000;
    for (int t = 0; t < 5; t++) {
#pragma hmpp stats callsite
        stats(length[t], a, found);
        printf("n=%d sum %ld min %ld max %ld at %ld\n", length[t], found[0], found[1], found[2], found[3]);
    }
    return 0;
}
