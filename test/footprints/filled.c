/* Nothing goes up for an array that is written without a gap; the padding of another is kept. */
/* expect: parallel upload<=2600 */
// RUN: %check-program %s
#include "../programs/Inputs/digest.h"

#pragma hmpp fill codelet, args[a].io=out
static void fill(int rows, int columns, int pitch, int *a)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            if (i == 0 || j == 0)
                a[i * pitch + j] = -1;
            else
                a[i * pitch + j] = i * j;
}

int main(void)
{
    static int dense[300 * 200], padded[20 * 32];
    SHOW(padded);
#pragma hmpp fill callsite
    fill(300, 200, 200, dense);
#pragma hmpp fill callsite
    fill(20, 30, 32, padded);
    SHOW(dense);
    SHOW(padded);
}
