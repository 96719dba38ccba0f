/* Scalars that outlive a loop keep their sequential values, and every nest runs in parallel. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %check-program --no-auto %s
// RUN: %hmppc --target=emulator --explain %cc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not='runs in order:'
// RUN: %hmppc --target=emulator --explain --no-auto %cc -fsyntax-only %s 2>&1 | FileCheck %s --implicit-check-not='runs in order:'
// CHECK: cuda: loop 'i' runs on the grid
#include <stdio.h>
enum { N = 300 };

#pragma hmpp sometimes codelet, target=CUDA
static void sometimes(int n, int m, const int x[N], int y[N][N], double out[12])
{
    int i, j = -2, k = -3, hit = -1, row = -1, deep = -4;
    double best = 0.5;
    float small = -1;
    long wide = -7;
    signed char tiny = 9;
    _Bool odd = 1;
    for (i = 0; i < n; i++)
        if (x[i] % 7 == 3) {
            hit = -i;
            best = x[i] / 3.0;
            y[0][i] = hit;
        } else if (x[i] > 90) {
            wide = x[i] * -123456789012L;
        }
#pragma hmppcg parallel
#pragma hmppcg unroll 2, split
    for (i = n - 1; i >= 0; i -= 2)
        if (x[i] > 50) {
            tiny = -x[i];
            odd = x[i] & 1;
            small = x[i] * -0.25f;
        }
#pragma hmppcg gridify(j, i)
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            if (x[i] == x[j] + 1)
                row = i * 1000 + j;
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            deep = y[i][j] += i - j;
    out[0] = j;
    for (i = 0; i < m; i++)
        for (j = i; j < n; j++)
            for (k = 0; k < j % 3; k++)
                y[i][j] += k;
    out[1] = hit, out[2] = best, out[3] = wide, out[4] = tiny, out[5] = odd, out[6] = small;
    out[7] = row, out[8] = deep, out[9] = i, out[10] = j, out[11] = k;
}

#pragma hmpp narrow codelet, target=CUDA
static void narrow(int n, int seed, const int x[N], double out[12])
{
    signed char sum = 100, least = 5;
    unsigned char product = 3, most = 0;
    short total = -7, mixed = 1;
    _Bool any = 0, all = 1, parity = 0, some = 0;
    int every = seed;
    float either = seed;
#pragma hmppcg parallel, reduce(+:sum, total, some, min:least, *:product, max:most, ^:mixed, parity)
    for (int i = 0; i < n; i++) {
        sum += x[i];
        total += x[i] * 999;
        some += x[i] == 11;
        if ((signed char)(x[i] * 5) < least)
            least = (signed char)(x[i] * 5);
        product *= x[i] | 1;
        most = (unsigned char)(x[i] * 7) > most ? (unsigned char)(x[i] * 7) : most;
        mixed ^= x[i] * 777;
        parity ^= x[i] & 1;
    }
#pragma hmppcg parallel, reduce(|:any, &&:all, every, ||:either)
    for (int i = 0; i < n; i++) {
        any |= x[i] & 64;
        all = all && x[i] < 100;
        if (x[i] > 97)
            every = every && x[i] < 100;
        either = x[i] > 97 ? either || x[i] > 99 : either;
    }
    out[0] = sum, out[1] = least, out[2] = product, out[3] = most, out[4] = total, out[5] = mixed;
    out[6] = any, out[7] = all, out[8] = parity, out[9] = some, out[10] = every, out[11] = either;
}

static void print(const double out[12])
{
    for (int at = 0; at < 12; at++)
        printf("%.17g ", out[at]);
    puts("");
}

int main(void)
{
    static int x[N], y[N][N];
    static const int sizes[][2] = {{0, 5}, {2, 0}, {3, 4}, {N, 41}, {37, N}};
    double out[12];
    for (int i = 0; i < N; i++)
        x[i] = (i * 37 + 11) % 101;
    for (int at = 0; at < 5; at++) {
#pragma hmpp sometimes callsite
        sometimes(sizes[at][0], sizes[at][1], x, y, out);
        print(out);
#pragma hmpp narrow callsite
        narrow(sizes[at][0], 5, x, out);
        print(out);
    }
}
