/* Checks and times kernels. Arguments: the seconds that a row may take, then for each row its
   kernel, m, n, k, batch and pad. A row gives a line of its seconds and one of its bytes, or WRONG.
 */
#include "harness.h"
#include "../measure.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ARGUMENTS_PER_ROW = 6, HUGE_PAGE = 2 << 20 };

/* A slower call is steady enough to be timed once. */
static const double longest_repeated_seconds = 0.01;

static struct kernel *kernels;

void enrol(struct kernel *kernel) {
  kernel->next = kernels;
  kernels = kernel;
}

static const struct kernel *kernel_named(const char *name) {
  for (const struct kernel *kernel = kernels; kernel; kernel = kernel->next)
    if (strcmp(kernel->name, name) == 0)
      return kernel;
  fail("there is no kernel '%s'", name);
}

/* Rows share their memory, since touching new pages costs more than filling them. */
static struct room {
  void *memory;
  size_t bytes;
} rooms[SLOT_COUNT];

void *room_in(int slot, size_t bytes) {
  struct room *room = &rooms[slot];
  if (bytes > room->bytes) {
    free(room->memory);
    room->bytes = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    room->memory = aligned_alloc(HUGE_PAGE, room->bytes);
    if (!room->memory)
      fail("no memory for %zu bytes", room->bytes);
    madvise(room->memory, room->bytes, MADV_HUGEPAGE);
  }
  return room->memory;
}

static void *filled(const struct problem *p, enum array array, long count) {
  size_t size = p->kernel->element_size;
  void *memory = room_in(array, count * size);
#pragma omp parallel for if (count > 1 << 16)
  for (long at = 0; at < count; at++) {
    if (size == sizeof(float))
      ((float *)memory)[at] = (float)initial(p, array, at);
    else
      ((double *)memory)[at] = initial(p, array, at);
  }
  return memory;
}

static void call_resident(const void *problem) {
  const struct problem *p = problem;
  p->kernel->run(p, CALL_RESIDENT);
}

static void print_seconds(const struct problem *p) {
  double start = omp_get_wtime();
  call_resident(p);
  if (omp_get_wtime() - start < longest_repeated_seconds) {
    print_median("seconds", call_resident, p);
    return;
  }
  start = omp_get_wtime();
  call_resident(p);
  printf("seconds\t%.9f\n", omp_get_wtime() - start);
}

static long set_up(struct problem *p) {
  struct layout layout = p->kernel->model->layout(p);
  void **arrays[ARRAY_COUNT] = {&p->a, &p->b, &p->c};
  long elements = 0;
  for (enum array array = A; array < ARRAY_COUNT; array++) {
    long count = count_of(layout.of[array]);
    *arrays[array] = filled(p, array, count);
    elements += count;
  }
  return elements * (long)p->kernel->element_size;
}

static int run_row(struct problem *p) {
  const struct model *model = p->kernel->model;
  long bytes = model->set_up ? model->set_up(p) : set_up(p);
  p->kernel->run(p, CALL_WITH_TRANSFERS);
  int is_right = model->is_right ? model->is_right(p) : result_is_right(p);
  if (is_right) {
    print_seconds(p);
    printf("bytes\t%ld\n", bytes);
  } else {
    puts("WRONG");
  }
  p->kernel->run(p, RELEASE);
  fflush(stdout);
  return is_right;
}

int main(int argc, char **argv) {
  unsigned limit = positive_argument(argc, argv, 1);
  if ((argc - 2) % ARGUMENTS_PER_ROW != 0)
    fail("usage: %s SECONDS [KERNEL M N K BATCH PAD]...", argv[0]);
  int wrong = 0;
  for (int at = 2; at < argc; at += ARGUMENTS_PER_ROW) {
    struct problem p = {.kernel = kernel_named(argv[at]),
                        .m = (int)positive_argument(argc, argv, at + 1),
                        .n = (int)positive_argument(argc, argv, at + 2),
                        .k = (int)positive_argument(argc, argv, at + 3),
                        .batch = (int)positive_argument(argc, argv, at + 4),
                        .pad = (int)strtol(argv[at + 5], NULL, 10)};
    alarm(limit);
    wrong += !run_row(&p);
  }
  return wrong != 0;
}
