/* Illegal directives that the random programs found to be trusted. */
/* expect: warning */
// RUN: %check-program %s
// RUN: %hmppc --target=cpu %cc -fsyntax-only %s 2>&1 | FileCheck %s
#include "../programs/Inputs/digest.h"

#pragma hmpp wrong codelet, target=CUDA
static void wrong(int n, unsigned a[48][48])
{
    /* The inner counter may wrap, so a `while` repeats its loop. */
    // CHECK-DAG: :[[#@LINE+1]]:16: warning: 'parallel' would change the result
#pragma hmppcg parallel
    for (int i = 0; i < n; i++)
        for (unsigned j = 4; j < n; j += 3)
            a[i][j] = a[i][j] * 3 + a[i + 2][j];

    // CHECK-DAG: :[[#@LINE+1]]:16: warning: 'parallel' {{would change the result|is not applied}}
#pragma hmppcg parallel
    for (unsigned i = 20; i >= 4; i -= 3)
        for (unsigned j = i; j < 20; j++)
            for (unsigned k = 5; k < n; k++)
                if (j + i < n || j % 3)
                    a[k][j] = a[k][j] * 3 + i;

    /* Narrow counters, in a sum and compared as unsigned. */
    // CHECK-DAG: :[[#@LINE+1]]:16: warning: 'parallel' would change the result
#pragma hmppcg parallel
    for (int i = 0; i < n; i++)
        for (unsigned char k = 4; k + 2 <= n; k++)
            a[i][k] = a[i][k] * 3 + a[i + 1][k];

    // CHECK-DAG: :[[#@LINE+1]]:16: warning: 'parallel' would change the result
#pragma hmppcg parallel
    for (unsigned j = 4; j < n; j++)
        for (short k = 4; k < j; k++)
            if (k % 2)
                a[0][k] = a[0][k] * 3 + j;

    unsigned low = n / 8;
    // CHECK-DAG: :[[#@LINE+1]]:16: warning: 'gridify' would change the result
#pragma hmppcg gridify(i)
    for (int i = 1; i < n; i++)
        for (int j = n; j-- > low;)
            a[i][j] += a[i - 1][j];
}

int main(void)
{
    static unsigned a[48][48];
    for (int i = 0; i < 48 * 48; i++)
        a[i / 48][i % 48] = i * 2654435761u;
#pragma hmpp wrong callsite
    wrong(40, a);
    SHOW(a);
}
