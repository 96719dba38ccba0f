#include <stdio.h>

/* Prints a digest of the array, and fills it anew for the next call. */
static void show(const char *name, void *data, long count)
{
    int *values = data;
    unsigned long long digest = 7;
    for (long at = 0; at < count; at++) {
        digest = digest * 1048583 + (unsigned)values[at];
        values[at] = (int)(at * at % 97) - 40;
    }
    printf("%s %llu\n", name, digest);
}

#define SHOW(array) show(#array, array, sizeof(array) / sizeof(int))
