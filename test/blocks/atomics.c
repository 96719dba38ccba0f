// Every form of `atomic` makes its loop parallel, in one instruction where there is one.
// RUN: %check-program %s
// RUN: %hmppc --target=emulator -O0 --emit=%t.d --print-schedule -c %s -o %t.o > %t.schedule
// RUN: test $(grep -c 'nest [0-9]* at line' %t.schedule) = 10
// RUN: cat %t.d/*.cu | FileCheck %s
// RUN: cat %t.d/*cpu.c | FileCheck %s --check-prefix=CPU
/* expect: parallel */
#include <math.h>
#include <stdio.h>

enum { N = 6000, BINS = 7 };
struct totals {
  long sum;
  int limit, every;
  unsigned char small;
  _Bool any;
};

static int larger(int a, int b) { return a > b ? a : b; }
static void count(int *cell) {
#pragma hmppcg atomic
  ++*cell;
}

// CHECK-LABEL: {{^}}integers_
// CHECK: atomicAdd(&hist[
// CHECK: atomicAdd((unsigned long long *)&wide[
// CHECK: atomicOr(
// CHECK: atomicXor(
// CHECK: atomicMax(&high[
// CHECK: atomicMin((long long *)&low[
// CHECK: hmpp_atomic_replace(&best[
// CHECK: hmpp_atomic_replace(&product[
// CPU: __atomic_fetch_add(&hist[
// CPU: __atomic_compare_exchange(&high[
#pragma hmpp integers codelet, target=CUDA
void integers(int n, const int key[n], int hist[BINS], long wide[BINS], unsigned bits[3][BINS],
              int high[BINS], long low[BINS], int best[BINS], unsigned product[BINS]) {
  for (int i = 0; i < n; i++) {
    int bin = key[i] % BINS;
    count(&hist[bin]);
#pragma hmppcg atomic
    wide[bin] -= 1000000007L * i;
#pragma hmppcg atomic
    bits[0][bin] |= 1u << i % 29;
#pragma hmppcg atomic
    bits[1][bin] = i * 31u ^ bits[1][bin];
#pragma hmppcg atomic
    if (key[i] % 50 < BINS && key[i] > high[key[i] % 50])
      high[key[i] % 50] = key[i];
#pragma hmppcg atomic
    low[bin] = low[bin] < -i * 3L ? low[bin] : -i * 3L;
#pragma hmppcg atomic
    best[bin] = larger(best[bin], key[i] - i);
#pragma hmppcg atomic
    product[bin] *= 2u * i + 1;
  }
}

// CHECK-LABEL: {{^}}narrow_
// CHECK-COUNT-4: hmpp_atomic_replace(
// CPU: __atomic_fetch_add(&bytes[
#pragma hmpp narrow codelet, target=CUDA
void narrow(int n, const int key[n], unsigned char bytes[BINS], short halves[BINS],
            struct totals all[1]) {
  for (int i = 0; i < n; i++) {
#pragma hmppcg atomic
    bytes[key[i] % BINS] += i;
#pragma hmppcg atomic
    halves[key[i] % BINS]--;
    if (key[i] > all->limit) {
#pragma hmppcg atomic
      all->small ^= key[i];
#pragma hmppcg atomic
      all->any |= key[i] == 901;
#pragma hmppcg atomic
      all->sum += key[i];
#pragma hmppcg atomic
      all->every = all->every && key[i] != 902;
    }
  }
}

// CHECK-LABEL: {{^}}reals_
// CHECK: hmpp_atomic_add(&mass[
// CHECK: atomicAdd(&charge[
// CHECK: hmpp_atomic_replace(&peak[
#pragma hmpp reals codelet, target=CUDA
void reals(int n, const int key[n], float mass[BINS], double charge[BINS], float peak[BINS],
           float tiny[1]) {
  for (int i = 0; i < n; i++) {
#pragma hmppcg atomic
    mass[key[i] % BINS] += 0.5f;
#pragma hmppcg atomic
    charge[key[i] % BINS] -= key[i] * 0.25;
#pragma hmppcg atomic
    peak[key[i] % BINS] = fmaxf(peak[key[i] % BINS], key[i]);
#pragma hmppcg atomic
    tiny[0] += 0x1p-149f;
  }
}

// CHECK-LABEL: {{^}}compact_
// CHECK: old = atomicAdd(count, 1);
#pragma hmpp compact codelet, target=CUDA
int compact(int n, const int key[n], int kept[n]) {
  int count = 0;
#pragma hmppcg parallel
  for (int i = 0; i < n; i++)
    if (key[i] % 3 == 0) {
#pragma hmppcg atomic
      kept[count++] = i;
    }
  return count;
}

// CHECK-LABEL: {{^}}chain_
// CHECK: hmpp_atomic_replace(&head[
// CHECK: = atomicAdd(&used[
#pragma hmpp chain codelet, target=CUDA
void chain(int n, const int key[n], int head[BINS], int next[n], int used[BINS], int ticket[n]) {
#pragma hmppcg parallel
  for (int i = 0; i < n; i++) {
#pragma hmppcg atomic
    {
      next[i] = head[key[i] % BINS];
      head[key[i] % BINS] = i;
    }
#pragma hmppcg atomic
    int mine = used[key[i] % BINS] += 2;
    ticket[i] = mine;
  }
}

int key[N], kept[N], next[N], ticket[N];
int hist[BINS], high[BINS], best[BINS], head[BINS], used[BINS];
long wide[BINS], low[BINS];
unsigned bits[3][BINS], product[BINS];
unsigned char bytes[BINS];
short halves[BINS];
float mass[BINS], peak[BINS], tiny[1];
double charge[BINS];

int main(void) {
  struct totals all = {.limit = 500, .every = 1};
  for (int i = 0; i < N; i++)
    key[i] = i * 7919 % 1009;
  for (int b = 0; b < BINS; b++)
    product[b] = 1, head[b] = -1;
#pragma hmpp integers callsite
  integers(N, key, hist, wide, bits, high, low, best, product);
#pragma hmpp narrow callsite
  narrow(N, key, bytes, halves, &all);
#pragma hmpp reals callsite
  reals(N, key, mass, charge, peak, tiny);
  int found;
#pragma hmpp compact callsite
  found = compact(N, key, kept);
#pragma hmpp chain callsite
  chain(N, key, head, next, used, ticket);

  for (int b = 0; b < BINS; b++) {
    long linked = 0;
    for (int i = head[b]; i >= 0; i = next[i])
      linked += i;
    printf("%d %ld %x %x %d %ld %d %u %d %d %g %g %g %ld %d\n", hist[b], wide[b], bits[0][b],
           bits[1][b], high[b], low[b], best[b], product[b], bytes[b], halves[b], mass[b],
           charge[b], peak[b], linked, used[b]);
  }
  long sum = 0, tickets = 0;
  for (int i = 0; i < N; i++)
    sum += kept[i], tickets += (long)ticket[i] * ticket[i];
  printf("%ld %d %d %d %a %d %ld %ld\n", all.sum, all.every, all.small, all.any, tiny[0], found, sum, tickets);
}
