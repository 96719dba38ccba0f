/* Probes: continued directives broken inside brackets, missing and trailing commas, mixed case and every block size form. */
/* expect: parallel */
#include <stdio.h>
#define ROWS 35
#define COLS 67
#define SHAPE 16x4

#pragma hmpp paint CODELET target=cuda &
#pragma hmpp & Args[canvas; &
#pragma hmpp & margin].IO=InOut args[0-1].io=in,
static void paint(int shade, const int brush[COLS], int canvas[ROWS][COLS], int margin[ROWS])
{
    int r, c;
#pragma hmppcg grid blocksize 32 X 8
#pragma hmppcg Parallel
    for (r = 0; r < ROWS; r++)
        for (c = 0; c < COLS; c++)
            canvas[r][c] += shade * brush[c] + r;
#pragma hmppcg GRID BlockSize "8x16"
    for (r = 1; r < ROWS; r++)
        for (c = 0; c < COLS; c += 2)
            canvas[r][c] ^= r * c;
#pragma hmppcg(cuda) grid blocksize SHAPE
#pragma hmppcg gridify(r,c),
    for (r = 0; r < ROWS; r++)
        for (c = 3; c < COLS; c++)
            canvas[r][c] -= brush[c - 3];
#pragma hmppcg grid blocksize 4x2
#pragma hmppcg parallel
    for (r = 0; r < ROWS; r++) {
#pragma hmppcg NOPARALLEL
        for (c = 0; c < COLS; c++)
            margin[r] = (margin[r] * 3 + canvas[r][c]) % 10007;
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

int main(void)
{
    static int brush[COLS], canvas[ROWS][COLS], margin[ROWS];
    for (int c = 0; c < COLS; c++)
        brush[c] = c * c % 43;
#pragma hmpp paint Allocate
#pragma hmpp paint advancedLoad args[brush],
    for (int coat = 1; coat <= 3; coat++) {
#pragma hmpp paint CallSite &
#pragma hmpp paint args[brush].advancedLoad=true
        paint(coat, brush, canvas, margin);
        printf("coat %d: %llu %llu\n", coat, digest(canvas, ROWS * COLS), digest(margin, ROWS));
    }
#pragma hmpp paint RELEASE
    return 0;
}

// RUN: %check-program %s
