// Threads that work together by hand, in full blocks and in partial ones.
// RUN: %check-program %s
// RUN: %hmppc --target=emulator --no-auto -O0 --emit=%t.d --print-schedule %s -o %t > %t.schedule
// RUN: FileCheck %s --check-prefix=PLAN < %t.schedule
// RUN: cat %t.d/*.cu | FileCheck %s
// RUN: %cc %s -o %t.plain && %t.plain > %t.expected
// RUN: env HMPP_TARGET=emulator HMPP_EMULATOR_SEED=1 %t | diff %t.expected -
/* expect: parallel shared ran:table_ ran:neighbours_ ran:sums_ ran:tree_ ran:product_ ran:bins_ */
#include <stdio.h>

enum { N = 300, W = 40, T = 8, M = 20 };

// A loop whose start and step are set. The variables are declared as C89 has it.
// PLAN-LABEL: schedule of table for cuda
// PLAN: i: X, 64 threads, unroll 2
// PLAN-NEXT: threads meet; a partial block runs apart
// PLAN-LABEL: schedule of table for cpu
// PLAN: i: all threads
// CHECK-LABEL: {{^}}table_
// CHECK: __shared__ __align__(16) int s[40];
// CHECK: threadIdx.x
// CHECK: __syncthreads();
#pragma hmpp table codelet, target=CUDA
void table(int n, const int w[W], const int a[n], int b[n]) {
  int i, k, first = 0, step = 1, s[W];
#pragma hmppcg grid blocksize 64x1
#pragma hmppcg unroll 2
  for (i = 0; i < n; i++) {
#pragma hmppcg grid shared s
#pragma hmppcg set first = RankInBlock(i)
#pragma hmppcg set step = BlockSize(i)
    for (k = first; k < W; k += step)
      s[k] = w[k] * 2;
#pragma hmppcg grid barrier
    if (a[i] % 5 == 0)
      continue;
    b[i] = s[a[i] % W];
  }
}

// The branch for the sequential meaning is no reason to refuse the other.
// PLAN-LABEL: schedule of branches for cuda
// PLAN: threads meet
#pragma hmpp branches codelet, target=CUDA
void branches(int n, const int a[n], int b[n]) {
  for (int i = 0; i < n; i++) {
    int s[128], t = 0, on_gpu = 0;
#pragma hmppcg grid shared s
#pragma hmppcg set t = RankInBlock(i)
#pragma hmppcg set on_gpu = 1
    if (on_gpu)
      s[t] = a[i];
    else
      s[0] = a[i];
#pragma hmppcg grid barrier
    b[i] += s[t];
  }
}

// In sequence, each iteration is a block of one.
// PLAN-LABEL: schedule of neighbours for cuda
// PLAN: i: X, 128 threads
// PLAN-NEXT: a partial block runs apart
#pragma hmpp neighbours codelet, target=CUDA
void neighbours(int n, const int a[n], int b[n]) {
  for (int i = n - 2; i > 0; i--) {
    int s[130], t = 0, size = 1;
#pragma hmppcg grid shared s
#pragma hmppcg set t = RankInBlock(i)
#pragma hmppcg set size = BlockSize(i)
    s[t + 1] = a[i];
    if (t == 0)
      s[0] = a[i + 1];
    if (t == size - 1)
      s[t + 2] = a[i - 1];
#pragma hmppcg grid barrier
    b[i] = s[t] - 2 * s[t + 1] + 3 * s[t + 2];
  }
}

// In sequence, values pass from one iteration to the next, so the claim holds only with the barrier.
// PLAN-LABEL: schedule of sums for cuda
// PLAN: a partial block runs in one thread
// PLAN-LABEL: schedule of sums for cpu
// PLAN-NOT: i: all threads
#pragma hmpp sums codelet, target=CUDA
void sums(int n, const int a[n], int b[n]) {
  int s[32];
#pragma hmppcg gridify(i), blocksize 32x1
  for (int i = 0; i < n; i++) {
    int t = i % 32, block = i / 32;
#pragma hmppcg grid shared s
#pragma hmppcg set t = RankInBlock(i)
#pragma hmppcg set block = BlockId(i)
    s[t] = a[i];
#pragma hmppcg grid barrier
    if (t == 31 || i == n - 1) {
      b[block] = 0;
      for (int k = 0; k <= t; k++)
        b[block] += s[k];
    }
  }
}

// PLAN-LABEL: schedule of tree for cuda
// PLAN: reduce +:total
#pragma hmpp tree codelet, target=CUDA
long tree(int n, const int a[n]) {
  long total = 0;
#pragma hmppcg gridify(i), blocksize 64, reduce(+:total)
  for (int i = 0; i < n; i++) {
    int s[64], t = 0, size = 1;
#pragma hmppcg grid shared s
#pragma hmppcg set t = RankInBlock(i)
#pragma hmppcg set size = BlockSize(i)
    s[t] = a[i];
    for (int gap = size / 2; gap > 0; gap /= 2) {
#pragma hmppcg grid barrier
      if (t < gap)
        s[t] += s[t + gap];
    }
    if (t == 0)
      total += s[0];
  }
  return total;
}

