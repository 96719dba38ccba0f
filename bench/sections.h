/* The parts of an array that time_transfers.c and time_link.cu both move. */
#ifndef SECTIONS_H
#define SECTIONS_H

enum { COLUMNS = 4096, ROWS_PER_MIB = 64, SECTION_COUNT = 3 };

struct section {
  const char *name;
  int rows_divisor; /* It covers this fraction of the rows, from the first. */
  int first;
  int last;
  int step;
};

static const struct section sections[SECTION_COUNT] = {{"half rows", 1, 1024, 3071, 1},
                                                       {"4 columns", 1, 8, 11, 1},
                                                       {"every other", 256, 0, COLUMNS - 2, 2}};

static inline long rows_of(const struct section *section, long rows) {
  return (rows + section->rows_divisor - 1) / section->rows_divisor;
}

#endif
