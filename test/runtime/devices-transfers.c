/* Large transfers of odd sizes at odd addresses, an upload beside a download, and pinned arrays
   that share pages with each other and with arrays that are not pinned. */
/* expect: parallel */
// RUN: rm -rf %t.programs && %check-program %s

// Under the mock driver, whose kernels do nothing: pinned arrays go directly, nothing stays locked,
// and the driver never sees pageable memory.
// RUN: mkdir -p %t && %cc -shared -fPIC %S/Inputs/mock_cuda.c -o %t/libcuda.so.1
// RUN: %if nvcc %{ env LD_LIBRARY_PATH=%t HMPP_TARGET=cuda MOCK_REPORT=1 \
// RUN:   %t.programs/*/program | FileCheck %s %}
// CHECK: locked=0 {{.*}} direct={{[1-9][0-9]+}} pageable=0
#include <stdio.h>
#include <stdlib.h>

enum { STEP = 4099, TOTAL = 40 << 20 };

/* It touches few bytes, which keeps the emulator quick; the stated size makes them all travel. */
// clang-format off
#pragma hmpp paged codelet, target=CUDA, args[v].size={n}
#pragma hmpp up codelet, target=CUDA, args[v].size={n}, args[v].transfer=manual
#pragma hmpp down codelet, target=CUDA, args[v].size={n}, args[v].transfer=manual
#pragma hmpp left codelet, target=CUDA, args[v].size={n}, args[v].pinned
#pragma hmpp right codelet, target=CUDA, args[v].size={n}, args[v].pinned
// clang-format on
static void mark(long n, unsigned char *v) {
  for (long i = 0; i < (n + STEP - 1) / STEP; i++)
    v[i * STEP] += v[i * STEP] / 2 + 1;
}

static unsigned char *bytes;

static void print_digest(const char *title) {
  const unsigned long *words = (const unsigned long *)bytes;
  unsigned long digest = 7;
  for (size_t at = 0; at < TOTAL / sizeof *words; at++)
    digest = (digest ^ digest >> 29) * 1048583 + words[at];
  printf("%s %lx\n", title, digest);
}

static void odd_sizes(void) {
  for (long n = 1; n < TOTAL; n = n * 6 + 5) {
#pragma hmpp paged callsite
    mark(n, bytes + n % 61);
  }
  print_digest("odd sizes");
}

static void both_ways(void) {
  long n = TOTAL / 2 - 9;
  unsigned char *low = bytes + 3;
  unsigned char *high = low + n;
#pragma hmpp down advancedload, args[v]
#pragma hmpp down callsite
  mark(n, low);
#pragma hmpp down delegatedstore, args[v], asynchronous
#pragma hmpp up advancedload, args[v], asynchronous
#pragma hmpp up callsite
  mark(n, high);
#pragma hmpp up delegatedstore, args[v]
#pragma hmpp down synchronize
  print_digest("both ways");
}

static void neighbours(long n) {
  unsigned char *first = bytes + 5001;
#pragma hmpp left callsite
  mark(n, first);
#pragma hmpp right callsite
  mark(n, first + n);
  /* Over both registrations, and past them at each end. */
#pragma hmpp paged callsite
  mark(2 * n + 9000, first - 4500);
#pragma hmpp left release
#pragma hmpp right callsite
  mark(n, first + n / 2);
#pragma hmpp right release
  print_digest("neighbours");
}

int main(void) {
  bytes = malloc(TOTAL);
  for (unsigned at = 0; at < TOTAL; at++)
    bytes[at] = at * 2654435761U >> 13;
  odd_sizes();
  both_ways();
  neighbours(100);
  neighbours(50001);
  neighbours(3000017);
  free(bytes);
  return 0;
}
