// RUN: %check-program %s
/* Probes: indirect updates whose order shows. Each stays in order. */
/* expect: serial */
#include "../planner/Inputs/arrays.h"

typedef union { int whole; short halves[2]; } Word;

#pragma hmpp misses codelet, target=CUDA
static void misses(int n, const int key[n], int bins[9], int out[n], short small[9], Word words[9])
{
    for (int i = 0; i < n; i++)
        out[i] = bins[key[i] + 4]++;
    for (int i = 0; i < n; i++)
        bins[key[i] + 4] += bins[0] & 3;
    for (int i = 0; i < n; i++) {
        bins[key[i] + 4] += i;
        bins[i % 9] ^= 5;
    }
    for (int i = 0; i < n; i++)
        if (bins[key[i] + 4] < 1000)
            bins[key[i] + 4] += 7;
    for (int i = 0; i < n; i++)
        bins[bins[key[i] + 4] & 7]++;
    /* The store wraps, so the greatest candidate need not be the last. */
    for (int i = 0; i < n; i++)
        if (i * 97 > small[key[i] + 4])
            small[key[i] + 4] = i * 97;
    /* Each step truncates towards zero. */
    for (int i = 0; i < n; i++)
        small[key[i] + 4] += 0.5 * key[n - 1 - i];
    for (int i = 0; i < n; i++)
        bins[key[i] + 4] = i - bins[key[i] + 4];
    for (int i = 0; i < n; i++) {
        words[key[i] + 4].whole += 40000;
        words[i % 9].halves[0] += 30000;
    }
    for (int i = 0; i < n; i++) {
        out[key[i] + 4] = 1;
        out[i % 9] = 2;
    }
    for (int i = 0; i < n; i++)
        if (key[i] * i > bins[i % 9]) {
            bins[i % 9] = key[i] * i;
            out[20 + i % 9] = i;
        }
}

int main(void)
{
    int n = 2000, *key = FILLED(int, n, 1), *bins = FILLED(int, 9, 2), *out = FILLED(int, n, 3);
    short *small = FILLED(short, 9, 4);
    Word words[9] = {{0}};
#pragma hmpp misses callsite
    misses(n, key, bins, out, small, words);
    show_int("bins", bins, 9);
    show_int("out", out, n);
    show_short("small", small, 9);
    printf("%d %d\n", words[0].whole, words[8].whole);
    return 0;
}
