/* Directives that would change the result are refused, and the result stays the same. */
/* expect: warning */
// RUN: %check-program %s
#include "Inputs/digest.h"
enum { N = 40 };

#pragma hmpp wrong codelet, target=CUDA
static void wrong(int n, const int in[N], int a[7][N][N], int c[3][N])
{
    int i, j, sum = 0;
#pragma hmppcg permute j, i
    for (i = 1; i < n; i++)
        for (j = 0; j < n - 2; j++)
            a[0][i][j] = (3 * a[0][i - 1][j + 2] + i) % 251;
#pragma hmppcg unroll 4, jam
    for (i = 2; i < n; i++)
        for (j = 0; j < n - 1; j++)
            a[1][i][j] += a[1][i - 2][j + 1] % 241;
#pragma hmppcg tile i:4, j:4
    for (i = 1; i < n; i++)
        for (j = 0; j < n - 1; j++)
            a[2][i][j] += a[2][i - 1][j + 1] % 13;
#pragma hmppcg gridify(i, j)
    for (i = 0; i < n; i++)
        for (j = 1; j < n; j++)
            a[3][i][j] += a[3][i][j - 1];
#pragma hmppcg unroll 4, split
    for (i = 1; i < n; i++)
        c[0][i] += c[0][i - 1];
#pragma hmppcg parallel, reduce(+:sum)
    for (i = 0; i < n; i++) {
        sum += in[i];
        c[1][i] = sum;
    }
#pragma hmppcg block scratch S[BS(i)]
    for (i = 1; i < n - 1; i++) {
#pragma hmppcg block mapping in[$1] S[$1%BS(i)]
#pragma hmppcg block update S[:] <- in[i-1:i+1]
        c[2][i] = in[i - 1] - in[i + 1];
#pragma hmppcg end block mapping in
    }
}

int main(void)
{
    static int in[N], a[7][N][N], c[3][N];
    SHOW(in);
    SHOW(a);
    SHOW(c);
#pragma hmpp wrong callsite
    wrong(N, in, a, c);
    SHOW(a);
    SHOW(c);
}
