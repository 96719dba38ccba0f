/* Regions as the bodies of other statements, under OpenMP, and with clauses, all in C89. */
/* expect: parallel host */
/* RUN: %check-program %s -std=c89 -pedantic -Wall -Wextra -Werror -Wno-unknown-pragmas -fopenmp
 */
#include <stdio.h>
#include <stdlib.h>

#define N 200
#define SCALE(v, f) _Pragma("hmpp region") for (i = 0; i < N; i++) (v)[i] *= (f)

static long sum(const int *v, int n)
{
    long total = 0;
    int i;
#pragma hmpp region
    for (i = 0; i < n; i++)
        total += v[i] * (i % 7);
    return total;
}

int main(void)
{
    static int rows[4][N];
    int *v = calloc(N, sizeof *v), i, r, n = N;

    for (r = 0; r < 3; r++)
        if (r != 1)
#pragma hmpp region, cond="r > 0"
            for (i = 0; i < n; i++)
                v[i] += i + r;
        else
            printf("line %d\n", __LINE__);
    SCALE(v, 3);
    printf("%ld at line %d\n", sum(v, n), __LINE__);

#pragma omp parallel for private(i) num_threads(4)
    for (r = 0; r < 4; r++) {
        int *own = rows[r];
#pragma hmpp region
        for (i = 0; i < N; i++)
            own[i] = v[i] + r;
    }
#pragma hmpp region
#pragma omp parallel for
    for (i = 0; i < N; i++)
        rows[0][i] += rows[3][i];
#pragma omp parallel for
#pragma hmpp region
    for (i = 0; i < N; i++)
        rows[1][i] += rows[0][i];
    printf("%ld\n", sum(rows[1], N));

#pragma hmpp step advancedload, args[v], args[v].size={n}
    for (r = 0; r < 5; r++) {
#pragma hmpp step region, args[v].transfer=manual, device="0"
        {
#pragma hmppcg unroll 2
            for (i = 0; i < n; i++)
                v[i] = v[i] / 2 + r;
        }
    }
#pragma hmpp step delegatedstore, args[v]
#pragma hmpp step release
    printf("%ld\n", sum(v, n));
    free(v);
    return 0;
}
