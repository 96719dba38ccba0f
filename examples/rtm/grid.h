/* The grid, and this rank's part of it. Arrays are indexed [z][y][x], with z pointing down. */
#ifndef GRID_H
#define GRID_H

#define REACH 4       /* Of the stencil, in cells: eighth order. */
#define SPACING 10.0f /* Metres. */
#define TIME_STEP 1.3e-3f /* Seconds: stable up to 3480 m/s. */

struct grid {
  int nx, ny, nz; /* All of it, with the absorbing borders. */
  int border;
  int top, planes;  /* This rank owns planes top to top + planes - 1. */
  int above, below; /* The neighbouring ranks, or MPI_PROC_NULL. */
};

/* A rank's arrays have a halo of REACH planes on either side of those that it owns. */
static inline long plane_cells(const struct grid *grid) {
  return (long)grid->ny * grid->nx;
}

static inline long local_cells(const struct grid *grid) {
  return (grid->planes + 2 * REACH) * plane_cells(grid);
}

#endif
