/* Probes: mirrors made, fetched and freed in one file follow their pointers through swaps in another, at two sizes. */
/* expect: parallel upload<=97500 */
// RUN: %check-program %s %S/rod.c
#include <stdio.h>
#include "rod.h"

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
    for (int n = 10007; n > 0; n -= 8984) {
        int *now = rod_create(n, 7), *next = rod_create(n, 11);
        for (int t = 0; t < 9; t++) {
#pragma hmpp conduct callsite
            conduct(n, now, next);
            int *was = now;
            now = next, next = was;
        }
        rod_fetch(now), rod_fetch(next);
        printf("n=%d %llu %llu\n", n, digest(now, n), digest(next, n));
        rod_destroy(now), rod_destroy(next);
    }
    return 0;
}
