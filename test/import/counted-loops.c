// Every shape of loop visits the same values as in C, and leaves its counter with the same one.
// RUN: %check-program %s
#include <limits.h>
#include <stddef.h>
#include <stdio.h>

#define SHAPES 42
#define VISIT(row, v) seen[row] = seen[row] * 31 + (unsigned long)(v) + 1
#define LOOP(row, header, v)                                                                       \
  header VISIT(row, v);                                                                            \
  last[row] = (long)(v)

#pragma hmpp shapes codelet, target=CUDA
static void shapes(int from, int n, int stride, const int cells[64], unsigned long seen[SHAPES],
                   long last[SHAPES]) {
  int i, j;
  long wide = n, k;
  unsigned u, count = n < 0 ? 0 : n;
  size_t z, size = count;
  short s;
  unsigned char byte;
  const int *p;

  LOOP(0, for (i = from; i < n; i++), i);
  LOOP(1, for (i = from; i <= n; i += 3), i);
  LOOP(2, for (i = n; from < i; --i), i);
  LOOP(3, for (i = n; i >= from; i = i - 4), i);
  LOOP(4, for (i = 0; i != (int)count; i = 1 + i), i);
  LOOP(5, for (i = from; i < wide; i++), i);
  LOOP(6, for (i = 0; i < size; i += 2), i);
  LOOP(7, for (i = from; i < size; i++), i);
  LOOP(8, for (i = from; i < count; i++), i);
  LOOP(9, for (u = count; u > 0; u--), u);
  LOOP(10, for (u = 1; u <= count; u += 4), u);
  LOOP(11, for (u = 0; u < count; u += 3), u);
  LOOP(12, for (z = size; z-- > 0;), z);
  LOOP(13, for (u = count; u-- > 2;), u);
  LOOP(14, for (i = from; i++ < n;), i);
  LOOP(15, for (i = n; --i >= 0;), i);
  LOOP(16, for (s = from; s < n; s++), s);
  LOOP(17, for (byte = 250; byte != 4; byte++), byte);
  LOOP(18, for (i = from; i < n; i += stride), i);
  LOOP(19, for (k = n; k >= from; k -= stride), k);
  LOOP(20, for (i = from, j = 2 * i; i < n; i++, j += 5), i + 100 * j);
  LOOP(21, for (; i < n + 5; i++), i);
  LOOP(22, for (i = from; i + 3 <= n; i += 3), i);
  LOOP(23, for (z = 0; z + 1 < size; z++), z);
  LOOP(24, for (i = from; i < n && i < 5; i++), i);
  LOOP(25, for (p = cells; p < cells + count; p += 2), p - cells);
  LOOP(26, for (p = cells + count; p != cells; p--), p - cells);
  LOOP(27, for (i = cells[1]; i < cells[count]; i++), i);
  LOOP(28, for (i = INT_MAX - 3; i < INT_MAX; i++), i);
  LOOP(29, for (u = UINT_MAX - count; u != 2; u++), u);
  LOOP(30, for (z = size; z < size + 3; z += 3), z);
  LOOP(31, for (u = count; u < 100; u--), u);
  LOOP(40, for (i = n; i >= from / 2.0; i -= 2), i);
  LOOP(41, for (i = from; i <= 0.0 / from; i++), i);
  LOOP(32, for (i = 0; i < n / 2.0; i++), i);
  j = count;
  LOOP(33, while (j--), j);
  LOOP(34, for (u = 0; u++ < count;), u);

  for (i = from, j = 0; i < n; i++, j += 2) {
    if (i & 1)
      continue;
    VISIT(35, j);
  }
  last[35] = j;

  j = from;
  for (i = j; i < n; i++)
    VISIT(36, i + j++);
  last[36] = i;

  i = 0;
  while (i < n) {
    VISIT(37, i);
    i += 2;
  }
  last[37] = i;

  last[38] = n;
  for (i = 0; i < last[38]; i++)
    last[38]--;

  j = n;
  for (i = 0; i < j; i++) {
    int *bound = &j;
    VISIT(39, --*bound);
  }
}

int main(void) {
  static const int trials[][3] = {{0, 0, 1}, {0, 17, 2}, {-5, 12, 5}, {9, 3, 0}, {-7, -2, 1}};
  int cells[64];
  for (int i = 0; i < 64; i++)
    cells[i] = i * 2;
  for (int t = 0; t < 5; t++) {
    unsigned long seen[SHAPES] = {0};
    long last[SHAPES] = {0};
#pragma hmpp shapes callsite
    shapes(trials[t][0], trials[t][1], trials[t][2], cells, seen, last);
    for (int row = 0; row < SHAPES; row++)
      printf("%d.%d: %lu %ld\n", t, row, seen[row], last[row]);
  }
  return 0;
}
