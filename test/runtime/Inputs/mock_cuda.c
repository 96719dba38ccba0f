/* The mock driver's cards, contexts and failures. mock_cuda.h says how to drive it. It is one
   translation unit, so that a test builds it with one short command. */
#include "mock_cuda.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  UNAVAILABLE = 46,
  NO_DEVICE = 100,
  NOT_FOUND = 500,
  NOT_READY = 600,
  ALREADY_REGISTERED = 712,
  UNKNOWN = 999
};
enum { MAX_CARDS = 16, MAX_DEPTH = 8, MULTIPROCESSORS = 3, THREADS_AT_ONCE = 2048 };

typedef unsigned long long pointer;

// clang-format off
#define COUNTS(X) \
  X(card) X(modules) X(lookups) X(launches) X(allocations) X(live) X(streams) X(events) \
  X(stages) X(locked) X(copies) X(pitched) X(packs) X(direct) X(pageable) X(calls)
// clang-format on
#define DECLARE(name) long name;
static struct {
  COUNTS(DECLARE)
} counts;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int is_shut_down;
static char contexts[MAX_CARDS];
static _Thread_local char *context_stack[MAX_DEPTH];
static _Thread_local int context_depth;

static long setting(const char *name, long otherwise) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : otherwise;
}

static int current_card(void) {
  assert(context_depth > 0);
  return (int)(context_stack[context_depth - 1] - contexts);
}

static int fails(const char *function) {
  long call = ++counts.calls;
  long first = setting("MOCK_FAIL_AT", 0);
  long card = setting("MOCK_FAIL_CARD", -1);
  const char *doomed = getenv("MOCK_FAIL");
  assert(!is_shut_down);
  if (card >= 0 && (context_depth == 0 || current_card() != card))
    return 0;
  if (doomed && strcmp(doomed, function) == 0)
    return 1;
  return first && (setting("MOCK_STICKY", 0) ? call >= first : call == first);
}

static void unlock(const int *held) {
  (void)held;
  pthread_mutex_unlock(&mutex);
}

#define LOCK() __attribute__((cleanup(unlock))) const int held = pthread_mutex_lock(&mutex)
#define MAY_FAIL()                                                                                 \
  LOCK();                                                                                          \
  if (fails(__func__))                                                                             \
  return UNKNOWN
#define IN_CONTEXT()                                                                               \
  assert(context_depth > 0);                                                                       \
  MAY_FAIL()

long mock_count(const char *name) {
  LOCK();
#define MATCH(each)                                                                                \
  if (strcmp(name, #each) == 0)                                                                    \
    return counts.each;
  COUNTS(MATCH)
  abort();
}

int mock_context_depth(void) {
  return context_depth;
}

static void shut_down(void) {
  LOCK();
  is_shut_down = 1;
  if (!setting("MOCK_REPORT", 0))
    return;
  const char *separator = "";
#define PRINT(name)                                                                                \
  printf("%s%s=%ld", separator, #name, counts.name);                                               \
  separator = " ";
  COUNTS(PRINT)
  putchar('\n');
}

int cuGetErrorName(int error, const char **name) {
  *name = error == INVALID_VALUE   ? "CUDA_ERROR_INVALID_VALUE"
          : error == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
          : error == UNAVAILABLE   ? "CUDA_ERROR_DEVICE_UNAVAILABLE"
          : error == NO_DEVICE     ? "CUDA_ERROR_NO_DEVICE"
                                   : "CUDA_ERROR_UNKNOWN";
  return 0;
}

static void start(void) {
  atexit(shut_down);
}

int cuInit(unsigned flags) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  assert(flags == 0);
  pthread_once(&once, start);
  MAY_FAIL();
  return setting("MOCK_CARDS", 1) ? 0 : NO_DEVICE;
}

int cuDeviceGetCount(int *count) {
  MAY_FAIL();
  *count = setting("MOCK_CARDS", 1);
  return 0;
}

int cuDeviceGet(int *card, int ordinal) {
  MAY_FAIL();
  assert(ordinal >= 0 && ordinal < setting("MOCK_CARDS", 1) && ordinal < MAX_CARDS);
  *card = ordinal;
  return 0;
}

static size_t card_bytes(void) {
  return setting("MOCK_MEMORY", 1L << 30);
}

int cuDeviceTotalMem_v2(size_t *bytes, int card) {
  (void)card;
  MAY_FAIL();
  *bytes = card_bytes();
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int card) {
  (void)card;
  MAY_FAIL();
  *value = attribute == 16 ? MULTIPROCESSORS : 0;
  return 0;
}

int cuDeviceGetName(char *name, int length, int card) {
  (void)card;
  MAY_FAIL();
  snprintf(name, length, "Mock");
  return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int card) {
  MAY_FAIL();
  if (card == setting("MOCK_BUSY", -1))
    return UNAVAILABLE;
  counts.card = card;
  *context = &contexts[card];
  return 0;
}

int cuCtxPushCurrent_v2(char *context) {
  assert(context >= contexts && context < contexts + MAX_CARDS && context_depth < MAX_DEPTH);
  MAY_FAIL();
  context_stack[context_depth++] = context;
  return 0;
}

int cuCtxPopCurrent_v2(void **context) {
  assert(context_depth > 0);
  *context = context_stack[--context_depth];
  MAY_FAIL();
  return 0;
}

/* Each of these uses the ones before it. */
#include "mock_cuda.streams.inc"

#include "mock_cuda.memory.inc"

#include "mock_cuda.kernels.inc"
