/* Probes: a codelet without loop directives whose serial time loop drives an edge nest and two staggered field updates. */
/* expect: parallel */
#include <stdio.h>

#pragma hmpp march codelet, target=CUDA, args[level;flux].io=inout
static void march(int steps, int ny, int nx, const int tide[steps], int level[ny][nx], int flux[ny][nx])
{
    int t, y, x;
    for (t = 0; t < steps; t++) {
        for (x = 0; x < nx; x++)
            level[0][x] = tide[t] + x % 5;
        for (y = 1; y < ny; y++)
            for (x = 1; x < nx; x++)
                flux[y][x] = (flux[y][x] + level[y - 1][x] + 2 * level[y][x - 1]) % 1021;
        for (y = 1; y < ny - 1; y++)
            for (x = 0; x < nx - 1; x++)
                level[y][x] = (level[y][x] + flux[y + 1][x] + 3 * flux[y][x + 1]) % 1019;
    }
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

static void basin(int steps, int ny, int nx)
{
    int tide[steps], level[ny][nx], flux[ny][nx];
    for (int t = 0; t < steps; t++)
        tide[t] = 40 + t * t;
    for (int y = 0; y < ny; y++)
        for (int x = 0; x < nx; x++)
            level[y][x] = (y * 31 + x * 7) % 101, flux[y][x] = (x ^ y) & 15;
#pragma hmpp march callsite
    march(steps, ny, nx, tide, level, flux);
    printf("%d steps: level %llu flux %llu\n", steps, digest(level, ny * nx), digest(flux, ny * nx));
}

int main(void)
{
    basin(7, 61, 67);
    basin(4, 33, 129);
    basin(1, 2, 3);
    return 0;
}

// RUN: %check-program %s
