/* Every kind of variable that a region can use. */
/* expect: parallel */
// RUN: %check-program %s -std=c99 -Wall -Wextra -Wshadow -Wcast-qual -Werror -Wno-unknown-pragmas
#include "../programs/Inputs/digest.h"

#include <stdlib.h>

enum { N = 300 };
static int table[N], *heap, bias = 3;
static long total;

static int biased(int value) { return value + bias; }

static void parameters(int n, int m, int a[n][m], const int *weights, int gain)
{
#pragma hmpp region
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            a[i][j] += weights[j] * gain;
}

/* The types keep the lengths that they were declared with. */
static void extents(int n, int m)
{
    typedef int row[m];
    int square[n][m];
    row *rows = calloc(n, sizeof *rows);
    int (*more)[m + 1] = calloc(n, sizeof *more);
    int height = n;
    n = 5, m -= 2;
#pragma hmpp region
    for (int i = 0; i < height; i++) {
        row *own = rows + i;
        for (int j = 0; j < m + 2; j++) {
            square[i][j] = i * n + j + (int)sizeof square;
            (*own)[j] = square[i][j] + (int)sizeof(row);
            more[i][j + 1] = -j;
        }
    }
    printf("%d %d %d %d\n", square[height - 1][m + 1], rows[height - 1][m + 1], rows[1][0],
           more[height - 1][m + 2]);
    free(rows), free(more);
}

static void local_types(void)
{
    enum colour { RED = 2, BLUE = 7 } shade = BLUE;
    struct point { int x; short y; } origin = {4, 5}, last = {0, 0}, points[N];
    const struct { int steps[100]; } large = {{1, 2, 3}};
    static int calls;
    register int stride = 3, count = 10;
#pragma hmpp region
    {
        for (int i = 0; i < N; i++) {
            points[i].x = origin.x + i * stride + large.steps[i % 100];
            points[i].y = (short)(i % 2 ? RED : shade);
            count += i & 1;
        }
        last = points[N - 1];
        calls++;
    }
    printf("%d %d %d %d %d\n", points[2].x, last.x, last.y, calls, count);
}

/* Old code declares all its temporaries at the top. */
static int temporaries(int n, int *a)
{
    int i, j, k, t, largest = 0, *row, window[3];
#pragma hmpp region
    for (i = 0; i < n; i++) {
        row = a + 3 * i;
        for (j = 0; j < 3; j++)
            window[j] = row[j];
        t = window[0] + window[2];
        row[1] = t;
    }
#pragma hmpp region
#pragma hmppcg parallel, reduce(max:largest)
    for (k = 0; k < 3 * n; k++)
        largest = a[k] > largest ? a[k] : largest;
    return largest + k;
}

int main(void)
{
    static int grid[20][15], weights[15];
    SHOW(grid);
    SHOW(weights);
    parameters(20, 15, grid, weights, 2);
    SHOW(grid);
    extents(37, 41);
    local_types();
    local_types();
    heap = malloc(N * sizeof *heap);
    for (int round = 0; round < 3; round++) {
        bias += round;
#pragma hmpp region
        for (int i = 0; i < N; i++) {
            heap[i] = table[i] = biased(i * round);
            total += table[i];
        }
        printf("%ld %d %d\n", total, heap[N - 1], table[7]);
    }
    printf("%d\n", temporaries(N / 3, heap));
    printf("%d\n", heap[4]);
    free(heap);
    return 0;
}
