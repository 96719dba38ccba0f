/* All ranks call these together, each with its own cells. */
#ifndef REPORT_H
#define REPORT_H

#include "grid.h"

/* Prints a digest that depends on every bit of the field, but not on how it is split. */
void print_digest(const char *name, const struct grid *grid, const float *field);

/* Writes the section under the line of shots as a PGM picture. Zero on rank 0 if it cannot. */
int write_picture(const char *path, const struct grid *grid, const float *image);

#endif
