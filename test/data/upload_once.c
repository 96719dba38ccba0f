/* Probes: a const matrix and a const scalar are uploaded once, while noupdate holds a state vector on the device between calls. */
/* expect: parallel upload<=80500 */
// RUN: %check-program %s
#include <stdio.h>
#define R 131
#define C 127

#pragma hmpp feed codelet, target=CUDA, args[wire;modulus].const=true, args[state].io=inout
static void feed(int modulus, int tick, const int wire[R][C], const int input[C], int state[R])
{
    for (int r = 0; r < R; r++) {
        int sum = 3 * state[r] + tick;
        for (int c = 0; c < C; c++)
            sum += wire[r][c] * input[c];
        state[r] = sum % modulus;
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
    static int wire[R][C], input[C], state[R];
    for (int r = 0; r < R; r++) {
        state[r] = r * r;
        for (int c = 0; c < C; c++)
            wire[r][c] = (r * 5 + c * c) % 37;
    }
#pragma hmpp feed allocate
#pragma hmpp feed advancedload, args[state]
    for (int tick = 0; tick < 12; tick++) {
        for (int c = 0; c < C; c++)
            input[c] = (c * 7 + tick * tick) % 53;
#pragma hmpp feed callsite, args[state].noupdate=true
        feed(8191, tick, wire, input, state);
        if (tick % 4 == 3) {
#pragma hmpp feed delegatedstore, args[state]
            printf("tick %d: %llu\n", tick, digest(state, R));
        }
    }
#pragma hmpp feed release
    return 0;
}
