/* Helpers that hold the loops, take rows and flat pointers, and return early. */
/* expect: parallel */
// RUN: %check-program %s
#include "Inputs/digest.h"
enum { ROWS = 37, COLUMNS = 45 };
typedef struct { int x, y; } Pair;

static int square(int v) { return v * v; }

static void scale_row(int n, int *row, int by)
{
    if (by == 0)
        return;
    for (int i = 0; i < n; i++)
        row[i] *= by;
}

static void shift(int rows, int columns, int *to, const int *from)
{
    for (int j = 1; j < rows; j++)
        for (int i = 0; i < columns; i++)
            to[j * columns + i] = from[(j - 1) * columns + i] + square(i);
}

static int find(int n, const int *row, int wanted, int *tries)
{
    for (int i = 0; i < n; i++) {
        ++*tries;
        if (row[i] == wanted)
            return i;
    }
    return -1;
}

static Pair turned(Pair p) { return (Pair){-p.y, p.x}; }

#pragma hmpp work codelet, target=CUDA
static void work(int rows, int columns, int a[rows][columns], int b[rows][columns], Pair where[rows])
{
    int j, tries;
    Pair p;
    for (j = 0; j < rows; j++)
        scale_row(columns, a[j], j % 3);
    shift(rows, columns, &b[0][0], a[0]);
    for (j = 0; j < rows; j++) {
        tries = 0;
        p.x = find(columns, a[j], 9, &tries);
        p.y = tries;
        where[j] = turned(p);
    }
}

/* A pointer into the first row walks on through the others. */
#pragma hmpp walk codelet, target=CUDA
static void walk(int rows, int columns, int a[rows][columns])
{
    int *flat = a[0];
    for (int j = 1; j < rows; j++)
        a[j][0] += flat[(j - 1) * columns];
}

int main(void)
{
    static int a[ROWS][COLUMNS], b[ROWS][COLUMNS];
    static Pair where[ROWS];
    SHOW(a);
#pragma hmpp work callsite
    work(ROWS, COLUMNS, a, b, where);
#pragma hmpp walk callsite
    walk(ROWS, COLUMNS, a);
    SHOW(a);
    SHOW(b);
    SHOW(where);
}
