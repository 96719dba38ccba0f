/* distribute, fuse and fullunroll, all legal, alone and stacked with other directives. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %check-program --no-auto %s
#include "../programs/Inputs/digest.h"
enum { N = 44 };

#pragma hmpp parts codelet, target=CUDA
static void parts(int n, const int in[N][N], int a[6][N][N], int v[8][N])
{
    int i, j, t = -1, s, w[2];
#pragma hmppcg distribute
    for (i = 1; i < n; i++) {
        t = v[0][i] * 3;
        v[0][i] = t + 1;
        v[1][i] = (v[1][i - 1] + t) % 101;
        v[2][i] += t;
    }
    v[3][0] = t + i;
#pragma hmppcg distribute
#pragma hmppcg unroll j:2
    for (i = n - 1; i >= 0; i -= 2) {
        s = i;
#pragma hmppcg parallel, reduce(+:s)
        for (j = 0; j < n; j++)
            s += in[i][j];
        w[0] = s;
        w[1] = v[4][i]++;
#pragma hmppcg cut
        v[5][i] += s - w[0] * w[1];
    }
#pragma hmppcg distribute
#pragma hmppcg permute j, i
    for (i = 1; i < n; i++)
        for (j = 0; j < n; j++) {
            int old = a[0][i][j];
            a[0][i][j] = in[i][j];
#pragma hmppcg cut
            a[1][i][j] = (a[1][i - 1][j] + old) % 53;
        }
#pragma hmppcg tile i:4, j:8
#pragma hmppcg distribute
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++) {
            a[2][i][j] += i;
            a[3][j][i] += a[2][i][j];
        }
    for (i = 0; i < n; i++) {
#pragma hmppcg(CUDA) distribute
        for (j = 0; j < i; j++) {
            int old = a[4][i][j]++;
#pragma hmppcg cut
            a[5][i][j] -= old;
        }
    }
}

#pragma hmpp joins codelet, target=CUDA
static void joins(int n, int lo, const int in[N][N], int a[6][N][N], int v[8][N])
{
    int i, j, k, sum = 3;
#pragma hmppcg fuse
    for (i = 0; i < n; i++)
        v[0][i] += i;
#pragma hmppcg fuse
    for (j = 1; j < n - 1; j++)
        v[1][j] += v[0][j - 1];
    for (long z = lo; z < n; z++)
        v[2][z] += v[1][z];
    v[3][0] = i + 2 * j;
#pragma hmppcg fuse
    for (i = 0; i < n; i += 3)
        v[4][i] += i;
    int scale = lo + 2;
    for (k = n - 1; k > lo; k--)
        v[5][k] += k * scale;
#pragma hmppcg gridify(i, j)
#pragma hmppcg fuse
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            a[0][i][j] = in[j][i];
#pragma hmppcg permute j, i
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            a[1][j][i] += a[0][j][i];
#pragma hmppcg fuse
#pragma hmppcg parallel, reduce(+:sum)
#pragma hmppcg unroll 3
    for (i = 0; i < n; i++)
        sum += v[0][i];
    for (i = 0; i < lo; i++)
        sum -= in[0][i];
    v[3][1] = sum;
    /* Each loop is parallel, and the two together are not. */
#pragma hmppcg parallel, unchecked
#pragma hmppcg fuse
    for (i = 1; i < n; i++)
        v[6][i] = in[1][i];
#pragma hmppcg parallel
    for (i = 1; i < n; i++)
        v[7][i] = v[6][i - 1];
}

#pragma hmpp whole codelet, target=CUDA
static void whole(int n, const int in[N][N], int a[6][N][N])
{
    int i, j, k;
    for (i = 0; i < n; i++) {
#pragma hmppcg fullunroll j, k
        for (j = 3; j >= 0; j--)
            for (k = 0; k < j; k++) {
                if (in[i][k] < 0)
                    continue;
                a[0][i][j] = a[0][i][j] * 2 + in[i][k];
            }
    }
#pragma hmppcg fullunroll, jam
    for (k = 0; k < 6; k += 2)
        for (i = 0; i < n; i++)
            a[1][0][i] = a[1][0][i] * 3 + in[k][i];
    a[1][1][0] = k;
#pragma hmppcg tile i:4
#pragma hmppcg fullunroll i
    for (i = 0; i < n; i++)
        a[2][0][i] += i;
#pragma hmppcg gridify(i, k)
#pragma hmppcg fullunroll k
    for (i = 0; i < n; i++)
        for (k = 0; k < 3; k++)
            a[3][i][k] += in[k][i];
}

int main(void)
{
    static int in[N][N], a[6][N][N], v[8][N];
    SHOW(in);
    for (int n = 0; n <= N; n += n < 2 ? 1 : 21) {
        SHOW(a);
        SHOW(v);
#pragma hmpp parts callsite
        parts(n, in, a, v);
        SHOW(a);
        SHOW(v);
#pragma hmpp joins callsite
        joins(n, 5, in, a, v);
        SHOW(a);
#pragma hmpp whole callsite
        whole(n, in, a);
    }
    SHOW(a);
    SHOW(v);
}
