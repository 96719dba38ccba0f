// RUN: %check-program %s
/* Probes: a running sum restarts at head flags, over segments from one element to tens of thousands and an unflagged start. */
/* expect: parallel */
#include <stdio.h>
#define N 100019

#pragma hmpp segscan codelet, target=CUDA, args[out].io=out
static void segscan(int n, int carry, const char head[n], const int a[n], int out[n])
{
    int sum = carry;
    for (int i = 0; i < n; i++) {
        if (head[i])
            sum = 0;
        sum += a[i];
        out[i] = sum;
    }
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
    static char head[N];
    static int a[N], out[N];
    for (int i = 0; i < N; i++) {
        a[i] = i * 61 % 199 - 80;
        head[i] = i > 700 && i < 30000 ? i * i % 37 < 5 : i > 80000 && (i % 1024 == 0 || i % 1024 == 1023);
    }
    head[N - 1] = 2;
#pragma hmpp segscan callsite
    segscan(N, 500, head, a, out);
    printf("whole %llu, middle %d, last %d\n", digest(out, N), out[79999], out[N - 1]);
#pragma hmpp segscan callsite
    segscan(4097, -9, head + 29001, a + 3, out);
    printf("part %llu\n", digest(out, N));
    return 0;
}
