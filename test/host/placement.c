/* A directive runs where it stands, and the statement after it keeps its meaning. The host code is
   clean C89.
   RUN: %hmppc --target=cpu -std=c89 -pedantic -O2 -Wall -Wextra -Wshadow -Wcast-qual -Wconversion \
   RUN:   -Wmissing-prototypes -Wstrict-prototypes -Wredundant-decls -Werror -fopenmp %s -o %t
   RUN: HMPP_TARGET=cpu %t | FileCheck %s --match-full-lines
   RUN: %hmppc --target=cpu clang-22 -std=c89 -pedantic -Wall -Wextra -Werror -fsyntax-only %s
*/
#include <stdio.h>

#pragma hmpp k codelet, args[v].transfer=manual
static void bump(const int step, int v[1]) {
  v[0] += step;
}

static int count[1];

static void step(void) {
#pragma hmpp k callsite
  bump(1, count);
}

static void choose(int which) {
  int taken = 0;
  step();
  switch (which) {
  case -1:
#pragma hmpp k synchronize
  case 0:
#pragma hmpp k delegatedstore, args[v]
    taken = 1;
    break;
  default:
    if (which == 1)
#pragma hmpp k delegatedstore, args[v]
      if (which < 0)
        taken = 2;
      else
        taken = 3;
    else if (which == 2)
    again:
#pragma hmpp k synchronize
#pragma hmpp k delegatedstore, args[v]
      do
        taken += 4;
      while (0);
    if (taken == 4)
      goto again;
  }
  printf("%d: %d %d\n", which, taken, count[0]);
}

int main(void) {
#pragma hmpp k acquire
  int i, turns = 0;
#pragma hmpp k advancedload, args[v]
  int sum = 0;

  /* CHECK:      0: 1 1
     CHECK-NEXT: 1: 3 2
     CHECK-NEXT: 2: 8 3
     CHECK-NEXT: 3: 0 3
  */
  for (i = 0; i < 4; i++)
    choose(i);

  for (i = 0; i < 3; i++, step())
#pragma hmpp k delegatedstore, args[v]
    sum += count[0];
  /* CHECK-NEXT: 15
   */
  printf("%d\n", sum);

  /* Another tool's pragma keeps its statement. */
#pragma omp parallel for reduction(+ : turns) num_threads(2)
#pragma hmpp k synchronize
  for (i = 0; i < 10; i++)
    turns++;
#pragma omp parallel num_threads(2) reduction(+ : turns)
#pragma hmpp k synchronize
  turns++;
#pragma hmpp k callsite
#pragma omp critical
  bump(100, count);
  {
#pragma hmpp k delegatedstore, args[v]
  }
  /* CHECK-NEXT: 12 107
   */
  printf("%d %d\n", turns, count[0]);
  return 0;
#pragma hmpp k release
}
