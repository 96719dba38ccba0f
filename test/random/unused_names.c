/* A region's loop directives may name variables that its code does not use. */
/* expect: parallel warning */
// RUN: %check-program %s | FileCheck %s --implicit-check-not=warning:
#include "../programs/Inputs/digest.h"

int main(void)
{
    int x[48] = {0}, table[48], n = 40, spare, sum = 7, step = 3;
    SHOW(x);
#pragma hmpp clauses region, target=CUDA
    {
#pragma hmppcg gridify(i), private(spare), global(step), reduce(+:sum)
// CHECK: :[[#@LINE+1]]:22: warning: directive ignored: no code on the device uses 'table'
#pragma hmppcg cache(table)
        for (int i = 0; i < n; i++)
            x[i] += i;
    }
    SHOW(x);
    printf("%d\n", sum);
    return 0;
}
