/* Bounds in structs and behind pointers size the arrays that have no other size. */
/* expect: parallel upload<=8000 */
// RUN: %check-program %s -Wall -Wextra -Wshadow -Werror -Wno-unknown-pragmas
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char kind;
    struct {
        short dims[2];
    };
    size_t pitch;
} Grid;

static const Grid fixed = {'f', {{3, 40}}, 50};

#pragma hmpp value codelet, args[a].transfer=manual
static void by_value(Grid grid, int *a)
{
    for (int i = 0; i < grid.dims[0]; i++)
        for (int j = 0; j < grid.dims[1]; j++)
            a[i * grid.pitch + j] += i + j;
}

#pragma hmpp pointer codelet
static void by_pointer(const Grid *grid, const int *skip, int *a)
{
    int cells = grid->dims[0] * grid->dims[1];
    for (int i = *skip; i < cells + fixed.dims[0]; i++)
        a[i] *= 3;
}

#pragma hmpp count codelet
static void count(int n[1]) { n[0] = 7; }

int main(void)
{
    Grid grid = {'g', {{10, 20}}, 25};
    int skip = 150, *a = calloc(245, sizeof *a);
#pragma hmpp value advancedload, args[a]
#pragma hmpp value callsite
    by_value(grid, a);
#pragma hmpp value delegatedstore, args[a]

    /* The footprint must wait for this bound. */
#pragma hmpp count callsite, asynchronous
    count(&skip);
#pragma hmpp count delegatedstore, args[n], asynchronous
#pragma hmpp pointer callsite
    by_pointer(&grid, &skip, a);

    struct { long first, end; } part = {200, 245};
#pragma hmpp region
    for (long i = part.first; i < part.end; i++)
        a[i]++;

    long total = 0;
    for (int i = 0; i < 245; i++)
        total += a[i] * (i + 1);
    printf("%ld\n", total);
    free(a);
    return 0;
}
