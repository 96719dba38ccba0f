/* Local arrays of run-time size, and large ones, leave their loops on the grid. */
/* expect: parallel ran:smooth_11 ran:outside_31 ran:ragged_51 ran:helped_64 ran:plane_71 ran:roomy_84 */
// RUN: %check-program %s
#include <stdio.h>
#include <string.h>
#define ROWS 150
#define COLUMNS 37

#pragma hmpp smooth codelet, target=CUDA
static void smooth(int rows, int n, int a[rows][n]) {
  for (int i = 0; i < rows; i++) {
    int copy[n];
    copy[0] = a[i][0];
    for (int k = 1; k < n; k++)
      copy[k] = (copy[k - 1] * 3 + a[i][k]) % 101;
    for (int k = 0; k < n; k++)
      a[i][k] = copy[n - 1 - k];
  }
}

static int fold(int n, int *w) {
  for (int k = 1; k < n; k++)
    w[k] = (w[k] + 2 * w[k - 1]) % 103;
  return w[n - 1];
}

#pragma hmpp outside codelet, target=CUDA
static void outside(int rows, int n, int a[rows][n], long sum[1]) {
  int work[n + 1];
  long total = 0;
  for (int i = 0; i < rows; i++) {
    for (int k = 0; k < n; k++)
      work[k] = a[i][k];
    work[n] = i;
    total += fold(n + 1, work);
  }
  *sum = total;
}

static int reversed(int n, int seed) {
  int digits[n], result = 0;
  for (int k = 0; k < n; k++, seed /= 3)
    digits[k] = seed % 3;
  for (int *digit = digits; digit < digits + n; digit++)
    result = result * 3 + *digit;
  return result;
}

#pragma hmpp ragged codelet, target=CUDA
static void ragged(int rows, int n, const int length[rows], int a[rows][n]) {
  for (int i = 0; i < rows; i++) {
    const int count = length[i] + 1;
    if (count > 1) {
      short pairs[count][i % 3 + 1];
      memset(pairs, 0, sizeof pairs);
      for (int k = 1; k < count; k++)
        pairs[k][i % 3] = pairs[k - 1][0] + a[i][k % n];
      a[i][0] = pairs[count - 1][i % 3] + (int)sizeof pairs;
    }
  }
}
#pragma hmpp helped codelet, target=CUDA
static void helped(int rows, int n, int a[rows][n]) {
  for (int i = 0; i < rows; i++)
    a[i][1] = 1 + reversed(n % 8 + 2, a[i][1] + i);
}

#pragma hmpp plane codelet, target=CUDA
static void plane(int rows, int n, int a[rows][n]) {
#pragma hmppcg gridify(i, j)
  for (int i = 0; i < rows; i++)
#pragma hmppcg unroll 2, jam
    for (int j = 0; j < n; j++) {
      int bins[n];
      for (int k = 0; k < n; k++)
        bins[k] = k + i;
      a[i][j] = bins[a[i][j] % n] + j;
    }
}

/* These take several launches, as the memory of all threads would be too much. */
#pragma hmpp roomy codelet, target=CUDA
static void roomy(int rows, int n, int size, int a[rows][n]) {
  for (int i = 0; i < rows; i++) {
    char far[size];
    int fixed[9000];
    far[size - 1] = fixed[8999] = i;
    far[a[i][2] % 2] = fixed[a[i][3] % 2] = 7;
    a[i][2] = far[size - 1] + far[a[i][2] % 2] + fixed[8999] * fixed[a[i][3] % 2];
  }
}

static int a[ROWS][COLUMNS];

static void show(const char *name) {
  unsigned long digest = 0;
  for (int i = 0; i < ROWS * COLUMNS; i++)
    digest = digest * 1000003 + a[i / COLUMNS][i % COLUMNS];
  printf("%s %lu\n", name, digest);
}

int main(void) {
  int length[ROWS];
  long sum;
  for (int i = 0; i < ROWS * COLUMNS; i++)
    length[i / COLUMNS] = a[i / COLUMNS][i % COLUMNS] = i * 7 % 53;
#pragma hmpp smooth callsite
  smooth(ROWS, COLUMNS, a);
  show("smooth");
#pragma hmpp outside callsite
  outside(ROWS, COLUMNS, a, &sum);
  printf("outside %ld\n", sum);
#pragma hmpp ragged callsite
  ragged(ROWS, COLUMNS, length, a);
  show("ragged");
#pragma hmpp helped callsite
  helped(ROWS, COLUMNS, a);
  show("helped");
#pragma hmpp plane callsite
  plane(ROWS, COLUMNS, a);
  show("plane");
#pragma hmpp roomy callsite
  roomy(ROWS, COLUMNS, 2200000, a);
  show("roomy");
  return 0;
}
