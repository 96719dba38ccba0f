/* Probes: a struct's pointer members are sized by another member, swapped between calls, and still point to host memory afterwards. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>
struct grid { char tag; int n; float *u; double drag; float *v; };

#pragma hmpp slide codelet, target=CUDA, args[g->u].size={g->n}, args[g->v].size={g->n}
static void slide(struct grid *g, float push)
{
    for (int i = 1; i < g->n; i++)
        g->v[i] = g->drag * (g->u[i] - g->u[i - 1]) + push;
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
    static const int sizes[3] = {1031, 7919, 2};
    for (int t = 0; t < 3; t++) {
        int n = sizes[t];
        float *one = malloc(n * sizeof *one), *two = malloc(n * sizeof *two);
        struct grid g = {'a' + t, n, one, 0.5, two};
        for (int i = 0; i < n; i++)
            one[i] = i * i % 113, two[i] = -1 - i % 3;
        for (int step = 0; step < 3; step++) {
#pragma hmpp slide callsite
            slide(&g, step + 0.25f);
            float *was = g.u;
            g.u = g.v, g.v = was;
            g.drag += 0.5;
        }
        printf("%c %d %llu %llu", g.tag, g.n, digest(g.u, n), digest(g.v, n));
        printf(" pointers %d %d\n", g.u == two, g.v == one);
        free(one), free(two);
    }
    return 0;
}
