// RUN: %check-program %s -lm
/* Probes: sparse rows in many spellings, with many operators, prologues and epilogues. */
/* expect: parallel ran:direct_rows ran:one_based_rows ran:scattered_rows ran:lengths_rows ran:masked_rows ran:jacobi_rows ran:extremes_rows ran:dot_rows ran:dot_join ran:worst_rows ran:whole_rows ran:steps_rows ran:ranged_rows */
#include "Inputs/rows.h"

#include <math.h>

#pragma hmpp direct codelet, target=CUDA
static void direct(MATRIX, const float x[ROWS], float y[ROWS])
{
    for (int r = 0; r < n; r++) {
        y[r] *= 2;
        for (int k = start[r]; k < start[r + 1]; k++)
            y[r] += val[k] * x[col[k]];
    }
}

#pragma hmpp one_based codelet, target=CUDA
static void one_based(MATRIX, const float x[ROWS], float y[ROWS])
{
    int i, k, first, last;
    float sum;
    for (i = n; i >= 1; i--) {
        first = start[i - 1] + 1;
        last = start[i];
        sum = 0;
        for (k = first; k <= last; k++)
            sum = sum + val[k - 1] * (x[col[k - 1]] - x[i - 1]);
        y[i - 1] = 3 * sum - y[i - 1];
    }
}

/* The rows overlap, lie in no order, and some end before they begin. */
#pragma hmpp scattered codelet, target=CUDA
static void scattered(int n, const int begin[n], const int end[n], const float val[ROOM], float y[ROWS])
{
    for (int r = 0; r < n; r++)
        for (long k = end[r] - 1; k >= begin[r]; k -= 3)
            y[r] += val[k];
}

#pragma hmpp lengths codelet, target=CUDA
static void lengths(MATRIX, const float x[ROWS], float y[ROWS])
{
    for (size_t r = 0; r < n; r++) {
        const float *values = val + start[r];
        const int *places = &col[start[r]];
        int count = start[r + 1] - start[r];
        double sum = 0, squares = 1;
        for (int j = 0; j < count; j++) {
            sum += values[j] * x[places[j]];
            squares += values[j] * values[j];
        }
        y[r] = count ? sum + squares : -1;
    }
}

#pragma hmpp masked codelet, target=CUDA
static void masked(MATRIX, const float x[ROWS], float y[ROWS])
{
    for (int r = 0; r < n; r++) {
        if (x[r] == 1)
            continue;
        short count = 0;
        unsigned char bits = 0;
        for (int k = start[r]; k < start[r + 1]; k++) {
            if (val[k] == 0)
                continue;
            count++;
            bits ^= col[k] / (int)val[k];
        }
        y[r] = count + 1000 * bits;
    }
}

#pragma hmpp jacobi codelet, target=CUDA
static void jacobi(MATRIX, const float x[ROWS], float y[ROWS])
{
    for (int r = 0; r < n; r++) {
        float rest = x[r], diagonal = 9;
        for (int k = start[r]; k < start[r + 1]; k++)
            if (col[k] == r)
                diagonal = val[k];
            else
                rest -= val[k] * x[col[k]];
        y[r] = rest * 16 + diagonal;
    }
}

/* The first of equal maxima wins. */
#pragma hmpp extremes codelet, target=CUDA
static void extremes(MATRIX, const float x[ROWS], float y[ROWS])
{
    for (int r = 0; r < n; r++) {
        float best = -99, least = 99;
        int where = -1;
        for (int k = start[r]; k < start[r + 1]; k++) {
            if (val[k] * x[col[k]] > best)
                best = val[k] * x[col[k]], where = k;
            least = fminf(least, val[k] + x[col[k]]);
        }
        y[r] = where * 64 + best + least / 4;
    }
}

#pragma hmpp dot codelet, target=CUDA
static void dot(MATRIX, const float x[ROWS], float y[ROWS])
{
    float total = 5;
    for (int r = 0; r < n; r++) {
        float sum = 0;
        for (int k = start[r]; k < start[r + 1]; k++)
            sum += val[k] * x[col[k]];
        y[r] = sum;
        total += sum * x[r];
    }
    y[0] = total;
}

#pragma hmpp worst codelet, target=CUDA
static void worst(MATRIX, const float x[ROWS], float y[ROWS])
{
    int most = -1, where = -1;
    for (int r = 0; r < n; r++) {
        int sum = 0;
        for (int k = start[r]; k < start[r + 1]; k++)
            sum += col[k];
        if (sum % 5 > most)
            most = sum % 5, where = r;
    }
    y[1] = most, y[2] = where;
}

#pragma hmpp whole codelet, target=CUDA
static void whole(MATRIX, const float x[ROWS], float y[ROWS])
{
    double form = 0;
    for (int r = 0; r < n; r++)
        for (int k = start[r]; k < start[r + 1]; k++)
            form += x[r] * val[k] * x[col[k]];
    y[3] = form;
}

/* Shortest paths, in a loop that the host steers. */
#pragma hmpp steps codelet, target=CUDA
static void steps(MATRIX, float x[ROWS], float y[ROWS])
{
    for (int step = 0; step < 4; step++) {
#pragma hmppcg parallel
        for (int r = 0; r < n; r++) {
            y[r] = x[r];
            for (int k = start[r]; k < start[r + 1]; k++)
                y[r] = x[col[k]] + val[k] < y[r] ? x[col[k]] + val[k] : y[r];
        }
        for (int r = 0; r < n; r++)
            x[r] = y[r];
    }
}

/* Unsigned offsets and counters, in a range of rows that is read from memory. */
#pragma hmpp ranged codelet, target=CUDA
static void ranged(const int range[2], const size_t wide[ROWS + 1], const unsigned narrow[ROWS + 1], const float val[ROOM], float y[ROWS])
{
    for (int r = range[0]; r < range[1]; r += 2)
        for (size_t k = wide[r]; k < wide[r + 1]; k++)
            y[r] += val[k];
    for (unsigned r = 0; r < ROWS; r++)
        for (unsigned k = narrow[r]; k != narrow[r + 1]; ++k)
            y[r] -= val[k] * r;
}

#define DIRECTIVE(words) _Pragma(#words)
#define RUN(codelet)                                                                               \
    DIRECTIVE(hmpp codelet callsite)                                                               \
    codelet(n, start, col, val, x, y);                                                             \
    show_float(#codelet, y, ROWS)

int main(void)
{
    int *start = row_starts(), *col = columns(), begin[ROWS], end[ROWS];
    float *val = filled_float(ROOM, 1);
    for (int r = 0; r < ROWS; r++)
        begin[r] = r * 613 % 4000, end[r] = r % 50 == 7 ? ROOM : begin[r] + r % 40 - 9;
    size_t wide[ROWS + 1];
    for (int r = 0; r <= ROWS; r++)
        wide[r] = start[r];
    /* The first five rows are all short, and stay whole. */
    int sizes[] = {ROWS, 41, 5, 0};
    for (int size = 0; size < 4; size++) {
        int n = sizes[size], range[] = {2, n};
        float *x = filled_float(ROWS, 2), *y = filled_float(ROWS, 3);
        RUN(direct);
        RUN(one_based);
#pragma hmpp scattered callsite
        scattered(n, begin, end, val, y);
        show_float("scattered", y, ROWS);
        RUN(lengths);
        RUN(masked);
        RUN(jacobi);
        RUN(extremes);
        RUN(dot);
        RUN(worst);
        RUN(whole);
        RUN(steps);
#pragma hmpp ranged callsite
        ranged(range, wide, (unsigned *)start, val, y);
        show_float("ranged", y, ROWS);
    }
    return 0;
}
