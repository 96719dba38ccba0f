/* Probes: file-scope scalars and tables, changed between calls, reach a codelet that updates records with enums and bit-fields. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define HERD 2053
typedef enum { CALF = 1, ADULT, ELDER = 6 } Stage;
typedef struct {
    unsigned stage : 3, age : 6;
    signed mood : 5;
    unsigned short weight;
} Animal;
typedef union { unsigned word; unsigned char byte[4]; } Brand;

static int head_count;
int ration[ELDER + 1] = {0, 9, 4, 0, 0, 0, -2};
static const unsigned char coming_of_age[2] = {5, 40};
static Brand ranch = {0x01020304};

#pragma hmpp season codelet, target=CUDA, args[herd].io=inout
static void season(Animal herd[HERD])
{
    for (int i = 0; i < head_count; i++) {
        Stage was = herd[i].stage;
        herd[i].age += 3;
        herd[i].weight += ration[was] + ranch.byte[i & 3];
        herd[i].mood = herd[i].mood < -10 ? 15 : herd[i].mood - 4;
        herd[i].stage = herd[i].age < coming_of_age[0] ? CALF : herd[i].age < coming_of_age[1] ? ADULT : ELDER;
    }
}

int main(void)
{
    static Animal herd[HERD];
    for (int i = 0; i < HERD; i++)
        herd[i] = (Animal){CALF, i * 5 % 64, i % 31 - 15, 100 + i % 211};
    for (int year = 0; year < 4; year++) {
        unsigned long long h = 0;
        head_count = HERD - 514 * year;
#pragma hmpp season callsite
        season(herd);
        ration[ADULT] += year;
        ranch.word = ranch.word * 3 + 1;
        for (int i = 0; i < HERD; i++)
            h = h * 8191 + herd[i].stage + 8 * herd[i].age + 512 * herd[i].mood + 16384 * herd[i].weight;
        printf("year %d: %llu\n", year, h);
    }
    return 0;
}
