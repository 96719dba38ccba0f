// A threaded loop reaches the tables, records, pointers and rows that are declared outside it.
// RUN: %check-program %s
/* expect: parallel */
#include <stdio.h>
#define N 700

struct scale { float gain; int offset; };

#pragma hmpp f codelet, target=CUDA
static float f(int n, int m, struct scale scale, const float in[n][m][2], float out[n][m]) {
  static const float taps[3] = {0.25f, 0.5f, 2};
  const float(*rest)[m][2] = in + 1;
  float last = 0;
  for (int i = n - 2; i >= 0; i -= 3)
    for (int j = 0; j < m; j++) {
      last = rest[i][j][1] * taps[j % 3] * scale.gain + scale.offset;
      out[i][j] = last + in[i][j][0];
    }
  return last;
}

int main(void) {
  static float in[N][90][2], out[N][90];
  double sum = 0;
  for (int i = 0; i < N * 180; i++)
    in[i / 180][i / 2 % 90][i % 2] = i % 97;
  float last;
#pragma hmpp f callsite
  last = f(N, 90, (struct scale){2, 5}, in, out);
  for (int i = 0; i < N * 90; i++)
    sum += out[i / 90][i % 90] * (i % 11);
  printf("%.2f %.2f\n", last, sum);
  return 0;
}
