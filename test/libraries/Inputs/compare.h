/* For programs that run each codelet twice, once as plain code on the library itself. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SINGLE
typedef float real;
#define TOLERANCE 2e-5 /* Far below what TF32 would give. */
#else
typedef double real;
#define TOLERANCE 1e-12
#endif

static int cases, faults;

static real *noise(long count) {
  static unsigned state = 1;
  real *values = malloc((count + 1) * sizeof *values);
  for (long at = 0; at < count; at++) {
    state = state * 1664525u + 1013904223u;
    values[at] = (real)(state >> 8) / (1 << 23) - 1;
  }
  return values;
}

static real *copy_of(const real *values, long count) {
  return memcpy(malloc((count + 1) * sizeof *values), values, count * sizeof *values);
}

static void compare(const real *found, const real *wanted, long count) {
  double largest = 1;
  for (long at = 0; at < count; at++)
    largest = fmax(largest, fabs(wanted[at]));
  cases++;
  for (long at = 0; at < count; at++)
    if (!(fabs(found[at] - wanted[at]) <= TOLERANCE * largest)) {
      if (faults++ < 4)
        printf("case %d, element %ld: %g, not %g\n", cases, at, found[at], wanted[at]);
      return;
    }
}

static void report(const char *title) {
  printf("%s: %d cases, %d wrong\n", title, cases, faults);
  cases = faults = 0;
}
