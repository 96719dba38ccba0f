/* Directives on imperfect, triangular, descending and flattened nests. */
/* expect: parallel shared */
// RUN: %check-program %s
// RUN: %check-program --no-auto %s
#include "Inputs/digest.h"
enum { N = 43 };

#pragma hmpp nests codelet, target=CUDA
static void nests(int n, int m, const int a[N][N], const int flat[N * N], int c[9][N][N])
{
    int i, j, k, sum;
#pragma hmppcg permute k, j, i
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++) {
            sum = i;
            for (k = 0; k < n; k++)
                sum += a[i][k] * a[k][j];
            c[0][i][j] += sum;
        }
#pragma hmppcg permute j, i
    for (i = 0; i < n; i++)
        for (j = 0; j <= i; j++)
            c[1][i][j] += a[j][i];
#pragma hmppcg collapse(2)
    for (i = n - 1; i >= 0; i -= 2)
        for (j = i; j < m; j++)
            c[2][i][j] += i - j;
#pragma hmppcg tile i:5, j:7
    for (i = n - 1; i > 0; i--)
        for (j = 0; j < m; j += 2)
            c[3][j][i] = c[3][j][i - 1] + a[i][j];
#pragma hmppcg gridify(i, j), blocksize 8x4
#pragma hmppcg unroll i:2, j:3, split, jam
#pragma hmppcg tile k:8
#pragma hmppcg cache(flat)
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++)
            for (k = 0; k < m; k++)
                c[4][i][j] += flat[i * m + k] * flat[j * m + k];
#pragma hmppcg gridify(i, j)
#pragma hmppcg cache(a)
    for (i = 0; i < N; i++)
        for (j = N - 1; j >= 0; j--) {
            c[5][i][j] = i > 0 && j < N - 1 ? a[i - 1][j + 1] : a[j][i];
            if (i >= 2 && i < N - 2)
                for (k = -2; k <= 2; k++)
                    c[5][i][j] += k * a[i + k][j];
        }
#pragma hmppcg gridify(j, i), blocksize 16x2
#pragma hmppcg unroll j:3, jam
#pragma hmppcg block scratch S[BS(j)+2][BS(i)]
    for (j = 1; j < n - 1; j++)
        for (i = 0; i < m; i++)
            for (k = 6; k < 8; k++) {
#pragma hmppcg block mapping a[$1][$2] S[$1%(BS(j)+2)][$2%BS(i)]
#pragma hmppcg block update S[:][:] <- a[j-1:j+1][i]
                c[k][j][i] += a[j - 1][i] - k * a[j + 1][i];
#pragma hmppcg end block mapping a
            }
#pragma hmppcg unroll 3, jam
    for (i = 1; i < n; i++)
        for (j = 1; j < m; j++)
            c[8][i][j] = (c[8][i - 1][j] + c[8][i][j - 1]) % 101;
}

int main(void)
{
    static int a[N][N], flat[N * N], c[9][N][N];
    static const int sizes[][2] = {{N, N}, {17, 40}, {33, 8}, {1, 0}};
    SHOW(a);
    SHOW(flat);
    for (int trial = 0; trial < 4; trial++) {
#pragma hmpp nests callsite
        nests(sizes[trial][0], sizes[trial][1], a, flat, c);
        for (int part = 0; part < 9; part++)
            SHOW(c[part]);
    }
}
