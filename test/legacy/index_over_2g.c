/* Probes: an array of more than 2^31 elements (2 GiB, mostly untouched), counters crossing 2^32, and a bound at INT_MAX. */
/* expect: parallel */
// RUN: %check-program %s
#define _DEFAULT_SOURCE
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#define ROWS 2050
#define PITCH 1048576L
#define COLS 48

#pragma hmpp big codelet, target=CUDA, args[p].io=inout, args[p].size={total}
static void big(long total, int rows, long pitch, unsigned char *p)
{
    int i, j;
#pragma hmppcg parallel
    for (i = 0; i < rows; i++) {
#pragma hmppcg parallel
        for (j = 0; j < COLS; j++)
            p[i * pitch + j] += (unsigned char)(i % 199 + j + 1);
    }
    p[total - 1] = 77;
}

#pragma hmpp edge codelet, target=CUDA, args[out].io=out
static void edge(long lo, long hi, int top, long out[2])
{
    long k, s = 0, t = 0;
    int i;
#pragma hmppcg parallel, reduce(+:s)
    for (k = lo; k < hi; k++)
        s += k;
#pragma hmppcg parallel, reduce(+:t)
    for (i = top - 1001; i < top; i++)
        t += i;
    out[0] = s;
    out[1] = t;
}

int main(void)
{
    long total = ROWS * PITCH, out[2], i, j;
    unsigned long long h = 0;
    unsigned char *p = mmap(NULL, (size_t)total, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (p == MAP_FAILED)
        return 2;
#pragma hmpp big callsite
    big(total, ROWS, PITCH, p);
    for (i = 0; i < ROWS; i++)
        for (j = 0; j <= COLS; j++)
            h = h * 1000003ULL + p[i * PITCH + j];
    printf("array %llu last %d\n", h, p[total - 1]);
    munmap(p, (size_t)total);
#pragma hmpp edge callsite
    edge(4294967296L - 500, 4294967296L + 700, INT_MAX, out);
    printf("cross32 %ld intmax %ld\n", out[0], out[1]);
    return 0;
}
