/* Probes: legal C names that C++, CUDA, OpenCL or a code generator claim, plus C-only typing (sizeof 'a', enum++, void * conversion). */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define N 300
enum phase { SOLID, LIQUID, GAS };

#pragma hmpp names codelet, target=CUDA, args[new].io=inout, args[this;new].size={template}
static void names(int template, int class, const int *this, int *new)
{
    int threadIdx, blockDim = 3, warpSize = 5, kernel = 7, half = 11;
    int t0 = 13, b0 = 17, c0 = 19, min = 23, float4 = 29;
#pragma hmppcg parallel
    for (threadIdx = 0; threadIdx < template; threadIdx++) {
        int delete = this[threadIdx] * class, or = delete | 1, local = or + half;
        const void *global = &this[threadIdx];
        const int *private = global;
        enum phase operator = SOLID;
        operator++;
        new[threadIdx] += local * blockDim + warpSize * kernel + t0 * *private
                        + b0 * (int)operator + c0 * (int)sizeof('a')
                        + min * (int)sizeof(or > 0) + float4;
    }
}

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
    static int old[N], new[N];
    int try;
    for (try = 0; try < N; try++)
        old[try] = try % 41;
#pragma hmpp names callsite
    names(N, 6, old, new);
    printf("names %llu first %d\n", checksum(new, N), new[0]);
    return 0;
}
