#include <stdio.h>

#pragma hmpp scale codelet, target=CUDA
static void scale(int n, int values[n]) {
  int i;
  for (i = 0; i < n; i++)
    values[i] = 2 * values[i] + i;
}

int main(void) {
  static int values[100000];
  values[99999] = 1;
#pragma hmpp scale callsite
  scale(100000, values);
  printf("last %d\n", values[99999]);
  return 0;
}
