/* Directives that are wrong only for some arguments, behind arithmetic that is not affine. */
/* expect: parallel */
// RUN: %check-program %s
#include "../programs/Inputs/digest.h"
enum { SIZE = 4000 };

#pragma hmpp rows codelet, target=CUDA
static void rows(int n, int m, int a[SIZE])
{
#pragma hmppcg parallel
    for (int i = 0; i < 40; i += 2)
        for (int j = 0; j < m; j++)
            a[i * n + j] = (a[i * n + j] * 3 + i) % 1009;
}

#pragma hmpp strided codelet, target=CUDA
static void strided(int n, int stride, int a[SIZE])
{
#pragma hmppcg parallel
    for (int i = 0; i < n; i++)
        a[2000 + i * stride] = (a[2000 + i * stride] * 3 + i) % 1009;
}

#pragma hmpp folded codelet, target=CUDA
static void folded(int n, int period, int a[SIZE])
{
#pragma hmppcg parallel
    for (int i = 0; i < n; i++)
        a[i % period] = (a[i % period] * 3 + i) % 1009;
}

#pragma hmpp narrowed codelet, target=CUDA
static void narrowed(long n, int width, int a[SIZE])
{
#pragma hmppcg parallel
    for (long i = 0; i < n; i += 20)
        for (int j = i; j < i + width; j++)
            a[j] = (a[j] * 3 + i) % 1009;
#pragma hmppcg parallel
    for (int i = 0; i < 8 * width; i++)
        a[(unsigned char)i] = (a[(unsigned char)i] * 3 + i) % 1009;
}

#pragma hmpp behind codelet, target=CUDA
static void behind(unsigned n, unsigned offset, int a[SIZE])
{
#pragma hmppcg parallel
    for (unsigned u = 1; u < n; u++)
        a[u] += a[u + offset] % 7;
}

/* No directive, and no remainder by zero either. */
#pragma hmpp untaken codelet, target=CUDA
static void untaken(int n, int a[SIZE])
{
    for (int i = 0; i < (n > 0 ? n : 500); i++)
        a[n > 0 ? i % n : 0] = (a[n > 0 ? i % n : 0] * 3 + i) % 1009;
}

int main(void)
{
    static int a[SIZE];
    for (int size = 10; size <= 50; size += 20) {
        SHOW(a);
#pragma hmpp rows callsite
        rows(20, size, a);
        SHOW(a);
#pragma hmpp strided callsite
        strided(90, size - 30, a);
        SHOW(a);
#pragma hmpp folded callsite
        folded(400, size * 10, a);
        SHOW(a);
#pragma hmpp narrowed callsite
        narrowed(900, size, a);
        SHOW(a);
#pragma hmpp behind callsite
        behind(900, size == 10 ? -1 : 1000, a);
        SHOW(a);
#pragma hmpp untaken callsite
        untaken(size - 10, a);
    }
    SHOW(a);
}
