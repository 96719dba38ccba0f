/* Probes: unroll and jam of both loops of a two-dimensional grid around a dot product, with remainders on both axes. */
/* expect: parallel */
#include <stdio.h>

#pragma hmpp gram codelet, target=CUDA, args[dist].io=out
static void distances(int n, int m, int dim, const float p[n][dim], const float q[dim][m], float dist[n][m])
{
    int i, j, d;
#pragma hmppcg gridify(j,i)
#pragma hmppcg unroll j:3, i:2, jam
    for (j = 0; j < n; j++)
        for (i = 0; i < m; i++) {
            float sum = 0.0f;
            for (d = 0; d < dim; d++) {
                float gap = p[j][d] - q[d][i];
                sum += gap * gap;
            }
            dist[j][i] = sum;
        }
}

static unsigned long long digest(const void *data, long count)
{
    const float *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)(long long)(v[i] * 4096.0);
    return h;
}

static void clouds(int n, int m, int dim)
{
    float p[n][dim], q[dim][m], dist[n][m];
    for (int d = 0; d < dim; d++) {
        for (int j = 0; j < n; j++)
            p[j][d] = (j * 7 + d * d) % 31 * 0.5f;
        for (int i = 0; i < m; i++)
            q[d][i] = (i * 3 + d * 5) % 29;
    }
#pragma hmpp gram callsite
    distances(n, m, dim, p, q, dist);
    printf("%dx%d %llu last %.2f\n", n, m, digest(dist, n * m), dist[n - 1][m - 1]);
}

int main(void)
{
    clouds(67, 129, 13);
    clouds(47, 64, 5);
    clouds(2, 1, 9);
    return 0;
}

// RUN: %check-program %s
