// Which host memory a load means, and how much of it.
// RUN: %hmppc --target=cpu -Wall -Wextra -Werror %s -o %t
// RUN: HMPP_TARGET=cpu %t | FileCheck %s --match-full-lines
#include <stdio.h>

#pragma hmpp first codelet, args[v].transfer=manual
#pragma hmpp second codelet, args[v].transfer=manual
#pragma hmpp third codelet, args[v].transfer=manual
static int sum(int rows, int columns, const int v[rows][columns + 1]) {
  int result = 0;
  for (int r = 0; r < rows; r++)
    for (int c = 0; c <= columns; c++)
      result += v[r][c];
  return result;
}

static int tables[3][2][2] = {{{1, 1}, {1, 1}}, {{2, 2}, {2, 2}}, {{3, 3}, {3, 3}}};

static struct {
  int height;
} shape = {2};
#define height (shape.height)

static void nextThenPrevious(void) {
  int k = 0;
#pragma hmpp first advancedload, args[v]
  k = 2;
#pragma hmpp first callsite
  printf("next %d\n", sum(height, 1, tables[k]));
  k = 1;
#pragma hmpp first advancedload, args[v]
}

static void callSecond(void) {
  int(*local)[2] = tables[0];
  int two = 2;
#pragma hmpp second callsite
  printf("by name %d\n", sum(two, two - 1, local));
}

static void loadSecond(int rows, int columns, int v[rows][columns + 1]) {
#pragma hmpp second advancedload, args[v]
  (void)v;
}

int main(void) {
  // CHECK: next 4
  // CHECK-NEXT: by name 12
  nextThenPrevious();
  loadSecond(2, 1, tables[2]);
  callSecond();

  // A stated address is remembered, and beats the callsite's.
#pragma hmpp third allocate, args[v].size={height, 2}, args[v].hostdata="&tables[1][0][0]"
#pragma hmpp third advancedload, args[v]
#pragma hmpp third callsite
  printf("stated %d\n", sum(2, 1, tables[0]));
  // CHECK-NEXT: stated 8
  return 0;
}
