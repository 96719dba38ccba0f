/* A block's copy in shared memory is cut to the buffer, which may start on either side of 0. */
/* expect: parallel shared */
// RUN: %check-program %s
#include "../programs/Inputs/digest.h"

#pragma hmpp halo codelet
static void halo(int first, int end, const int *in, int *out)
{
#pragma hmppcg cache(in)
    for (int i = first; i < end; i++)
        out[i] = in[i - 2] + in[i] + in[i + 2];
}

#pragma hmpp edges codelet
static void edges(int first, int end, const int *in, int *out)
{
#pragma hmppcg block scratch S[BS(i)+2]
    for (int i = first; i < end; i++) {
#pragma hmppcg block mapping in[$1] S[$1%(BS(i)+2)]
#pragma hmppcg block update S[:] <- in[i-1:i+1]
        out[i] += (i > first ? in[i - 1] : 0) + (i + 1 < end ? in[i + 1] : 0);
#pragma hmppcg end block mapping in
    }
}

int main(void)
{
    static int in[6000], out[6000];
    SHOW(in);
    for (int first = -2048; first <= 2048; first += 2048) {
#pragma hmpp halo callsite
        halo(first, first + 1001, in + 2500, out + 2500);
#pragma hmpp edges callsite
        edges(first, first + 1001, in + 2500, out + 2500);
        SHOW(out);
    }
}
