#include <stdio.h>
#pragma hmpp flip codelet, args[v].transfer=manual
static void flip(int v[120]) {
  for (int i = 0; i < 120; i++)
    v[i] = -v[i];
}
int main(void) {
  int v[120], wrong = 0;
  for (int i = 0; i < 120; i++)
    v[i] = i;
#pragma hmpp flip advancedload, args[v]
#pragma hmpp flip callsite
  flip(v);
#pragma hmpp flip delegatedstore, args[v], args[v].section={3:119:4}
  for (int i = 0; i < 120; i++)
    wrong += v[i] != (i % 4 == 3 ? -i : i);
  puts(wrong ? "wrong" : "ok");
}
