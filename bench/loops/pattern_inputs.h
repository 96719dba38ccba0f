/* The inputs of the patterns, which their peers must have too. A problem has m n k elements or
   nonzeros, and k is the length of an even row. */
#ifndef PATTERN_INPUTS_H
#define PATTERN_INPUTS_H

#include "scramble.h"

#include <stdlib.h>

enum { BINS = 256, BAND = 1024, STENCIL_POINTS = 7 };

/* From -1 to 1. */
EVERYWHERE double element(long at) {
  return (double)(int64_t)scrambled(at) * 0x1p-63;
}

EVERYWHERE unsigned char byte_element(long at) {
  return (unsigned char)scrambled(at);
}

enum matrix_kind {
  EVEN,      /* Rows of one length, with their columns near the diagonal. */
  POWER_LAW, /* A third are empty, and 2 in L have L entries or more, up to 1/64 of them all. */
  SCATTERED, /* The same rows, with their columns anywhere. */
  LAPLACIAN  /* Of a periodic grid in three dimensions: symmetric and positive definite. */
};

struct matrix {
  enum matrix_kind kind;
  int rows;
  int nonzeros;
  int side; /* Of the Laplacian's grid. */
  int *start;
};

static inline long row_length(enum matrix_kind kind, long row, long nonzeros, int even) {
  if (kind == EVEN || kind == LAPLACIAN)
    return kind == EVEN ? even : STENCIL_POINTS;
  long length = (long)(0x1p33 / (double)((scrambled(~row) >> 32) + 1)) - 2;
  return length <= nonzeros / 64 ? length : nonzeros / 64 + 1;
}

/* Takes rows while they fit. `start` is null if there is no memory. */
static inline struct matrix matrix_rows(enum matrix_kind kind, long nonzeros, int even) {
  struct matrix m = {kind, 0, 0, 1, (int *)calloc(nonzeros + 1, sizeof(int))};
  while (m.start && m.rows < nonzeros) {
    long length = row_length(kind, m.rows, nonzeros, even);
    if (m.nonzeros + length > nonzeros)
      break;
    m.nonzeros += (int)length;
    m.start[++m.rows] = m.nonzeros;
  }
  while ((long)m.side * m.side * m.side < m.rows)
    m.side++;
  return m;
}

EVERYWHERE int column_of(const struct matrix *m, long row, long at) {
  if (m->kind == SCATTERED)
    return (int)(scrambled(at + 1) % m->rows);
  if (m->kind != LAPLACIAN) {
    long place = at - m->start[row];
    return (int)((row + 2 * place + (long)(scrambled(row) % BAND)) % m->rows);
  }
  long side = m->side;
  long offsets[STENCIL_POINTS] = {-side * side, -side, -1, 0, 1, side, side * side};
  return (int)((row + offsets[at % STENCIL_POINTS] + 4L * m->rows) % m->rows);
}

EVERYWHERE double entry_of(const struct matrix *m, long at) {
  if (m->kind != LAPLACIAN)
    return element(at);
  return at % STENCIL_POINTS == STENCIL_POINTS / 2 ? 6.01 : -1;
}

#endif
