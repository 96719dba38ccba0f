/* A program as hmppc would write it, for the mock driver and the CPU:

     long bump(int n, int steps, const int by[n], int v[n])

   adds by[i] to v[i], `steps` times, and returns the last by[i]. Each argument of the program names
   a way to drive it; each prints `ok` if the answer is right. With BUMP_LATE_SCRATCH set, a call
   asks for 1 MiB of scratch memory after its kernels. */
#include "mock_cuda.h"

#include <hmpp/directives.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VALUE(type, index) (*(type *)values[index])
#define N 1000

static void kernel_thread(long i, void **values) {
  const int *by = MOCK_UNTAG(VALUE(int *, 1));
  int *v = MOCK_UNTAG(VALUE(int *, 2));
  int *last = MOCK_UNTAG(VALUE(int *, 3));
  if (i >= VALUE(int, 0))
    return;
  v[i] += by[i];
  *last = by[i];
}

static const hmpprt_kernel kernel = {"bump_1", {"bump.c", 2}, {32, 2, 1}};

static void gpu_entry(hmpprt_run *run, void *const *values, void *result) {
  int *last = hmpprt_scratch(run, 0, sizeof(int));
  void *arguments[] = {values[0], values[2], values[3], (void *)&last};
  int fetched;
  if (!last)
    return;
  for (int step = 0; step < VALUE(int, 1); step++)
    hmpprt_launch(run, &kernel, (VALUE(int, 0) + 63) / 64, 1, 1, arguments);
  if (getenv("BUMP_LATE_SCRATCH") && !hmpprt_scratch(run, 1, 1 << 20))
    return;
  if (result && hmpprt_fetch(run, &fetched, last, sizeof fetched))
    *(long *)result = fetched;
}

static void original(void *const *values, void *result) {
  for (int i = 0; i < VALUE(int, 0); i++)
    VALUE(int *, 3)[i] += VALUE(int, 1) * VALUE(int *, 2)[i];
  if (result)
    *(long *)result = VALUE(int *, 2)[VALUE(int, 0) - 1];
}

static void cpu_entry(hmpprt_run *run, void *const *values, void *result) {
  hmpprt_begin_threaded(run, &kernel, VALUE(int, 0));
  original(values, result);
  hmpprt_end_threaded(run);
}

static void describe(void *const *values, hmpprt_extent *extents) {
  extents[2].elements = extents[3].elements = VALUE(int, 0);
}

static const mock_module module = {"bump_1", kernel_thread};
static const hmpprt_kernel *const kernels[] = {&kernel, NULL};
static const hmpprt_version versions[] = {{HMPPRT_CUDA, gpu_entry, &module, kernels},
                                          {HMPPRT_CPU, cpu_entry, 0}};
static const hmpprt_code code = {2, versions};
static const hmpprt_parameter parameters[] = {
    {"n", 0, sizeof(int), .constant_elements = HMPPRT_UNKNOWN_SIZE},
    {"steps", 0, sizeof(int), .constant_elements = HMPPRT_UNKNOWN_SIZE},
    {"by", 1, sizeof(int), .uses = HMPPRT_READ, .constant_elements = HMPPRT_UNKNOWN_SIZE},
    {"v", 1, sizeof(int), .uses = HMPPRT_READ | HMPPRT_WRITTEN,
     .constant_elements = HMPPRT_UNKNOWN_SIZE}};
static const hmpprt_codelet codelet = {{"bump.c", 1}, "",   "bump",   "bump",   4,    0, parameters,
                                       sizeof(long),  NULL, describe, original, &code};

/* A directive at bump.c:line with one clause on v. */
#define ON_V(line, is_asynchronous, ...)                                                           \
  &(hmpprt_directive){                                                                             \
      {"bump.c", line},                                                                            \
      "",                                                                                          \
      "bump",                                                                                      \
      &codelet,                                                                                    \
      is_asynchronous,                                                                             \
      1,                                                                                           \
      &(hmpprt_argument){.selector.name = "v", .elements = HMPPRT_UNKNOWN_SIZE, __VA_ARGS__}}

static int by[N], v[N], expected[N];

static void call(const hmpprt_directive *directive, int n, int steps) {
  int *by_address = by, *v_address = v;
  void *values[] = {&n, &steps, (void *)&by_address, (void *)&v_address};
  long result = by[n - 1];
  if (!directive->is_asynchronous)
    result = -1;
  hmpprt_callsite(directive, values, directive->is_asynchronous ? NULL : &result);
  if (result != by[n - 1])
    puts("wrong result");
  for (int i = 0; i < n; i++)
    expected[i] += steps * by[i];
}

int main(int argc, char **argv) {
  if (argc < 2)
    return 2;
  hmpprt_register(&codelet);
  for (int i = 0; i < N; i++) {
    by[i] = i % 7 + 1;
    v[i] = expected[i] = i;
  }
  if (strcmp(argv[1], "automatic") == 0) {
    call(ON_V(10, 0), 3, 1);
    call(ON_V(11, 0), N, 2);
  } else if (strcmp(argv[1], "manual") == 0) {
    hmpprt_advancedload(
        ON_V(20, 0, .is_listed = 1, .address = v, .elements = N / 2, .is_size_inferred = 1));
    memset(expected + N / 2, 0, sizeof expected / 2);
    call(ON_V(21, 0, .transfer = HMPPRT_TRANSFER_MANUAL), N / 2, 1);
    call(ON_V(22, 1, .transfer = HMPPRT_TRANSFER_MANUAL), N, 2);
    hmpprt_delegatedstore(ON_V(23, 0, .is_listed = 1));
  } else if (strcmp(argv[1], "many") == 0) {
    for (int i = 0; i < 20; i++)
      call(ON_V(30, 0), 1, 5000);
  } else if (strcmp(argv[1], "acquire") == 0) {
    hmpprt_acquire(ON_V(35, 0));
  } else if (strcmp(argv[1], "pending") == 0) {
    call(ON_V(40, 1), N, 3000);
    return 0;
  }
  hmpprt_release(ON_V(90, 0));
  puts(memcmp(v, expected, sizeof v) == 0 ? "ok" : "wrong");
  return 0;
}
