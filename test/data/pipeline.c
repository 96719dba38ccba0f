/* Probes: two labels alternate over chunks of a matrix-vector product, each loading by addr= while the other computes. */
/* expect: parallel upload<=450700 */
// RUN: %check-program %s
#include <stdio.h>
#define N 131
#define ROWS 129
#define CHUNKS 6

#pragma hmpp <duo> group, target=CUDA
#pragma hmpp <duo> even codelet, args[y].io=inout
#pragma hmpp <duo> odd codelet, args[y].io=inout
static void matvec(float y[ROWS], const float x[N], const float m[ROWS][N])
{
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < N; c++)
            y[r] += m[r][c] * x[c];
}

static unsigned long long digest(const void *data, long count)
{
    const float *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)(long long)(v[i] * 4096.0);
    return h;
}

int main(void)
{
    static float vec[N], mat[CHUNKS * ROWS][N], res[CHUNKS * ROWS];
    for (int r = 0; r < CHUNKS * ROWS; r++)
        for (int c = 0; c < N; c++)
            mat[r][c] = (r * 3 + c * c) % 41 - 20, vec[c] = c % 9 * 0.5f, res[r] = r;
#pragma hmpp <duo> allocate
#pragma hmpp <duo> even advancedload, args[x], args[x].addr="vec"
#pragma hmpp <duo> odd advancedload, args[x], args[x].addr="vec"
#pragma hmpp <duo> even advancedload, args[y;m], args[y].addr="res", args[m].addr="mat"
    for (int k = 0; k < CHUNKS; k += 2) {
#pragma hmpp <duo> even callsite, args[y;x;m].advancedload=true, asynchronous
        matvec(&res[k * ROWS], vec, &mat[k * ROWS]);
#pragma hmpp <duo> odd advancedload, args[y;m], args[y].addr="&res[(k+1)*ROWS]", &
#pragma hmpp & args[m].addr="&mat[(k+1)*ROWS][0]", asynchronous
#pragma hmpp <duo> even synchronize
#pragma hmpp <duo> even delegatedstore, args[y]
#pragma hmpp <duo> odd callsite, args[y;x;m].advancedload=true, asynchronous
        matvec(&res[(k + 1) * ROWS], vec, &mat[(k + 1) * ROWS]);
        if (k + 2 < CHUNKS) {
#pragma hmpp <duo> even advancedload, args[y;m], args[y].addr="&res[(k+2)*ROWS]", &
#pragma hmpp & args[m].addr="&mat[(k+2)*ROWS][0]", asynchronous
        }
#pragma hmpp <duo> odd synchronize
#pragma hmpp <duo> odd delegatedstore, args[y]
    }
#pragma hmpp <duo> release
    for (int k = 0; k < CHUNKS; k++)
        printf("chunk %d: %llu\n", k, digest(res + k * ROWS, ROWS));
    return 0;
}
