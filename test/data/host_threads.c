/* Probes: two host OpenMP threads each take their own codelet label through its whole life cycle at the same time. */
/* expect: parallel upload<=56700 libs:-fopenmp */
// RUN: %check-program %s
#include <stdio.h>
#define NA 8191
#define NB 2311

#pragma hmpp left codelet, target=CUDA, args[v].io=inout
static void churn(unsigned key, unsigned v[NA])
{
    for (int i = 0; i < NA; i++)
        v[i] = (v[i] ^ key) * 69069u + i;
}

#pragma hmpp right codelet, target=CUDA, args[v].io=inout
static void drift(unsigned key, unsigned v[NB][2])
{
    for (int i = 0; i < NB; i++) {
        v[i][0] += v[i][1] * key;
        v[i][1] ^= v[i][0] >> 5;
    }
}

static unsigned long long digest(const void *data, long count)
{
    const unsigned *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

int main(void)
{
    static unsigned a[NA], b[NB][2];
    for (int i = 0; i < NA; i++)
        a[i] = 3u * i, b[i % NB][i & 1] += i;
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        {
#pragma hmpp left allocate
#pragma hmpp left advancedload, args[v]
            for (unsigned t = 0; t < 23; t++) {
#pragma hmpp left callsite, args[v].noupdate=true
                churn(t * t, a);
            }
#pragma hmpp left delegatedstore, args[v]
#pragma hmpp left release
        }
#pragma omp section
        {
#pragma hmpp right allocate
#pragma hmpp right advancedload, args[v]
            for (unsigned t = 0; t < 37; t++) {
#pragma hmpp right callsite, args[v].advancedload=true, asynchronous
                drift(2 * t + 1, b);
#pragma hmpp right synchronize
            }
#pragma hmpp right delegatedstore, args[v]
#pragma hmpp right release
        }
    }
    printf("left %llu right %llu\n", digest(a, NA), digest(b, 2 * NB));
    return 0;
}
