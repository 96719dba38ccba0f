// One label, used again with other arrays, sizes and scalars.
// RUN: %check-program %s
/* expect: parallel */
#include <stdio.h>
#include <stdlib.h>

#pragma hmpp add-step codelet, args[*].transfer=manual
static void add(int n, int step, int v[n]) {
  for (int i = 0; i < n; i++)
    v[i] += step;
}

static void scalarsNeverLoaded(void) {
  int v[4000] = {0};
#pragma hmpp add-step advancedload, args[v]
  for (int step = 1; step < 5; step++) {
#pragma hmpp add-step callsite
    add(4000, step, v);
  }
#pragma hmpp add-step delegatedstore, args[v]
#pragma hmpp add-step release
  printf("%d\n", v[7]);
}

static void anotherArrayAfterStatedOne(void) {
  int small[10] = {1}, large[4000] = {2};
#pragma hmpp add-step advancedload, args[v], args[v].addr="small", args[v].size={10}
#pragma hmpp add-step callsite
  add(10, 10, small);
#pragma hmpp add-step delegatedstore, args[v]
#pragma hmpp add-step advancedload, args[v]
#pragma hmpp add-step callsite
  add(4000, 20, large);
#pragma hmpp add-step delegatedstore, args[v]
#pragma hmpp add-step release
  printf("%d %d %d\n", small[0], large[0], large[3999]);
}

int main(void) {
  scalarsNeverLoaded();
  anotherArrayAfterStatedOne();
  return 0;
}
