// Names that C++, CUDA, the C library or generated code claim are changed; others are kept.
// RUN: %check-program %s -lm
// RUN: %hmppc -fsyntax-only --emit=%t %s && FileCheck %s < %t/names.cu
/* expect: parallel */
int printf(const char *, ...);
double exp2(double);

// CHECK:      struct class_ {
// CHECK-NEXT:   int new_2;
// CHECK-NEXT:   int new_;
// CHECK-NEXT:   int INT_MAX_;
struct class { int new, new_, INT_MAX; };

static int delete(int this) {
  while (this > 9) {
    if (this % 7 == 0)
      goto try;
    this -= 4;
  }
  return this;
try:
  return -this;
}

static double power(int k) { return exp2(k & 7); }

// CHECK: __global__
// CHECK: blockIdx_
#pragma hmpp f codelet, target=CUDA
static void select(int blockIdx, int min, int NAN, int hmpp_run, int values, int exp2, int __x,
                   struct class template[blockIdx], int EOF[blockIdx]) {
  for (int threadIdx = 0; threadIdx < blockIdx && threadIdx < min; threadIdx++) {
    int stdout = template[threadIdx].new + 2 * template[threadIdx].new_;
    int M_PI = delete(stdout) + template[threadIdx].INT_MAX;
    EOF[threadIdx] = M_PI * NAN + hmpp_run - values * exp2 + __x + power(threadIdx);
  }
}

int main(void) {
  static struct class records[500];
  static int results[500];
  unsigned sum = 0;
  for (int i = 0; i < 500; i++)
    records[i] = (struct class){i, i % 5, 3};
#pragma hmpp f callsite
  select(500, 490, 2, 3, 4, 5, 6, records, results);
  for (int i = 0; i < 500; i++)
    sum = sum * 31 + results[i];
  printf("%u\n", sum);
  return 0;
}
