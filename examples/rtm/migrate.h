#ifndef MIGRATE_H
#define MIGRATE_H

#include "grid.h"

/* This rank's cells, with their halos. The caller frees them. */
struct migration {
  float *image;
  float *wavefield; /* The last shot's echoes, taken back to time zero. */
};

/* All ranks call this together. */
struct migration migrate(const struct grid *grid, int shots, int steps);

/* Zeroed. Stops all ranks if there is no memory. */
float *allocate_floats(long count);

#endif
