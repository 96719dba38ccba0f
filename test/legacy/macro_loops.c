/* Probes: loop headers, subscripts, statements and a callsite made by macros, with #if, token pasting and a redefined macro. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define NX 37
#define NY 21
#define ORDER 2
#define EACH(v, lo, hi) for (v = (lo); v < (hi); ++v)
#define AT(f, y, x) f[(y) * NX + (x)]
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define FIELD(tag) fld_##tag
#define ADD_TO(lhs, rhs) do { (lhs) += (rhs); } while (0)
#define WEIGHT 3
#define CALL(fn, ...) fn(__VA_ARGS__)
typedef int cell_t;
enum { BIAS = 11 };

#pragma hmpp blur codelet, target=CUDA, args[fld_out].io=inout
static void blur(const cell_t fld_in[NX * NY], cell_t fld_out[NX * NY])
{
    int y, x;
#pragma hmppcg parallel
    EACH(y, 1, NY - 1) {
#pragma hmppcg parallel
        EACH(x, 1, NX - 1) {
#if ORDER == 2
            AT(FIELD(out), y, x) = WEIGHT * LARGER(AT(FIELD(in), y, x - 1),
                                                   AT(FIELD(in), y + 1, x));
#else
            AT(FIELD(out), y, x) = -1;
#endif
#undef WEIGHT
#define WEIGHT 100
            ADD_TO(AT(FIELD(out), y, x), WEIGHT + BIAS);
        }
    }
}
#undef WEIGHT
#define WEIGHT 7

static unsigned long long checksum(const int *v, long n)
{
    unsigned long long h = 0;
    long i;
    for (i = 0; i < n; i++)
        h = h * 1000003ULL + (unsigned)v[i];
    return h;
}

int main(void)
{
    static cell_t u[NX * NY], v[NX * NY];
    int i;
    EACH(i, 0, NX * NY)
        u[i] = (i * WEIGHT) % 53;
#pragma hmpp blur callsite
    blur(u, v);
    printf("plain %llu\n", checksum(v, NX * NY));
#pragma hmpp blur callsite
    CALL(blur, v, u);
    printf("macrocall %llu\n", checksum(u, NX * NY));
    return 0;
}