// PLAN-LABEL: schedule of product for cuda
// PLAN: i: Y, 8 threads
// PLAN-NEXT: j: X, 8 threads
// PLAN-NEXT: threads meet
#pragma hmpp product codelet, target=CUDA
void product(int m, const int a[m][2 * T], const int b[2 * T][m], int c[m][m]) {
#pragma hmppcg gridify(i, j), blocksize 8x8
  for (int i = 0; i < m; i++) {
    int y = 0;
#pragma hmppcg set y = RankInBlock(i)
    for (int j = 0; j < m; j++) {
      int left[T][T], right[T][T], x = 0, step = 1, sum = 0;
#pragma hmppcg grid shared left, right
#pragma hmppcg set x = RankInBlock(j)
#pragma hmppcg set step = BlockSize(j)
      for (int tile = 0; tile < 2 * T; tile += T) {
        for (int k = x; k < T; k += step)
          left[y][k] = a[i][tile + k];
        for (int k = y; k < T; k += step)
          right[k][x] = b[tile + k][j];
#pragma hmppcg grid barrier
        for (int k = 0; k < T; k++)
          sum += left[y][k] * right[k][x];
#pragma hmppcg grid barrier
      }
      c[i][j] = sum;
    }
  }
}

static void meet(void) {
#pragma hmppcg grid barrier
}

// A shared array with an initial value, atomic updates of it, and a barrier in a helper.
// CHECK-LABEL: {{^}}bins_
// CHECK: atomicAdd(&own[
// CHECK-NEXT: __syncthreads();
// CHECK: atomicAdd(&b[
// CHECK-NOT: atomicAdd(&own_own
#pragma hmpp bins codelet, target=CUDA
void bins(int n, const int a[n], int b[n]) {
  for (int i = 0; i < n; i++) {
#pragma hmppcg grid shared own
    int own[4] = {0};
    int t = 0;
#pragma hmppcg set t = RankInBlock(i)
#pragma hmppcg atomic
    own[a[i] % 4]++;
    meet();
    for (int k = 0; k < 4; k++)
      if (t == 0) {
#pragma hmppcg atomic
        b[k] += own[k];
      }
  }
}

// A branch that only generated code takes has no sequential meaning for a partial block to use.
// PLAN-LABEL: schedule of mirror for cuda
// PLAN: threads meet; all blocks are full
#pragma hmpp mirror codelet, target=CUDA
void mirror(int n, const int a[n], int b[n]) {
  int on_grid = 0, s[32];
#pragma hmppcg set on_grid = 1
  if (on_grid) {
#pragma hmppcg gridify(i), blocksize 32
    for (int i = 0; i < n; i++) {
      int t;
#pragma hmppcg grid shared s
#pragma hmppcg set t = RankInBlock(i)
      s[31 - t] = a[i];
#pragma hmppcg grid barrier
      b[i] = s[t];
    }
  } else {
    for (int i = 0; i < n; i++)
      b[i] = a[(i ^ 31) < n ? i ^ 31 : i];
  }
}

// PLAN-LABEL: schedule of ranks for cuda
// PLAN: i: X, 48 threads, unroll 3
#pragma hmpp ranks codelet, target=CUDA
void ranks(int n, int b[n]) {
#pragma hmppcg grid blocksize 48
#pragma hmppcg unroll 3, split
  for (int i = 5; i < n; i += 2) {
    int number = (i - 5) / 2, again = number;
#pragma hmppcg set number = RankInGrid(i)
#pragma hmppcg set again = BlockId(i) * BlockSize(i) + RankInBlock(i)
    b[5 + 2 * number] = again;
  }
}

// Only the second block's threads all go the same way; the others fall back.
// CHECK-LABEL: {{^}}guarded_
// CHECK: atomicOr(&ways,
// CHECK: if (together) {
// CHECK: __syncthreads();
#pragma hmpp guarded codelet, target=CUDA
void guarded(int n, int first, const int a[n], int b[n]) {
#pragma hmppcg gridify(i), blocksize 64
  for (int i = 0; i < n; i++) {
    int s[W], step = 1;
#pragma hmppcg grid shared s
#pragma hmppcg set first = RankInBlock(i)
#pragma hmppcg set step = BlockSize(i)
    if (i < 3)
      continue;
    if (i < 128 || a[i] % 2) {
      for (int k = first; k < W; k += step)
        s[k] = a[k];
#pragma hmppcg grid barrier
      b[i] = s[i % W];
    }
  }
}

int a[N + M], w[W], b[N], c[M][M];

static void show(const int *values, int n) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++)
    sum = sum * 31 + values[i];
  printf("%u\n", sum);
}

int main(void) {
  for (int i = 0; i < N + M; i++)
    a[i] = i * 7919 % 1009, w[i % W] = i;
  for (int n = 256; n <= N; n += N - 256) {
#pragma hmpp table callsite
    table(n, w, a, b);
    show(b, N);
#pragma hmpp branches callsite
    branches(n, a, b);
    show(b, N);
#pragma hmpp neighbours callsite
    neighbours(n, a, b);
    show(b, N);
#pragma hmpp sums callsite
    sums(n, a, b);
    show(b, N);
    long total;
#pragma hmpp tree callsite
    total = tree(n, a);
    printf("%ld\n", total);
#pragma hmpp bins callsite
    bins(n, a, b);
    show(b, N);
#pragma hmpp mirror callsite
    mirror(n, a, b);
    show(b, N);
#pragma hmpp ranks callsite
    ranks(n, b);
    show(b, N);
#pragma hmpp guarded callsite
    guarded(n, 0, a, b);
    show(b, N);
  }
#pragma hmpp product callsite
  product(M, (void *)a, (void *)a, c);
  show(&c[0][0], M * M);
}
