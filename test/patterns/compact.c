// RUN: %check-program %s
/* Probes: a filter keeps order, counts what it kept and leaves the rest of its output alone, keeping some, nearly none, none or all. */
/* expect: parallel */
#include <stdio.h>
#define N 100003

static int wanted(int v, int limit) { return v % 1000 < limit; }

#pragma hmpp keep codelet, target=CUDA, args[out;count].io=out
static void keep(int n, int limit, const int a[n], int out[n], int count[1])
{
    int k = 0;
    for (int i = 0; i < n; i++)
        if (wanted(a[i], limit))
            out[k++] = a[i];
    count[0] = k;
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
    static const int trial[4][2] = {{N, 377}, {N, 1}, {65537, 0}, {1025, 1000}};
    static int a[N], out[N];
    int count[1];
    for (int i = 0; i < N; i++)
        a[i] = (i * 2654435761u >> 9) % 1000003, out[i] = -i;
    for (int t = 0; t < 4; t++) {
#pragma hmpp keep callsite
        keep(trial[t][0], trial[t][1], a, out, count);
        printf("kept %d of %d: %llu\n", count[0], trial[t][0], digest(out, N));
    }
    return 0;
}
