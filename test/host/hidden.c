// File-scope variables reach a codelet, and come back if it writes them.
// RUN: %check-program %s -Wall -Wextra -Wno-unknown-pragmas -Werror
#include <stdio.h>

enum { WIDTH = 3 };
static int used = 2;
static const short weights[2][WIDTH] = {{1, 2, 3}, {4, 5, 6}};
static long calls;
static struct {
  int offset;
} settings = {7};

// A size over a file-scope variable, and a constant one.
#pragma hmpp k codelet, args[a].size={used, WIDTH}, args[b].size={WIDTH - 1}
static void weigh(int (*a)[WIDTH], int *b) {
  for (int r = 0; r < used; r++)
    for (int c = 0; c < WIDTH; c++)
      a[r][c] += weights[r][c] + settings.offset;
  b[1] = used;
  calls++;
}

int main(void) {
  int a[2][WIDTH] = {{0}}, b[2] = {0};
  for (used = 1; used <= 2; used++) {
    settings.offset *= 2;
#pragma hmpp k callsite
    weigh(a, b);
    printf("%d %d %d %ld\n", a[0][2], a[1][2], b[1], calls);
  }
  return 0;
}
