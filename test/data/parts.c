/* Calls that use different parts of one buffer. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp <g> mapbyname, a

#pragma hmpp <g> set codelet, args[a].transfer=manual
static void set(int n, int a[n])
{
    for (int i = 0; i < n; i++)
        a[i] = n + i;
}

#pragma hmpp <g> add codelet
static void add(int first, int end, int *a)
{
    for (int i = first; i < end; i++)
        a[i] += i;
}

#pragma hmpp rows codelet, args[a].transfer=manual
static void rows(int n, int a[n][32])
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 32; j++)
            a[i][j] += j;
}

static void show(const int *a, int n)
{
    long total = 0;
    for (int i = 0; i < n; i++)
        total += a[i] * (i + 1L);
    printf("%ld\n", total);
}

int main(void)
{
    int *a = calloc(512, sizeof *a);
    /* The store brings back the results of all these calls, not only of the last. */
    for (int n = 512; n > 0; n /= 2) {
#pragma hmpp set callsite
        set(n, a);
    }
#pragma hmpp set delegatedstore, args[a]
    show(a, 512);

    /* What was stored once is not stored again. */
    a[500] = -1;
#pragma hmpp set callsite
    set(100, a);
#pragma hmpp set delegatedstore, args[a]
    show(a, 512);

    /* Sections lie outside the nearest call's part, and leave the other results to be stored. */
#pragma hmpp set callsite
    set(512, a);
#pragma hmpp set callsite
    set(8, a);
#pragma hmpp set delegatedstore, args[a].section={1:511:2}
    a[511] = 5;
#pragma hmpp set advancedload, args[a].section={511}
#pragma hmpp set callsite
    set(4, a);
#pragma hmpp set delegatedstore, args[a]
    show(a, 512);
#pragma hmpp <g> release

    /* The second call relies on the upload of the first, which needed only a part. */
#pragma hmpp add callsite
    add(100, 200, a);
#pragma hmpp add callsite, args[a].advancedload=true
    add(0, 512, a);
    show(a, 512);

    int (*table)[32] = (void *)a;
#pragma hmpp rows advancedload, args[a]
#pragma hmpp rows callsite
    rows(16, table);
#pragma hmpp rows callsite
    rows(2, table);
#pragma hmpp rows delegatedstore, args[a].section={15, 0:31}
    show(table[15], 32);
    free(a);
    return 0;
}
