/* Probes: habits of Numerical Recipes and f2c: tables that are also one block, static temporaries, and members taken for an array. */
/* expect: host ran:both ran:cube ran:translated ran:coordinates ran:cleared upload<=400000 */
// RUN: %check-program %s
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 120

static int **matrix(int rows, int columns) {
  int **m = malloc((rows + 1) * sizeof *m), *all = malloc((rows * columns + 1) * sizeof *all);
  for (int i = 0; i <= rows * columns; i++)
    all[i] = i % 101;
  for (int i = 1; i <= rows; i++)
    m[i] = all + (i - 1) * columns;
  return m;
}

static void show(const char *name, const int *v) {
  long sum = 0;
  for (int i = 0; i < N; i++)
    sum += (long)v[i] * (i + 1);
  printf("%s %ld\n", name, sum);
}

#pragma hmpp block codelet
#pragma hmpp scattered codelet
static void both(int n, int m, int **a, int *sums) {
  const int *all = &a[1][1];
  for (int i = 0; i < n; i++) {
    sums[i] = a[i + 1][m] + a[n - i][1];
    for (int j = 0; j < m; j++)
      sums[i] += all[j * n + i];
  }
}

#pragma hmpp cube codelet
static void cube(int n, int ***t, int *sums) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      sums[i * n + j] = t[i + 1][j + 1][2];
      for (int k = 0; k < n; k++)
        sums[i * n + j] += (&t[1][1][1])[(k * n + j) * n + i];
    }
}

#pragma hmpp written codelet
static void written(int n, int **a) {
  for (int i = 0; i < n * n; i++)
    a[1][i + 1] += 1;
  for (int i = 1; i <= n; i++)
    a[i][i] = 0;
}

#pragma hmpp translated codelet
static int translated(int *n, int *x) {
  static int i, temp, previous;
  --x;
  if (*n <= 0)
    goto L20;
  for (i = 1; i <= *n; ++i) {
    temp = x[i];
    x[i] = temp * 3 + i;
  }
  for (int k = 1; k <= 4; k++) {
    static int carried;
    previous = k;
    carried = previous + x[k];
    x[k] = carried;
  }
L20:
  return 0;
}

struct point { int x, y, z, *weights; };

static int dot(const int *a, const int *b, int n) {
  int sum = 0;
  while (n--)
    sum += *a++ * *b++;
  return sum;
}

#pragma hmpp coordinates codelet, args[p].size={1}, args[p->weights].size={3}
static int coordinates(struct point *p, int axis) {
  const int *c = &p->x;
  return c[axis] + dot(&p->x, p->weights, 3);
}

#pragma hmpp cleared codelet, args[p].size={1}
static void cleared(struct point *p) {
  memset(&p->x, 0, 2 * sizeof p->x);
  p->weights[0] = p->y + p->z;
}

int main(void) {
  int n = N, sums[N], **a = matrix(N, N + 3), **rows = matrix(100, 10), **planes[11];
#pragma hmpp block callsite
  both(N, N + 3, a, sums);
  show("block", sums);
#pragma hmpp written callsite
  written(N, a);
  show("written", a[5] + 1);
  a[3] = a[7];
#pragma hmpp scattered callsite
  both(9, 5, a, sums);
#pragma hmpp scattered callsite
  both(9, N + 3, a, sums);
  show("scattered", sums);
  for (int i = 1; i <= 10; i++)
    planes[i] = rows + (i - 1) * 10;
#pragma hmpp cube callsite
  cube(10, planes, sums);
  show("cube", sums);
#pragma hmpp translated callsite
  translated(&n, sums);
  show("translated", sums);

  struct point p = {2, 3, 4, sums};
#pragma hmpp coordinates callsite
  n = coordinates(&p, 2);
#pragma hmpp cleared callsite
  cleared(&p);
  printf("%d %d %d %d\n", n, p.y, p.z, sums[0]);
  return 0;
}
