/* What a kernel tells the harness: how to call it, and what it must compute. */
#ifndef HARNESS_H
#define HARNESS_H

#include "scramble.h"

#include <stddef.h>

/* Every kernel reads `a` and perhaps `b`, and its result is in `c`. */
enum array { A, B, C, ARRAY_COUNT };

/* A batch of m by n results. `k` is the depth of a product, the planes of a stencil, or the time
   steps. Each row of an array is followed by `pad` elements that are not used. */
struct problem {
  const struct kernel *kernel;
  int m;
  int n;
  int k;
  int batch;
  int pad;
  void *a;
  void *b;
  void *c;
};

struct shape {
  long planes;
  long rows;
  long columns;
};

struct layout {
  struct shape of[ARRAY_COUNT];
  long terms; /* About how many values make one result. */
};

struct place {
  long plane;
  long row;
  long column;
};

struct expectation {
  double value;
  double tolerance; /* In units of the kernel's epsilon. */
};

struct model {
  struct layout (*layout)(const struct problem *);
  struct expectation (*expected)(const struct problem *, struct place);
  /* Optional: runs once before a problem's results are checked. */
  void (*prepare)(const struct problem *);
  /* A model with other arrays has these two instead. The first gives the bytes that a call moves.
   */
  long (*set_up)(struct problem *);
  int (*is_right)(const struct problem *);
};

enum step {
  CALL_WITH_TRANSFERS,
  CALL_RESIDENT, /* On what the first call left on the device. It waits for the result. */
  RELEASE
};

struct kernel {
  const char *name;
  size_t element_size;
  const struct model *model;
  int variant; /* Each model says what it means. */
  void (*run)(const struct problem *, enum step);
  struct kernel *next;
};

void enrol(struct kernel *kernel);

/* Memory for one of a problem's arrays. It lasts until a later problem asks for the same slot. */
enum { SLOT_COUNT = 8 };
void *room_in(int slot, size_t bytes);

/* What an element held before the call: a value from -1 to 1, the same on every run. */
static inline double initial(const struct problem *p, enum array array, long at) {
  double value = (double)(int64_t)scrambled(at * ARRAY_COUNT + array) * 0x1p-63;
  return p->kernel->element_size == sizeof(float) ? (float)value : value;
}

/* Compares the result with the model's, and reports the first that differs. */
int result_is_right(const struct problem *p);

static inline long count_of(struct shape shape) {
  return shape.planes * shape.rows * shape.columns;
}

#define ENROL(function, type, model, variant)                                                      \
  __attribute__((constructor)) static void enrol_##function(void) {                                \
    static struct kernel kernel = {#function, sizeof(type), &(model), variant, run_##function, 0}; \
    enrol(&kernel);                                                                                \
  }

#define DIRECTIVE(...) _Pragma(#__VA_ARGS__)

/* Follows a codelet whose label is its name. The last arguments are those of the call, taken from
   the problem `p`. A label cannot be a variable, so each kernel needs a function of its own. */
#define KERNEL(function, type, model, variant, ...)                                                \
  static void run_##function(const struct problem *p, enum step step) {                            \
    if (step == CALL_WITH_TRANSFERS) {                                                             \
      DIRECTIVE(hmpp function callsite)                                                            \
      function(__VA_ARGS__);                                                                       \
    }                                                                                              \
    if (step == CALL_RESIDENT) {                                                                   \
      DIRECTIVE(hmpp function callsite, args[*].transfer = manual)                                 \
      function(__VA_ARGS__);                                                                       \
      DIRECTIVE(hmpp function synchronize)                                                         \
    }                                                                                              \
    if (step == RELEASE) {                                                                         \
      DIRECTIVE(hmpp function release)                                                             \
    }                                                                                              \
  }                                                                                                \
  ENROL(function, type, model, variant)

#endif
