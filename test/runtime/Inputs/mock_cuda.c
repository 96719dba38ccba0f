/* A libcuda.so.1 that aborts on misuse and fails on request.
     MOCK_FAIL_AT=n      call n fails          MOCK_STICKY=1   and so does every later one
     MOCK_FAIL=function  it always fails       MOCK_CARDS=n    default 1
     MOCK_MEMORY=bytes   the card's memory     MOCK_REPORT=1   print counts at exit
   Every kernel takes 1.5 ms of the card's time. */
#include "mock_cuda.h"

#include <assert.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, NO_DEVICE = 100, NOT_FOUND = 500, UNKNOWN = 999 };

typedef unsigned long long pointer;
typedef struct {
  double milliseconds;
  int is_busy;
} stream, event;

static atomic_long calls, allocations, live_bytes, live_objects, lookups, modules, launches;
static int card, is_shut_down;
static _Thread_local int context_depth;

static long setting(const char *name, long otherwise) {
  return getenv(name) ? strtol(getenv(name), NULL, 10) : otherwise;
}

static int fails(const char *function) {
  long call = ++calls, first = setting("MOCK_FAIL_AT", 0);
  assert(!is_shut_down);
  if (getenv("MOCK_FAIL") && strcmp(getenv("MOCK_FAIL"), function) == 0)
    return 1;
  return first && (setting("MOCK_STICKY", 0) ? call >= first : call == first);
}

#define MAY_FAIL()                                                                                 \
  if (fails(__func__))                                                                             \
  return UNKNOWN
#define IN_CONTEXT()                                                                               \
  assert(context_depth > 0);                                                                       \
  MAY_FAIL()

static void *host_view(pointer address, size_t bytes) {
  assert((address & MOCK_TAG) && bytes > 0 && bytes <= malloc_usable_size(MOCK_UNTAG(address)));
  return MOCK_UNTAG(address);
}

static void shut_down(void) {
  is_shut_down = 1;
  if (setting("MOCK_REPORT", 0))
    printf("card=%d modules=%ld lookups=%ld launches=%ld allocations=%ld live=%ld calls=%ld\n",
           card, (long)modules, (long)lookups, (long)launches, (long)allocations,
           (long)live_objects, (long)calls);
}

int cuGetErrorName(int error, const char **name) {
  *name = error == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
          : error == NO_DEVICE   ? "CUDA_ERROR_NO_DEVICE"
                                 : "CUDA_ERROR_UNKNOWN";
  return 0;
}

int cuInit(unsigned flags) {
  static atomic_flag has_started;
  assert(flags == 0);
  if (!atomic_flag_test_and_set(&has_started))
    atexit(shut_down);
  MAY_FAIL();
  return setting("MOCK_CARDS", 1) ? 0 : NO_DEVICE;
}

int cuDeviceGetCount(int *count) {
  MAY_FAIL();
  *count = setting("MOCK_CARDS", 1);
  return 0;
}

int cuDeviceGet(int *device, int ordinal) {
  MAY_FAIL();
  *device = ordinal;
  return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  MAY_FAIL();
  card = device;
  *context = &card;
  return 0;
}

int cuCtxPushCurrent_v2(void *context) {
  assert(context == &card);
  MAY_FAIL();
  ++context_depth;
  return 0;
}

int cuCtxPopCurrent_v2(void **context) {
  assert(context_depth > 0);
  context_depth--;
  *context = &card;
  MAY_FAIL();
  return 0;
}

int cuModuleLoadData(const void **module, const void *image) {
  IN_CONTEXT();
  ++modules;
  *module = image;
  return 0;
}

int cuModuleGetFunction(const mock_module **function, const mock_module *module, const char *name) {
  IN_CONTEXT();
  ++lookups;
  if (strcmp(module->kernel, name) != 0)
    return NOT_FOUND;
  *function = module;
  return 0;
}

static int create(stream **object) {
  ++live_objects;
  *object = calloc(1, sizeof **object);
  return 0;
}

static int destroy(void *object) {
  --live_objects;
  free(object);
  return 0;
}

int cuStreamCreate(stream **result, unsigned flags) {
  (void)flags;
  IN_CONTEXT();
  return create(result);
}

int cuStreamSynchronize(stream *queue) {
  IN_CONTEXT();
  queue->is_busy = 0;
  return 0;
}

int cuStreamDestroy_v2(stream *queue) {
  IN_CONTEXT();
  assert(!queue->is_busy || getenv("MOCK_FAIL_AT") || getenv("MOCK_FAIL"));
  return destroy(queue);
}

int cuMemAlloc_v2(pointer *address, size_t bytes) {
  IN_CONTEXT();
  assert(bytes > 0);
  if (live_bytes + bytes > setting("MOCK_MEMORY", 1L << 30))
    return OUT_OF_MEMORY;
  void *memory = memset(malloc(bytes), 0x5a, bytes);
  live_bytes += malloc_usable_size(memory);
  ++live_objects;
  ++allocations;
  *address = (pointer)memory | MOCK_TAG;
  return 0;
}

int cuMemFree_v2(pointer address) {
  IN_CONTEXT();
  live_bytes -= malloc_usable_size(host_view(address, 1));
  return destroy(host_view(address, 1));
}

int cuMemsetD8Async(pointer address, unsigned char value, size_t bytes, stream *queue) {
  IN_CONTEXT();
  memset(host_view(address, bytes), value, bytes);
  queue->is_busy = 1;
  return 0;
}

int cuMemcpyHtoDAsync_v2(pointer to, const void *from, size_t bytes, stream *queue) {
  IN_CONTEXT();
  memcpy(host_view(to, bytes), from, bytes);
  queue->is_busy = 1;
  return 0;
}

int cuMemcpyDtoHAsync_v2(void *to, pointer from, size_t bytes, stream *queue) {
  /* A copy that fails may have written a part. */
  memset(to, 0x5a, bytes / 2);
  IN_CONTEXT();
  memcpy(to, host_view(from, bytes), bytes);
  queue->is_busy = 1;
  return 0;
}

int cuMemcpyDtoDAsync_v2(pointer to, pointer from, size_t bytes, stream *queue) {
  IN_CONTEXT();
  memcpy(host_view(to, bytes), host_view(from, bytes), bytes);
  queue->is_busy = 1;
  return 0;
}

int cuLaunchKernel(const mock_module *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   stream *queue, void **arguments, void **extra) {
  long threads = (long)grid_x * grid_y * grid_z * block_x * block_y * block_z;
  IN_CONTEXT();
  assert(threads > 0 && shared_bytes == 0 && !extra);
  for (long thread = 0; thread < threads; thread++)
    function->run(thread, arguments);
  ++launches;
  queue->milliseconds += 1.5;
  queue->is_busy = 1;
  return 0;
}

int cuEventCreate(event **result, unsigned flags) {
  (void)flags;
  IN_CONTEXT();
  return create(result);
}

int cuEventRecord(event *mark, stream *queue) {
  IN_CONTEXT();
  *mark = *queue;
  return 0;
}

int cuEventElapsedTime(float *milliseconds, event *start, event *end) {
  IN_CONTEXT();
  *milliseconds = end->milliseconds - start->milliseconds;
  return 0;
}

int cuEventDestroy_v2(event *mark) {
  IN_CONTEXT();
  return destroy(mark);
}
