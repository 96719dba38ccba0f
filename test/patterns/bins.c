// RUN: env HMPP_EMULATOR_SEED=1 %check-program %s
// RUN: rm -rf %t && %hmppc --target=emulator --emit=%t gcc -c %s -o %t.o && FileCheck %s < %t/bins.cu
/* Probes: integer updates through subscripts that rest on data, in each spelling and beside other work. */
/* expect: parallel shared ran:operators_bins ran:extremes_bins ran:joint_bins ran:members_bins ran:beside_bins ran:beside_join ran:sparse_bins ran:local_bins ran:asked_bins */
#include "../planner/Inputs/arrays.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct { short weight; int count; long total[3]; } Cell;

static int bucket(int value, int buckets) { return (value + 4) * buckets / 9; }

// CHECK-LABEL: {{^}}operators_bins
// CHECK: __shared__
// CHECK: atomicAdd(
#pragma hmpp operators codelet, target=CUDA
static void operators(int n, int m, const int v[n], int sums[m], long counts[9], short small[9],
                      int bits[9], unsigned products[9], int seen[m], int positive[1])
{
    for (int i = 0; i < n; i++) {
        sums[bucket(v[i], m)] -= i % 100;
        sums[i % m] = 2 + sums[i % m];
        counts[v[i] + 4]++;
        small[v[i] + 4] += i;
        bits[v[i] + 4] ^= i;
        products[v[i] + 4] *= i | 1;
        if (v[i] > 0) {
            positive[0]++;
            seen[i * 7 % m] = 1;
        }
    }
}

#pragma hmpp extremes codelet, target=CUDA
static void extremes(int n, const int key[n], const short v[n], int best[9], short least[9], long most[9])
{
    for (int i = n - 1; i >= 0; i--) {
        int k = key[i] + 4;
        if (v[i] * i > best[k])
            best[k] = v[i] * i;
        if (i % 3 && least[key[i] + 4] >= v[i])
            least[key[i] + 4] = v[i];
        most[k] = MAX(most[k], i - v[i]);
    }
}

#pragma hmpp joint codelet, target=CUDA
static void joint(int h, int w, int m, const short a[h][w], const short b[h][w], int table[9][m])
{
    for (int y = 0; y < h; y++)
        for (int x = 1; x < w; x++)
            table[a[y][x] + 4][(b[y][x - 1] + 4) % m]++;
}

#pragma hmpp members codelet, target=CUDA
static void members(int n, const int key[n], Cell cells[9])
{
    for (int i = 0; i < n; i++) {
        Cell *cell = &cells[key[i] + 4];
        cell->count++;
        cells[key[i] + 4].total[i % 3] += cell->weight * i;
    }
}

#pragma hmpp beside codelet, target=CUDA
static long beside(int n, const int v[n], int out[n], int bins[9])
{
    int best = -99, where = -1;
    long sum = 0;
    for (int i = 0; i < n; i++) {
        int value = v[i] * (i % 11);
        out[i] = value;
        bins[v[i] + 4]++;
        sum += value;
        if (value > best)
            best = value, where = i;
    }
    return sum * 100000 + where;
}

/* Too many bins for a block, and some of them before the pointer. */
#pragma hmpp sparse codelet, target=CUDA
static void sparse(int n, int m, const int v[n], int bins[m])
{
    int *middle = bins + m / 2;
    for (int i = 0; i < n; i++)
        for (int k = 0; k < v[i]; k++)
            middle[(i * 131 + k) % m - m / 2] += k + 1;
}

// CHECK-LABEL: {{^}}local_bins
// CHECK-NOT: __global__
// CHECK: __shared__
#pragma hmpp local codelet, target=CUDA
static int local(int n, const int v[n])
{
    int bins[9] = {0}, mode = 0;
    for (const int *p = v; p < v + n; p++)
        switch (*p) {
        case 0:
            bins[8]++;
        default:
            bins[*p + 4]++;
        }
    for (int b = 0; b < 9; b++)
        mode = mode * 3 + bins[b];
    return mode;
}

#pragma hmpp asked codelet, target=CUDA
static void asked(int n, const int v[n], float bins[9])
{
#pragma hmppcg parallel
    for (int i = 0; i < n; i++) {
#pragma hmppcg atomic
        bins[v[i] + 4] += i % 5;
    }
}

static void run(int n, int m)
{
    int *v = FILLED(int, n + 1, 1), *out = FILLED(int, n + 1, 2), *many = FILLED(int, 2 * m, 3);
    int *few = FILLED(int, 9 * 7, 4), *table = FILLED(int, 9 * 5, 5);
    short *a = FILLED(short, n + 1, 6), *b = FILLED(short, n + 1, 7), *small = FILLED(short, 9, 8);
    float *reals = FILLED(float, 9, 9);
    long counts[9] = {4294967295}, result;
    Cell cells[9] = {{2}, {3}, {-1, 5}, {7}, {1}, {0}, {9}, {4}, {1}};
#pragma hmpp operators callsite
    operators(n, m, v, many, counts, small, few, (unsigned *)few + 9, many + m, few + 18);
    show_short("small", small, 9);
    printf("counts %ld %ld\n", counts[0], counts[8]);
#pragma hmpp extremes callsite
    extremes(n, v, a, few + 27, small, counts);
    show_short("least", small, 9);
    printf("most %ld %ld\n", counts[0], counts[8]);
#pragma hmpp joint callsite
    joint(n / 700, 700, 5, (void *)a, (void *)b, (void *)table);
    show_int("table", table, 9 * 5);
#pragma hmpp members callsite
    members(n, v, cells);
    for (int c = 0; c < 9; c++)
        printf("%d %d %ld %ld\n", cells[c].weight, cells[c].count, cells[c].total[0], cells[c].total[2]);
#pragma hmpp beside callsite
    result = beside(n, v, out, few + 36);
    printf("beside %ld\n", result);
    show_int("out", out, n);
#pragma hmpp sparse callsite
    sparse(n, m, v, many);
    show_int("many", many, 2 * m);
#pragma hmpp local callsite
    result = local(n, v);
    printf("local %ld\n", result);
    for (int at = 0; at < 9 * 7; at++)
        printf("%d ", few[at]);
#pragma hmpp asked callsite
    asked(n, v, reals);
    show_float("asked", reals, 9);
}

int main(void)
{
    run(9001, 70000);
    run(1500, 7);
    run(0, 3);
    return 0;
}
