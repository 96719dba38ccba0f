/* The steady heat of a square plate, whose cells all touch one heat sink. The sink's row of the
   matrix has an entry for every cell, and the other rows have at most six.
     hmppc gcc -O2 main.c solve.c -o cg
     ./cg [SIDE] */
#include "solve.h"

#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_SIDE = 16384, ENTRIES_PER_CELL = 7, VECTORS = 5 };

static const double tolerance = 1e-10;

struct matrix {
  int rows;
  int entries;
  int *start;
  int *column;
  double *value;
};

static void add_entry(struct matrix *a, int column, double value) {
  a->column[a->entries] = column;
  a->value[a->entries++] = value;
}

static void end_row(struct matrix *a) {
  a->start[++a->rows] = a->entries;
}

static void assemble(struct matrix *a, int side) {
  int sink = side * side;
  double contact = 1.0 / sink;
  for (int cell = 0; cell < sink; cell++) {
    if (cell >= side)
      add_entry(a, cell - side, -1);
    if (cell % side > 0)
      add_entry(a, cell - 1, -1);
    add_entry(a, cell, 4 + contact);
    if (cell % side < side - 1)
      add_entry(a, cell + 1, -1);
    if (cell < sink - side)
      add_entry(a, cell + side, -1);
    add_entry(a, sink, -contact);
    end_row(a);
  }
  for (int cell = 0; cell < sink; cell++)
    add_entry(a, cell, -contact);
  add_entry(a, sink, 2);
  end_row(a);
}

static int is_solution(const struct matrix *a, const double *x, const double *b) {
  double residual = 0;
  double norm = 0;
  for (int row = 0; row < a->rows; row++) {
    double left = b[row];
    for (int k = a->start[row]; k < a->start[row + 1]; k++)
      left -= a->value[k] * x[a->column[k]];
    residual += left * left;
    norm += b[row] * b[row];
  }
  /* The residual that the iteration keeps drifts from the true one. */
  return residual <= 100 * tolerance * tolerance * norm;
}

static int heat_plate(struct matrix *a, int side, double *vectors) {
  assemble(a, side);
  long n = a->rows;
  double *b = vectors;
  double *x = b + n;
  double *r = x + n;
  double *d = r + n;
  double *q = d + n;
  int heated = side / 3 * side + side / 2;
  b[heated] = 100;
  int iterations = 0;

#pragma hmpp cg callsite
  solve(a->rows, a->entries, a->start, a->column, a->value, b, tolerance, 20 * side, x, r, d, q,
        &iterations);

  int is_right = is_solution(a, x, b);
  /* Their number may rest on rounding, and so on the target. */
  fprintf(stderr, "%d iterations\n", iterations);
  printf("%d unknowns, %d entries: %s\n", a->rows, a->entries, is_right ? "solved" : "NOT SOLVED");
  printf("%.4f degrees at the heater, %.4f at the sink\n", x[heated], x[n - 1]);
  return is_right;
}

int main(int argc, char **argv) {
  long side = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
  if (side < 1 || side > LONGEST_SIDE) {
    fprintf(stderr, "usage: %s [SIDE], up to %d\n", argv[0], LONGEST_SIDE);
    return 2;
  }
  long n = side * side + 1;
  struct matrix a = {.start = calloc(n + 1, sizeof(int)),
                     .column = calloc(ENTRIES_PER_CELL * n, sizeof(int)),
                     .value = calloc(ENTRIES_PER_CELL * n, sizeof(double))};
  double *vectors = calloc(VECTORS * n, sizeof(double));
  int has_memory = a.start && a.column && a.value && vectors;
  if (!has_memory)
    perror("cg");
  int is_right = has_memory && heat_plate(&a, (int)side, vectors);
  free(a.start);
  free(a.column);
  free(a.value);
  free(vectors);
  return !is_right;
}
