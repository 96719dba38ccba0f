/* What the generated `describe` functions and regions call. Only generated code includes this. */
#ifndef HMPP_DESCRIBE_H
#define HMPP_DESCRIBE_H

#include "directives.h"

#define HMPPRT_HELPER static __inline__ __attribute__((__unused__))

/* The spans of a hmpprt_extent. */
enum { hmpp_read = 1, hmpp_written = 2, hmpp_owned = 4, hmpp_filled = 8 };

HMPPRT_HELPER long hmpp_min(long a, long b) {
  return HMPPRT_MIN(a, b);
}

HMPPRT_HELPER long hmpp_max(long a, long b) {
  return HMPPRT_MAX(a, b);
}

/* A footprint is also computed for a call that never reaches its division by zero. */
HMPPRT_HELPER long hmpp_quotient(long value, long divisor) {
  return divisor == 0 || divisor == -1 ? value * divisor : value / divisor;
}

HMPPRT_HELPER long hmpp_remainder(long value, long divisor) {
  return divisor == 0 || divisor == -1 ? 0 : value % divisor;
}

HMPPRT_HELPER long hmpp_modulo(long value, long divisor) {
  return hmpp_remainder(hmpp_remainder(value, divisor) + divisor, divisor);
}

HMPPRT_HELPER void hmpp_cover(hmpprt_span *span, long first, long end) {
  int is_empty = span->end <= span->first;
  span->first = is_empty ? first : hmpp_min(span->first, first);
  span->end = is_empty ? end : hmpp_max(span->end, end);
}

/* Adds the elements from `first` to `last` to these kinds of span. */
HMPPRT_HELPER void hmpp_span(hmpprt_extent *extent, int kinds, long first, long last) {
  hmpprt_span *filled = &extent->filled;
  long end = last + 1;
  if (end <= first)
    return;
  if (kinds & hmpp_read)
    hmpp_cover(&extent->read, first, end);
  if (kinds & hmpp_written)
    hmpp_cover(&extent->written, first, end);
  if (kinds & hmpp_owned)
    hmpp_cover(&extent->owned, first, end);
  if (!(kinds & hmpp_filled))
    return;
  /* It has no gap, so of two that do not meet, the longer stays. */
  if (first <= filled->end && filled->first <= end) {
    hmpp_cover(filled, first, end);
  } else if (end - first > filled->end - filled->first) {
    filled->first = first;
    filled->end = end;
  }
}

/* Makes the size that a declarator states reach as far as the body is sure to go. */
HMPPRT_HELPER void hmpp_extend(hmpprt_extent *extent) {
  if (extent->elements == HMPPRT_UNKNOWN_SIZE || extent->owned.end <= extent->elements)
    return;
  extent->elements = extent->owned.end;
  extent->shape.extents[0] = HMPPRT_UNKNOWN_SIZE;
}

/* Runs however control leaves a region that is on the host. */
HMPPRT_HELPER void hmpp_leave_region(hmpprt_host_run **run) {
  hmpprt_end_region(*run);
}

#endif
