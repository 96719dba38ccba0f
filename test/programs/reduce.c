/* Every operator of reduce, on one and two axes, with seeds, empty ranges and odd blocks. */
/* expect: parallel */
// RUN: %check-program %s
#include "Inputs/digest.h"
#include <math.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#pragma hmpp all codelet, target=CUDA
static void all(int n, const int x[n], long out[10])
{
    long sum = 5;
    unsigned product = 3, both = ~1u, either = 1u << 30, odd = 9;
    int least = 1000, most = -1000, every = 1, any = 0;
    double widest = 0.5;
#pragma hmppcg parallel, reduce(+:sum, *:product, min:least, max:most, max:widest) &
#pragma hmppcg & reduce(&:both, |:either, ^:odd, &&:every, ||:any)
#pragma hmppcg grid blocksize 5x7
    for (int i = n - 1; i >= 0; i--) {
        sum -= x[i];
        product *= 2 * x[i] + 1;
        if (x[i] < least)
            least = x[i];
        most = MAX(most, x[i]);
        widest = fmax(widest, fabs(x[i] * 0.25));
        both &= x[i] | 0xf0;
        either |= 1u << (i % 11);
        odd ^= x[i] * i;
        every = every && x[i] > -40;
        any = any || x[i] == 56;
    }
    out[0] = sum, out[1] = product, out[2] = least, out[3] = most, out[4] = both;
    out[5] = either, out[6] = odd, out[7] = every, out[8] = any, out[9] = widest * 4;
}

#pragma hmpp plane codelet, target=CUDA
static float plane(int rows, int columns, int a[rows][columns])
{
    float total = 1;
#pragma hmppcg gridify(j, i), reduce(+:total)
#pragma hmppcg unroll j:2, jam
    for (int j = 0; j < rows; j++)
        for (int i = j; i < columns; i++)
            total += a[j][i];
    for (int j = 0; j < rows; j++)
        a[j][0] += (int)total;
    return total;
}

int main(void)
{
    static int x[70001];
    static const int sizes[] = {70001, 300, 1, 0};
    long out[10];
    SHOW(x);
    for (int trial = 0; trial < 4; trial++) {
#pragma hmpp all callsite
        all(sizes[trial], x, out);
        for (int at = 0; at < 10; at++)
            printf("%ld ", out[at]);
#pragma hmpp plane callsite
        float total = plane(sizes[trial] % 50, 77, (void *)x);
        printf("%.1f\n", total);
        SHOW(x);
    }
}
