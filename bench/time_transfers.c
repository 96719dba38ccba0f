/* Checks and times uploads and downloads. Arguments: MiB, and then `pageable` to do only that. */
#include "measure.h"
#include "sections.h"

#include <stdio.h>
#include <stdlib.h>

struct problem {
  long rows;
  unsigned (*words)[COLUMNS];
  struct section section;
};

typedef void transfer(const void *problem);

#pragma hmpp pageable codelet, target = CUDA, args[words].transfer = manual
#pragma hmpp locked codelet, target = CUDA, args[words].transfer = manual, args[words].pinned
static void increment(long rows, unsigned words[rows][COLUMNS]) {
  for (long row = 0; row < rows; row++)
    for (int column = 0; column < COLUMNS; column++)
      words[row][column]++;
}

/* A label cannot be a variable, so each has its own functions. */

// clang-format off
static void pageable_up(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp pageable advancedload, args[words]
}

static void section_up(const void *problem) {
  const struct problem *p = problem;
  const struct section *s = &p->section;
#pragma hmpp pageable advancedload, args[words], &
#pragma hmpp & args[words].section={0:rows_of(s, p->rows) - 1, s->first:s->last:s->step}
}

static void pageable_call(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp pageable callsite
  increment(p->rows, p->words);
}

static void pageable_down(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp pageable delegatedstore, args[words], args[words].size={p->rows, COLUMNS}
}

static void section_down(const void *problem) {
  const struct problem *p = problem;
  const struct section *s = &p->section;
#pragma hmpp pageable delegatedstore, args[words], &
#pragma hmpp & args[words].section={0:rows_of(s, p->rows) - 1, s->first:s->last:s->step}
}

static void locked_up(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp locked advancedload, args[words]
}

static void locked_call(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp locked callsite
  increment(p->rows, p->words);
}

static void locked_down(const void *problem) {
  const struct problem *p = problem;
#pragma hmpp locked delegatedstore, args[words], args[words].size={p->rows, COLUMNS}
}
// clang-format on

static unsigned pattern(long row, int column, unsigned seed) {
  return (unsigned)(row * COLUMNS + column) * 2654435761U + seed;
}

static void fill(const struct problem *p, unsigned seed) {
#pragma omp parallel for
  for (long row = 0; row < p->rows; row++)
    for (int column = 0; column < COLUMNS; column++)
      p->words[row][column] = pattern(row, column, seed);
}

/* The section must hold one pattern, and the rest another. */
static void expect(const struct problem *p, unsigned inside, unsigned outside) {
  const struct section *s = &p->section;
  long rows = rows_of(s, p->rows);
  long wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
  for (long row = 0; row < p->rows; row++) {
    for (int column = 0; column < COLUMNS; column++) {
      int is_inside = row < rows && column >= s->first && column <= s->last &&
                      (s->step == 1 || (column - s->first) % s->step == 0);
      wrong += p->words[row][column] != pattern(row, column, is_inside ? inside : outside);
    }
  }
  if (wrong != 0)
    fail("%s: %ld words are wrong", s->name, wrong);
}

static void check(const struct problem *p, transfer *up, transfer *call, transfer *down) {
  fill(p, 10);
  up(p);
  call(p);
  fill(p, 20);
  down(p);
  expect(p, 11, 20);
}

static void time_both(const struct problem *p, transfer *up, transfer *down) {
  printf("%s ", p->section.name);
  print_median("up", up, p);
  printf("%s ", p->section.name);
  print_median("down", down, p);
}

int main(int argc, char **argv) {
  long rows = positive_argument(argc, argv, 1) * ROWS_PER_MIB;
  struct problem p = {rows, malloc(rows * sizeof *p.words), {"pageable", 1, 0, COLUMNS - 1, 1}};
  if (!p.words)
    fail("no memory for %ld rows", rows);
  check(&p, pageable_up, pageable_call, pageable_down);
  time_both(&p, pageable_up, pageable_down);

  if (argc < 3) {
    p.section.name = "pinned";
    check(&p, locked_up, locked_call, locked_down);
    time_both(&p, locked_up, locked_down);
#pragma hmpp locked release

    for (int index = 0; index < SECTION_COUNT; index++) {
      p.section = sections[index];
      fill(&p, 30);
      pageable_up(&p);
      check(&p, section_up, pageable_call, section_down);
      pageable_down(&p);
      expect(&p, 11, 31);
      time_both(&p, section_up, section_down);
    }
  }
  free(p.words);
  return 0;
}
