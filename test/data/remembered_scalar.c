/* A scalar's transfer waits for pending work at an 'addr' that an earlier directive gave. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#define N 300

#pragma hmpp make codelet, target=CUDA, args[v].transfer=manual
static void make(int v[N]) {
  for (int i = 0; i < N; i++)
    v[i] = i + 7;
}

#pragma hmpp use codelet, target=CUDA, args[k].transfer=manual
static void use(int k, int out[N]) {
  for (int i = 0; i < N; i++)
    out[i] = k + i;
}

int main(void) {
  static int v[N], out[N];
#pragma hmpp use allocate, args[k].addr="&v[0]"
#pragma hmpp make callsite, asynchronous
  make(v);
#pragma hmpp make delegatedstore, args[v], asynchronous
#pragma hmpp use advancedload, args[k]
#pragma hmpp make synchronize
#pragma hmpp use callsite
  use(v[0], out);
  printf("%d\n", out[0]);
}
