#include <stdio.h>
#include <stdlib.h>

/* Small whole numbers, whose sums are exact in any order. */
#define FILLED(type, count, seed) ((type *)filled_##type(count, seed))
#define DEFINE_ARRAYS(type)                                                      \
    static void *filled_##type(long count, unsigned seed)                        \
    {                                                                            \
        type *values = malloc(count * sizeof *values);                           \
        for (long at = 0; at < count; at++) {                                    \
            seed = seed * 1664525u + 1013904223u;                                \
            values[at] = (type)((int)(seed >> 24) % 9 - 4);                      \
        }                                                                        \
        return values;                                                           \
    }                                                                            \
    static void show_##type(const char *name, const void *data, long count)      \
    {                                                                            \
        unsigned long long digest = 7;                                           \
        for (long at = 0; at < count; at++)                                      \
            digest = digest * 1048583 + (long long)(((const type *)data)[at] * 16); \
        printf("%s %ld %llu\n", name, count, digest);                            \
    }

DEFINE_ARRAYS(short)
DEFINE_ARRAYS(int)
DEFINE_ARRAYS(float)
DEFINE_ARRAYS(double)
