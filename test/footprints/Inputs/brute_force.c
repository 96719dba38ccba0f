/* Compares each shape's `describe` with the elements that it really touches, for all small n, m, k.
   The shapes are included here as plain functions that trace their accesses. */
#include <hmpp/directives.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMALS int n, int m, int k, int *a, const int *data, int *sum

enum { REACH = 1 << 14, LEAST = -2, MOST = 7 };
static int memory[2 * REACH], *const origin = memory + REACH;
static char was_written[2 * REACH];
static hmpprt_span read_span, written_span, touched_span;
static int reads_old_value;

static void cover(hmpprt_span *span, long element) {
  int is_empty = span->first == span->end;
  span->first = is_empty || element < span->first ? element : span->first;
  span->end = is_empty || element >= span->end ? element + 1 : span->end;
}

static void trace(const int *element, int writes) {
  cover(writes ? &written_span : &read_span, element - origin);
  cover(&touched_span, element - origin);
  reads_old_value |= !writes && !was_written[element - memory];
  was_written[element - memory] |= writes;
}

static void (*traced[200])(FORMALS);
static int traced_count;

#define READ(element) trace(&(element), 0)
#define WRITE(element) trace(&(element), 1)
#define SHAPE(name)                                                                                \
  static void traced_##name(FORMALS);                                                              \
  __attribute__((constructor(200 + __COUNTER__))) static void add_##name(void) {                   \
    traced[traced_count++] = traced_##name;                                                        \
  }                                                                                                \
  static void traced_##name(FORMALS)
#include SHAPES

static const hmpprt_codelet *codelets[200];
static int codelet_count;

void __wrap_hmpprt_register(const hmpprt_codelet *codelet) {
  codelets[codelet_count++] = codelet;
}

static int holds(hmpprt_span outer, hmpprt_span inner) {
  return inner.end <= inner.first || (outer.first <= inner.first && inner.end <= outer.end);
}

static int is_all_written(hmpprt_span span) {
  for (long i = span.first; i < span.end; i++)
    if (!was_written[REACH + i])
      return 0;
  return !reads_old_value || span.end <= span.first;
}

/* The number of calls at which each claim was not made. */
struct Misses {
  int bounded, exact, owned, filled;
};

static void check(int shape, int n, int m, int k, int datum, struct Misses *misses) {
  int data[64], sum = 0;
  for (int i = 0; i < 64; i++)
    data[i] = datum;
  memset(was_written, 0, sizeof was_written);
  read_span = written_span = touched_span = (hmpprt_span){0, 0};
  reads_old_value = 0;
  traced[shape](n, m, k, origin, data + 16, &sum);
  hmpprt_span read = read_span, written = written_span, both = touched_span;

  const int *pointer = origin;
  void *values[] = {&n, &m, &k, &pointer, &pointer, &pointer};
  hmpprt_extent extents[6] = {{0}}, *said = &extents[3];
  codelets[shape]->describe(values, extents);
  if ((said->has_footprint && !(holds(said->read, read) && holds(said->written, written))) ||
      !holds(both, said->owned) || !is_all_written(said->filled)) {
    printf("%s: WRONG for %d, %d, %d\n", codelets[shape]->label, n, m, k);
    exit(1);
  }
  misses->bounded += !said->has_footprint;
  misses->exact +=
      !said->has_footprint || !holds(read, said->read) || !holds(written, said->written);
  misses->owned += !holds(said->owned, both);
  misses->filled += is_all_written(written) ? !holds(said->filled, written) : 0;
}

int main(void) {
  for (int shape = 0; shape < codelet_count; shape++) {
    struct Misses misses = {0};
    for (int n = LEAST; n <= MOST; n++)
      for (int m = LEAST; m <= MOST; m++)
        for (int k = LEAST; k <= MOST; k++)
          check(shape, n, m, k, (n + m + k) & 1, &misses);
    int writes = codelets[shape]->parameters[3].uses & HMPPRT_WRITTEN;
    printf("%s: %s%s%s.\n", codelets[shape]->label,
           misses.bounded ? "unbounded"
           : misses.exact ? "bounded"
                          : "exact",
           misses.owned ? "" : ", owned", writes && !misses.filled ? ", filled" : "");
  }
  return 0;
}
