/* A jump can reach what a constant condition shuts off, so the region needs its variables. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>

int main(void) {
  int a[300] = {0};
  int fallback = 7;
#pragma hmpp region
  for (int i = 0; i < 300; i++) {
    if (i % 3 == 0)
      goto failed;
    a[i] = i;
    if (0) {
    failed:
      a[i] = fallback;
    }
  }
  printf("%d %d\n", a[298], a[297]);
}
