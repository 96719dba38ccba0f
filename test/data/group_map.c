/* Probes: map hands two intermediate arrays from codelet to codelet under different names, so only the input is uploaded. */
/* expect: parallel upload<=132100 */
// RUN: %check-program %s
#include <stdio.h>
#define N 10007

#pragma hmpp <chain> group, target=CUDA
#pragma hmpp <chain> map, args[square::squares; diff::series]
#pragma hmpp <chain> map, args[diff::steps; clip::wide]

#pragma hmpp <chain> square codelet, args[squares].io=out
static void square(const int raw[N], int squares[N])
{
    for (int i = 0; i < N; i++)
        squares[i] = raw[i] * raw[i];
}

#pragma hmpp <chain> diff codelet, args[series].io=in, args[steps].io=out
static void diff(int lag, const int series[N], int steps[N])
{
    for (int i = 0; i < N; i++)
        steps[i] = series[(i + lag) % N] - series[i];
}

#pragma hmpp <chain> clip codelet, args[wide].io=in, args[narrow].io=out
static void clip(int limit, const int wide[N], int narrow[N])
{
    for (int i = 0; i < N; i++)
        narrow[i] = wide[i] > limit ? limit : wide[i];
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
    static int raw[N], first[N], second[N], result[N];
#pragma hmpp <chain> allocate
    for (int pass = 0; pass < 3; pass++) {
        for (int i = 0; i < N; i++)
            raw[i] = (i * 17 + pass * 5) % 311;
#pragma hmpp <chain> square callsite, args[squares].noupdate=true
        square(raw, first);
#pragma hmpp <chain> diff callsite, args[series;steps].noupdate=true
        diff(pass + 1, first, second);
#pragma hmpp <chain> clip callsite, args[wide].noupdate=true
        clip(9000 + pass, second, result);
        printf("pass %d: %llu\n", pass, digest(result, N));
    }
#pragma hmpp <chain> release
    return 0;
}
