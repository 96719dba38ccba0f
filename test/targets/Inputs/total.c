#include <stdio.h>

enum { N = 40000 };

#pragma hmpp total codelet, target=HIP:OPENCL
static double total(int n, const float x[n]) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

int main(void) {
  static float x[N];
  for (int i = 0; i < N; i++)
    x[i] = i % 3;
  double sum;
#pragma hmpp total callsite
  sum = total(N, x);
  printf("total %.0f\n", sum);
}
