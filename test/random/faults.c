/* What the random programs have found, made small. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %check-program --no-auto %s
// RUN: %hmppc --emit=%t %cc -fsyntax-only %s && FileCheck %s < %t/faults.cu
#include "../programs/Inputs/digest.h"

/* Unrolling declares a variable between two labels of a kernel. */
#pragma hmpp between_labels codelet, target=CUDA
static void between_labels(int n, int x[48])
{
    switch (x[0] & 1) {
    case 0:
#pragma hmppcg unroll 4, guarded
        for (int i = 1; i < n; i++)
            x[i] += x[i - 1];
        break;
    default:
        x[1] = 3;
    }
    if (x[2] == 5)
        goto done;
#pragma hmppcg unroll 3
    for (int i = 1; i < n; i++)
        x[i] ^= x[i - 1];
done:
    x[0]++;
}

/* Three serial loops have one position and one first nest, and only the innermost is one kernel. */
#pragma hmpp tiled_steps codelet, target=CUDA
static void tiled_steps(int n, int a[48][48])
{
#pragma hmppcg tile j:2, i:5
    for (int i = 1; i < n; i++)
#pragma hmppcg unroll 3, jam
        for (int j = 2; j < n; j++)
            a[i][j] = (a[i - 1][j - 1] + a[i][j - 2]) % 101;
}

static int first_odd(const int *row, int count)
{
    for (int e = 0; e < count; e++)
        if (row[e] & 1)
            return e;
    return -1;
}

/* Inlining leaves a label, and the version for any `step` needs another. */
#pragma hmpp label_in_both codelet, target=CUDA
static void label_in_both(int n, int step, int x[48], const int a[48][48])
{
    for (int i = 4; i <= n; i += step + 1)
        x[i] = x[i] % 1000 * 3 + first_odd(a[i], n);
}

/* nvcc loses the store through `p` if `x` is restrict.
   CHECK: either_one{{.*}}(int n, int *x,
*/
#pragma hmpp either_one codelet, target=CUDA
static void either_one(int n, int x[48], const int a[48][48])
{
    for (int i = 0; i < n; i++) {
        int spare = 1;
        int *p = a[i][i] % 3 ? &x[i] : &spare;
        *p *= 2;
        x[i] |= *p + 1;
    }
}

/* The loop keeps `spare` to itself, so no accumulator may stand for it outside. */
#pragma hmpp own_spare codelet, target=CUDA
static void own_spare(int n, int w, int a[48 * 48])
{
#pragma hmppcg gridify(i)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            int spare = 1;
            int *p = i == 9 ? &a[i * w + j] : &spare;
            *p += j;
            p++;
            a[i * w + j] += p[-1] % 7;
        }
}

/* A jump passes the block of an array of run-time length. */
#pragma hmpp past_array codelet, target=CUDA
static void past_array(int n, int x[48])
{
    for (int i = 0; i < n; i++) {
        if (x[i] % 3 == 0)
            goto skip;
        {
            int part[n];
            for (int e = 0; e < n; e++)
                part[e] = x[i] % 100 + e;
            x[i] = part[0] * part[n - 1];
        }
        int bonus;
    skip:
        bonus = i;
        x[i] += bonus;
    }
}

/* Each `fuse` takes a loop that does nothing, and not the one after it. */
#pragma hmpp idle_partner codelet, target=CUDA
static void idle_partner(int n, int a[48][48])
{
    int unused = 0;
#pragma hmppcg fuse
    for (int i = 0; i < n; i++)
        a[1][i] += 5;
    for (int i = 0; i < n; i++)
        unused += a[2][i] % 7;
    for (int i = 0; i < n; i++)
        a[3][i] += a[1][(unsigned)a[4][i] % n];
#pragma hmppcg fuse
    for (int i = 0; i < n; i++)
        a[1][i] += 5;
    for (int i = 3; i < 3; i++)
        a[2][i] = 0;
    for (int i = 0; i < n; i++)
        a[5][i] += a[1][(unsigned)a[4][i] % n];
}

int main(void)
{
    static int x[48], a[48][48];
    SHOW(a);
    for (int n = 41; n > 0; n -= 19) {
#pragma hmpp between_labels callsite
        between_labels(n, x);
        SHOW(x);
#pragma hmpp tiled_steps callsite
        tiled_steps(n, a);
        SHOW(a);
#pragma hmpp label_in_both callsite
        label_in_both(n, n % 2, x, a);
#pragma hmpp either_one callsite
        either_one(n, x, a);
#pragma hmpp own_spare callsite
        own_spare(n, 48, (int *)a);
#pragma hmpp idle_partner callsite
        idle_partner(n, a);
        SHOW(a);
#pragma hmpp past_array callsite
        past_array(n, x);
        SHOW(x);
    }
    return 0;
}
