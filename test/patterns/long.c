// RUN: %check-program %s
/* Probes: more segments than the joining block has threads, in a fold that does not commute. */
/* expect: parallel ran:chain_scan */
#include "../planner/Inputs/arrays.h"

#pragma hmpp chain codelet, target=CUDA
static unsigned chain(int n, const int a[n], int out[n])
{
    unsigned state = 1;
    for (int i = 0; i < n; i++) {
        for (int round = 0; round < a[i]; round++)
            state = 5 * state + round;
        out[i] = state;
    }
    return state;
}

int main(void)
{
    int n = 32 * 2100 + 5, *a = filled_int(n, 1), *out = filled_int(n, 2);
    unsigned state;
#pragma hmpp chain callsite
    state = chain(n, a, out);
    show_int("out", out, n);
    printf("%u\n", state);
    return 0;
}
