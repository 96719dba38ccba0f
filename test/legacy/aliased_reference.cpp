// A constant reference may lie in an array that the call writes. The file is C++98.
// expect: parallel host
// RUN: %check-program %s -std=c++98 -lstdc++
#include <cmath>
#include <cstdio>

#pragma hmpp shift codelet, target=CUDA
void shift(const float &amount, float (&values)[64]) {
  for (int i = 0; i < 64; i++)
    values[i] += amount + std::pow(2.0f, i % 3);
}

int main() {
  float values[64] = {1};
#pragma hmpp shift callsite
  shift(2, values);
#pragma hmpp shift callsite
  shift(values[5], values);
  std::printf("%g %g %g\n", values[4], values[5], values[6]);
}
