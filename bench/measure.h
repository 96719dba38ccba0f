/* What the benchmark programs share. Each prints lines of a name, a tab and a value. */
#ifndef MEASURE_H
#define MEASURE_H

/* Prints a message and exits. */
void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

long positive_argument(int argc, char **argv, int index);

/* Values in [-1, 1), the same on every run. */
float *random_floats(long count, unsigned seed);

/* Prints the median of the seconds that `run` takes. It must wait for its own work. */
void print_median(const char *name, void (*run)(const void *), const void *problem);

#endif
