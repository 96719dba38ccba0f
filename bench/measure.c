#include "measure.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_RUNS = 3, TIMED_RUNS = 15 };

void fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  fputc('\n', stderr);
  exit(1);
}

long positive_argument(int argc, char **argv, int index) {
  long value = index < argc ? strtol(argv[index], NULL, 10) : 0;
  if (value < 1)
    fail("%s: argument %d must be a positive number", argv[0], index);
  return value;
}

float *random_floats(long count, unsigned seed) {
  float *values = malloc(count * sizeof(float));
  if (!values)
    fail("no memory for %ld floats", count);
  uint64_t state = seed;
  for (long at = 0; at < count; at++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    values[at] = (float)(state >> 40) / (1 << 23) - 1;
  }
  return values;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare_seconds(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

void print_median(const char *name, void (*run)(const void *), const void *problem) {
  for (int round = 0; round < WARM_UP_RUNS; round++)
    run(problem);
  double seconds[TIMED_RUNS];
  for (int round = 0; round < TIMED_RUNS; round++) {
    double start = now();
    run(problem);
    seconds[round] = now() - start;
  }
  qsort(seconds, TIMED_RUNS, sizeof(double), compare_seconds);
  printf("%s\t%.9f\n", name, seconds[TIMED_RUNS / 2]);
}
