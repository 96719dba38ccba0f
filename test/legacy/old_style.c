/* Probes: old-style definitions with promoted float and char parameters, register variables, and rows walked by stepping pointers. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>

static int clamp(v, top)
    int v;
    short top;
{
    return v > top ? top : v;
}

#pragma hmpp mirror_rows codelet, target=CUDA, args[src;dst].size={rows*cols}, args[dst].io=out
static void mirror_rows(dst, src, rows, cols, gain, lift)
    int rows, cols;
    char lift;
    float gain;
    int *src, dst[];
{
    register int r, *from, *to;
#pragma hmppcg parallel
    for (r = 0; r < rows; r++) {
        int *end = src + (r + 1) * cols;
        from = end - cols;
        to = dst + r * cols + cols;
        while (from != end)
            *--to = clamp((int)(gain * *from++) + lift, 900 + r);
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

int main()
{
    static int a[8200], b[8200];
    register int *p;
    for (p = a; p < a + 8200; p++)
        *p = (p - a) * 23 % 809;
#pragma hmpp mirror_rows callsite
    mirror_rows(b, a, 263, 31, 1.25f, 'A');
    printf("tall %llu\n", digest(b, 8200));
#pragma hmpp mirror_rows callsite
    mirror_rows(a + 5, b + 1, 129, 3, 0.5, 7);
    printf("narrow %llu\n", digest(a, 8200));
    return 0;
}
