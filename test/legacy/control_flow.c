/* Probes: a parallel loop calls a helper with while, a switch that falls through, a forward goto and early returns. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>

static int wander(unsigned v, int budget)
{
    int moves = 0;
    if (v == 0)
        return -1;
    while (v != 1) {
        switch (v % 6) {
        case 0:
            v /= 3;
            /* fall through */
        case 2:
        case 4:
            v /= 2;
            break;
        case 5:
            if (moves > budget / 2)
                goto tired;
            v += 7;
            continue;
        default:
            v = 3 * v + 1;
        }
        if (++moves == budget)
            return 1000 + v % 100;
    }
    return moves;
tired:
    return -2 - moves;
}

#pragma hmpp walk codelet, target=CUDA, args[moves].io=out
static void walk(int n, int budget, const unsigned start[n], int moves[n])
{
    for (int i = 0; i < n; i++)
        moves[i] = wander(start[i], budget);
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
    static unsigned start[4099];
    static int moves[4099];
    for (int i = 0; i < 4099; i++)
        start[i] = i * 211 % 5003;
    for (int n = 4099, budget = 41; n > 0; n -= 2033, budget -= 15) {
#pragma hmpp walk callsite
        walk(n, budget, start, moves);
        printf("n=%d budget=%d %llu\n", n, budget, digest(moves, 4099));
    }
    return 0;
}
