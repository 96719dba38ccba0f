// RUN: %check-program --fp=strict %s
// RUN: %hmppc --explain --fp=strict --target=emulator gcc -fsyntax-only %s 2>&1 | grep remark \
// RUN:   | FileCheck %s --implicit-check-not='equal shares'
/* Probes: sparse rows whose terms must stay with one thread. Each says why. */
/* expect: parallel */
#include "Inputs/rows.h"

#pragma hmpp misses codelet, target=CUDA
static void misses(MATRIX, float y[ROWS], int out[6][ROWS], int count[ROWS], const int by_columns[9][ROWS])
{
    for (int r = 0; r < n; r++) {
        float sum = 0;
        // CHECK: :[[#@LINE+1]]:{{.*}} is not balanced over the threads: --fp=strict keeps the terms of 'sum' in order
        for (int k = start[r]; k < start[r + 1]; k++)
            sum += val[k] / (col[k] + 3);
        y[r] = sum * 0x1p20f;
    }
    for (int r = 1; r < n; r++) {
        int sum = 0;
        // CHECK: :[[#@LINE+1]]:{{.*}} is not balanced over the threads: whether 'sum' changes rests on earlier
        for (int k = start[r]; k < start[r + 1]; k++)
            if (sum < 1000)
                sum += col[k];
        out[0][r] = sum;
    }
    for (int r = 2; r < n; r++) {
        int sum = 0;
        // CHECK: :[[#@LINE+1]]:{{.*}} is not balanced over the threads: its bounds rest on 'count', which the rows change
        for (int k = 0; k < count[r]; k++)
            sum += col[k];
        count[r] = sum;
    }
    for (int r = 3; r < n; r++) {
        int sum = 0;
        out[1][r] += r;
        // CHECK: :[[#@LINE+1]]:{{.*}} is not balanced over the threads: it rests on what its row has just stored
        for (int k = start[r]; k < start[r + 1]; k++)
            sum += col[k] ^ out[1][r];
        out[2][r] = sum;
    }
    for (int r = 4; r < n; r++) {
        int sum = 0;
        // CHECK: :[[#@LINE+1]]:{{.*}} is not balanced over the threads: it does more than fold terms into scalars
        for (int k = start[r]; k < start[r + 1]; k++) {
            sum += col[k];
            out[3 + k % 2][r] = sum;
        }
    }
    // Neighbouring threads already read neighbouring elements.
    for (int r = 5; r < n; r++) {
        int sum = 0;
        for (int k = 0; k < col[r] % 10; k++)
            sum += by_columns[k][r];
        out[5][r] = sum;
    }
    // Gauss-Seidel would launch kernels for each row.
    for (int r = 6; r < n; r++) {
        int sum = 0;
        // CHECK: :[[#@LINE+1]]:{{.*}} runs in order: it folds one of many sparse rows
        for (int k = start[r]; k < start[r + 1]; k++)
            sum += out[0][col[k]];
        out[0][r] = sum % 100;
    }
}

int main(void)
{
    int *start = row_starts(), *col = columns(), *out = filled_int(6 * ROWS, 2), *count = columns();
    int *by_columns = filled_int(9 * ROWS, 3);
    float *val = filled_float(ROOM, 1), y[ROWS];
#pragma hmpp misses callsite
    misses(ROWS, start, col, val, y, (void *)out, count, (void *)by_columns);
    show_float("y", y, ROWS), show_int("out", out, 6 * ROWS), show_int("count", count, ROWS);
    return 0;
}
