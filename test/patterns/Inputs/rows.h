#include "../../planner/Inputs/arrays.h"

#define ROWS 301
#define ROOM 9000

/* Rows that are empty, short, about a step of a warp long, and longer than several spans. */
static int *row_starts(void)
{
    int *start = calloc(ROWS + 1, sizeof *start);
    for (int r = 0; r < ROWS; r++)
        start[r + 1] = start[r] + (r == 40 ? 4001 : r == ROWS - 1 ? 1100 : r % 64 == 31 ? 255 + r / 64 : r * 7 % 11 * (r % 3));
    return start;
}

static int *columns(void)
{
    int *col = malloc(ROOM * sizeof *col);
    for (int k = 0; k < ROOM; k++)
        col[k] = k * 1237 % ROWS;
    return col;
}

#define MATRIX int n, const int start[n + 1], const int col[ROOM], const float val[ROOM]
