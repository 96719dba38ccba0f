/* Probes: a periodic halo travels as row, column and strided sections while a one-dimensional section patches the forcing. */
/* expect: parallel upload<=45000 */
// RUN: %check-program %s
#include <stdio.h>
#define R 67
#define C 101

#pragma hmpp relax codelet, target=CUDA, args[u].io=inout, args[w].io=none, args[u;force].transfer=manual
static void relax(const int force[C], int u[R][C], int w[R][C])
{
    for (int r = 1; r < R - 1; r++)
        for (int c = 1; c < C - 1; c++)
            w[r][c] = u[r - 1][c] + 2 * u[r + 1][c] + 3 * u[r][c - 1] + 5 * u[r][c + 1] + force[c];
    for (int r = 1; r < R - 1; r++)
        for (int c = 1; c < C - 1; c++)
            u[r][c] = w[r][c] % 4093;
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

int main(void)
{
    static int force[C], u[R][C], w[R][C];
    for (int r = 0; r < R; r++)
        for (int c = 0; c < C; c++)
            u[r][c] = (r * 41 + c * c) % 199, force[c] = c % 3;
#pragma hmpp relax allocate
#pragma hmpp relax advancedload, args[force;u]
    for (int t = 0; t < 10; t++) {
#pragma hmpp relax callsite
        relax(force, u, w);
#pragma hmpp relax delegatedstore, args[u], args[u].section={1:R-2:R-3, 1:C-2}
#pragma hmpp relax delegatedstore, args[u], args[u].section={1:R-2, 1:1}
#pragma hmpp relax delegatedstore, args[u], args[u].section={1:R-2, C-2:C-2}
        for (int c = 1; c < C - 1; c++)
            u[0][c] = u[R - 2][c], u[R - 1][c] = u[1][c];
        for (int r = 1; r < R - 1; r++)
            u[r][0] = u[r][C - 2], u[r][C - 1] = u[r][1];
        for (int c = 9 * t; c <= 9 * t + 6; c++)
            force[c] += 10 + t;
#pragma hmpp relax advancedload, args[u], args[u].section={0:0, 1:C-2}
#pragma hmpp relax advancedload, args[u], args[u].section={R-1:R-1, 1:C-2}
#pragma hmpp relax advancedload, args[u], args[u].section={1:R-2, 0:C-1:C-1}
#pragma hmpp relax advancedload, args[force], args[force].section={9*t:9*t+6}
        printf("t=%d top halo %llu\n", t, digest(u[0], C));
    }
#pragma hmpp relax delegatedstore, args[u]
#pragma hmpp relax release
    printf("field %llu\n", digest(u, R * C));
    return 0;
}
