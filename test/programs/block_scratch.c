/* Probes: block scratch, mapping and update for a three-point line and a five-point plane, with partly filled last blocks. */
/* expect: parallel shared */
#include <stdio.h>

#pragma hmpp line codelet, target=CUDA, args[out].io=inout
static void line(int n, const int T[n], int out[n])
{
#pragma hmppcg block scratch S[BS(i)+2]
    for (int i = 1; i < n - 1; i++) {
#pragma hmppcg block mapping T[$1] S[$1%(BS(i)+2)]
#pragma hmppcg block update S[:] <- T[i-1:i+1]
        out[i] = T[i - 1] - 3 * T[i] + 5 * T[i + 1];
#pragma hmppcg end block mapping T
    }
}

#pragma hmpp plane codelet, target=CUDA, args[out].io=inout
static void plane(int h, int w, const int T[h][w], int out[h][w])
{
#pragma hmppcg gridify(j,i), blocksize 16x8
#pragma hmppcg block scratch S[BS(j)+2][BS(i)+2]
    for (int j = 1; j < h - 1; j++)
        for (int i = 1; i < w - 1; i++) {
#pragma hmppcg block mapping T[$1][$2] S[$1%(BS(j)+2)][$2%(BS(i)+2)]
#pragma hmppcg block update S[:][:] <- T[j-1:j+1][i-1:i+1]
            out[j][i] += T[j - 1][i] + 2 * T[j + 1][i] + 3 * T[j][i - 1] + 4 * T[j][i + 1] - T[j][i];
#pragma hmppcg end block mapping T
        }
}

static unsigned long long digest(const void *data, long count)
{
    const int *v = data;
    unsigned long long h = 7;
    for (long i = 0; i < count; i++)
        h = h * 1048583 + (unsigned long long)v[i];
    return h;
}

static void sheet(int h, int w)
{
    int src[h * w], dst[h * w];
    for (int c = 0; c < h * w; c++)
        src[c] = c * c % 211, dst[c] = -c;
#pragma hmpp line callsite
    line(h * w, src, dst);
    printf("line %llu\n", digest(dst, h * w));
#pragma hmpp plane callsite
    plane(h, w, (void *)src, (void *)dst);
    printf("plane %llu\n", digest(dst, h * w));
}

int main(void)
{
    sheet(43, 67);
    sheet(9, 17);
    sheet(3, 3);
    return 0;
}

// RUN: %check-program %s
