/* Probes: two labels on one function keep separate buffers of different sizes, and the function still works as plain code. */
/* expect: parallel upload<=62700 */
// RUN: %check-program %s
#include <stdio.h>
#define BIG 6007
#define SMALL 1025

#pragma hmpp savings codelet, target=CUDA, args[rate].const=true, args[balance].io=inout
#pragma hmpp loans codelet, target=CUDA, args[rate].const=true, args[balance].io=inout
static void accrue(int n, int fee, const int rate[n], int balance[n])
{
    for (int i = 0; i < n; i++)
        balance[i] += balance[i] * rate[i] / 100 - fee;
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
    static int earn[BIG], saved[BIG], charge[SMALL], owed[SMALL];
    for (int i = 0; i < BIG; i++)
        earn[i] = i % 5, saved[i] = 1000 + i * 7 % 919;
    for (int i = 0; i < SMALL; i++)
        charge[i] = 3 + i % 11, owed[i] = -2000 - i;
#pragma hmpp savings allocate, args[rate;balance].size={BIG}
#pragma hmpp loans allocate, args[rate;balance].size={SMALL}
#pragma hmpp savings advancedload, args[balance]
#pragma hmpp loans advancedload, args[balance]
    for (int month = 0; month < 7; month++) {
#pragma hmpp savings callsite, args[balance].noupdate=true
        accrue(BIG, month, earn, saved);
#pragma hmpp loans callsite, args[balance].noupdate=true
        accrue(SMALL, 2 * month, charge, owed);
    }
#pragma hmpp savings delegatedstore, args[balance]
#pragma hmpp savings release
#pragma hmpp loans delegatedstore, args[balance]
#pragma hmpp loans release
    printf("saved %llu owed %llu\n", digest(saved, BIG), digest(owed, SMALL));
    accrue(SMALL, 1, earn, owed);
    printf("plain %llu\n", digest(owed, SMALL));
    return 0;
}
