/* What cannot be proved is tested at each call, and a safe version serves when the test fails. */
/* expect: parallel */
// RUN: %check-program %s
#include "Inputs/digest.h"

#pragma hmpp rows codelet, target=CUDA
static void rows(int m, int n, int pitch, int a[4000])
{
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            a[i * pitch + j] = (a[i * pitch + j] * 3 + i) % 1009;
}

#pragma hmpp ahead codelet, target=CUDA
static void ahead(int n, int gap, int a[4000])
{
#pragma hmppcg parallel
    for (int i = 0; i < n; i++)
        a[i + gap] += a[i] % 7;
}

/* The claim is wrong unless `m` is small, which only shows once the rows are told apart. */
#pragma hmpp across codelet, target=CUDA
static void across(int n, int m, int pitch, int a[4000])
{
#pragma hmppcg parallel
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (j < m)
                a[i * pitch + j] += a[j * pitch + i] % 7;
}

/* Both subscripts wrap around, to just before `u`. */
#pragma hmpp wrapped codelet, target=CUDA
static void wrapped(unsigned n, unsigned back, const int in[4000], int a[4000])
{
    for (unsigned u = 2; u < n; u++)
        a[u] += a[u + -2] % 5 + in[u + back];
}

int main(void)
{
    static int a[4000], in[4000];
    SHOW(in);
    SHOW(a);
    for (int pitch = 0; pitch <= 60; pitch += 20) {
#pragma hmpp rows callsite
        rows(50, 40, pitch, a);
        SHOW(a);
#pragma hmpp across callsite
        across(40, pitch, 50, a);
        SHOW(a);
#pragma hmpp wrapped callsite
        wrapped(900, -1, in, a);
        SHOW(a);
#pragma hmpp ahead callsite
        ahead(400, 10 * pitch, a);
        SHOW(a);
    }
}
