/* Probes: a resident table serves two codelets over many calls and travels only at its two explicit loads. */
/* expect: parallel upload<=199000 */
// RUN: %check-program %s
#include <stdio.h>
#define ENTRIES 20011
#define BATCH 257

#pragma hmpp <codec> group, target=CUDA
#pragma hmpp <codec> resident, args[::book].io=in
static int book[ENTRIES];

#pragma hmpp <codec> encode codelet, args[code].io=out
static void encode(const int text[BATCH], int code[BATCH])
{
    for (int i = 0; i < BATCH; i++)
        code[i] = book[text[i]];
}

#pragma hmpp <codec> salt codelet, args[code].io=inout
static void salt(int offset, int code[BATCH])
{
    for (int i = 0; i < BATCH; i++)
        code[i] ^= book[ENTRIES - 1 - offset - i];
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
    int text[BATCH], code[BATCH];
#pragma hmpp <codec> allocate
    for (int edition = 1; edition <= 2; edition++) {
        for (int e = 0; e < ENTRIES; e++)
            book[e] = (e * 331 + edition * 1009) % 32749;
#pragma hmpp <codec> advancedload, args[::book]
        for (int page = 0; page < 5; page++) {
            for (int i = 0; i < BATCH; i++)
                text[i] = (i * 79 + page * 4001) % ENTRIES;
#pragma hmpp <codec> encode callsite
            encode(text, code);
#pragma hmpp <codec> salt callsite
            salt(page * 300, code);
            printf("edition %d page %d: %llu\n", edition, page, digest(code, BATCH));
        }
    }
#pragma hmpp <codec> release
    return 0;
}
