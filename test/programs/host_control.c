/* The host steers loops, branches and jumps by values that kernels compute. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %check-program --no-auto %s
#include "Inputs/digest.h"

#pragma hmpp settle codelet, target=CUDA
static int settle(int n, int a[n], int b[n], const int limits[2])
{
    int *from = a, *to = b, rounds = 0, change;
    do {
        change = 0;
#pragma hmppcg parallel, reduce(max:change)
        for (int i = 0; i < n; i++) {
            to[i] = from[i] / 2;
            if (from[i] - to[i] > change)
                change = from[i] - to[i];
        }
        int *spare = from;
        from = to;
        to = spare;
        if (++rounds == limits[0])
            return -rounds;
    } while (change > 1);
    return rounds;
}

#pragma hmpp steer codelet, target=CUDA
static void steer(int n, int a[n], const int limits[2])
{
    const int table[3] = {limits[1], 4, 9};
    int count = limits[0] * 20, copy[count], found = 0, t;
    for (int i = 0; i < count; i++)
        copy[i] = a[i] + table[i % 3];
    for (t = 0; a[t] != 9; t++) {
        switch (a[t] & 3) {
        case 0:
            continue;
        case 1:
            for (int i = 20; i < count; i++)
                a[i] += copy[count - 1 - i] + t;
            /* fall through */
        default:
            a[19] += t;
        }
        if (t == 12)
            goto last;
    }
    a[0] = 77;
last:
    for (t = a[3] & 7; t < 30; t++) {
        if (a[t] < 0)
            continue;
        a[t] += t;
        if (a[t] == 31)
            return;
    }
    for (int i = 0; i < n; i++)
        if (a[i] == 9)
            found = 1;
    a[1] = found + t;
}

int main(void)
{
    static int a[500], b[500];
    SHOW(a);
    for (int limit = 2; limit < 20; limit += 7) {
        int limits[2] = {limit, 3};
#pragma hmpp steer callsite
        steer(500, a, limits);
        SHOW(a);
#pragma hmpp settle callsite
        int rounds = settle(500, a, b, limits);
        printf("%d\n", rounds);
        SHOW(a);
        SHOW(b);
    }
}
