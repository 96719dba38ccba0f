// RUN: %check-program %s
// RUN: %hmppc --explain --target=cpu gcc -fsyntax-only %s 2>&1 | grep remark | FileCheck %s
/* Probes: loops that look like folds and are not. Each stays in order, and says why. */
/* expect: serial */
#include "../planner/Inputs/arrays.h"

#pragma hmpp misses codelet, target=CUDA
static void misses(int n, int a[n], int out[2 * n], float x[n], int found[8])
{
    int sum = 0, k = 0, high = -9, low = 9, at = 0, squares = 0;
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: whether 'sum' changes rests on earlier iterations
    for (int i = 0; i < n; i++)
        if (sum < 50)
            sum += a[i] + 1;
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: what it folds into 'squares' rests on earlier
    for (int i = 0; i < n; i++) {
        sum += a[i];
        squares += sum % 7;
    }
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: whether 'low' changes rests on earlier
    for (int i = 0; i < n; i++)
        if (a[i] + i > high)
            high = a[i] + i;
        else if (a[i] < low)
            low = a[i];
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: in a later iteration, 'out[k]' is written
    for (int i = 0; i < n; i++) {
        out[k] = i;
        if (a[i] > 0)
            k++;
    }
    k = 1;
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: in a later iteration,
    for (int i = 0; i < n; i++)
        if (a[i] < 0) {
            out[k] = out[k - 1] + i;
            k++;
        }
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: in a later iteration,
    for (int i = 0; i < n; i++) {
        if (a[i] > 2)
            out[k++] = i;
        if (a[i] < -3)
            out[k--] = i;
    }
    high = 0;
    // A run of iterations would divide by a zero that the whole loop never chooses.
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: whether 'high' changes
    for (int i = 0; i < n; i++)
        if (a[i] > high)
            high = a[i], at = 100 / a[i];
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: 'sum' carries a value in a way that cannot be regrouped
    for (int i = 0; i < n; i++)
        sum = (sum * 3 + a[i]) % 1001;
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: regrouping the recurrence of 'x[i]' would multiply out its sums, which only --fp=fast allows
    for (int i = 1; i < n; i++)
        x[i] = 2 * x[i - 1] - x[0];
    high = a[0];
    // A run would choose the first element, and read the one before it.
    // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: whether 'high' changes
    for (int i = 0; i < n; i++)
        if (a[i] > high)
            high = a[i], squares = a[i - 1];
    found[0] = sum, found[1] = k, found[2] = high, found[3] = low, found[4] = at, found[5] = squares;
}

int main(void)
{
    int *a = filled_int(900, 1), *out = filled_int(1800, 2), found[8] = {0};
    float *x = filled_float(900, 3);
#pragma hmpp misses callsite
    misses(900, a, out, x, found);
    show_int("out", out, 1800), show_float("x", x, 900), show_int("found", found, 8);
    return 0;
}
