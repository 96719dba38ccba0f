/* A length that is kept in a signed variable and cast to unsigned. */
/* expect: parallel */
// RUN: %check-program %s
#include <stdio.h>
#include <string.h>
#define N 100

#pragma hmpp copy codelet, target=CUDA
static void copy(const signed char lengths[N], const int from[256], int to[N][3][256]) {
#pragma hmppcg parallel
  for (int i = 0; i < N; i++) {
    memcpy(to[i][0], from, (unsigned char)lengths[i]);
    memmove(to[i][1], from, (unsigned char)lengths[i] * sizeof(int));
    memset(to[i][2], 1, (unsigned short)lengths[i] % 1000);
  }
}

int main(void) {
  static signed char lengths[N];
  static int from[256], to[N][3][256];
  for (int i = 0; i < N; i++)
    lengths[i] = (signed char)(2 * i - N);
  for (int i = 0; i < 256; i++)
    from[i] = i + 1;
#pragma hmpp copy callsite
  copy(lengths, from, to);
  for (int i = 0; i < N; i++)
    for (int call = 0; call < 3; call++) {
      long sum = 0;
      for (int k = 0; k < 256; k++)
        sum += to[i][call][k];
      printf("%ld\n", sum);
    }
}
