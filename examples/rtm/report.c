#include "report.h"

#include "migrate.h"

#include <inttypes.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ZOOM 4        /* Pixels for each cell. */
#define CLIP 0.5f     /* Of the largest amplitude. */
#define MUTED_PART 8  /* The top eighth holds the sources' own imprint. */

static int is_first_rank(const struct grid *grid) {
  return grid->top == 0;
}

static uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return bits ^ bits >> 31;
}

void print_digest(const char *name, const struct grid *grid, const float *field) {
  const float *owned = field + REACH * plane_cells(grid);
  uint64_t own_digest = 0;
  float own_peak = 0;
  for (long cell = 0; cell < grid->planes * plane_cells(grid); cell++) {
    uint32_t bits;
    memcpy(&bits, &owned[cell], sizeof bits);
    own_digest += mix(mix(grid->top * plane_cells(grid) + cell) + bits);
    own_peak = fmaxf(own_peak, fabsf(owned[cell]));
  }
  uint64_t digest;
  float peak;
  MPI_Reduce(&own_digest, &digest, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Reduce(&own_peak, &peak, 1, MPI_FLOAT, MPI_MAX, 0, MPI_COMM_WORLD);
  if (is_first_rank(grid))
    printf("%-9s digest %016" PRIx64 " peak %.6e\n", name, digest, peak);
}

/* [z][x], on rank 0. */
static float *gather_section(const struct grid *grid, const float *image) {
  int count = grid->nz * grid->nx;
  float *own = allocate_floats(count);
  float *section = allocate_floats(count);
  for (long z = 0; z < grid->planes; z++)
    memcpy(&own[(grid->top + z) * grid->nx],
           &image[((REACH + z) * grid->ny + grid->ny / 2) * grid->nx], grid->nx * sizeof(float));
  MPI_Reduce(own, section, count, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
  free(own);
  return section;
}

/* The usual finish: a Laplacian filter takes out the low wavenumbers that correlation leaves, and a
   gain makes up for the spreading of the waves. Row and column do not count the borders. */
static float amplitude_at(const struct grid *grid, const float *section, long row, long column) {
  if (row < (grid->nz - 2 * grid->border) / MUTED_PART)
    return 0;
  const float *cell = &section[(grid->border + row) * grid->nx + grid->border + column];
  return (float)(row * row) * (4 * cell[0] - cell[-1] - cell[1] - cell[-grid->nx] - cell[grid->nx]);
}

static int write_section(const char *path, const struct grid *grid, const float *section) {
  int rows = grid->nz - 2 * grid->border;
  int columns = grid->nx - 2 * grid->border;
  float peak = 0;
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
      peak = fmaxf(peak, fabsf(amplitude_at(grid, section, row, column)));

  FILE *file = fopen(path, "wb");
  if (!file)
    return 0;
  fprintf(file, "P5\n%d %d\n255\n", ZOOM * columns, ZOOM * rows);
  for (int y = 0; y < ZOOM * rows; y++)
    for (int x = 0; x < ZOOM * columns; x++) {
      float level = peak > 0 ? amplitude_at(grid, section, y / ZOOM, x / ZOOM) / (CLIP * peak) : 0;
      fputc((int)(128 + 127 * fminf(fmaxf(level, -1), 1)), file);
    }
  int has_failed = ferror(file);
  return fclose(file) == 0 && !has_failed;
}

int write_picture(const char *path, const struct grid *grid, const float *image) {
  float *section = gather_section(grid, image);
  int is_written = !is_first_rank(grid) || write_section(path, grid, section);
  if (!is_written)
    perror(path);
  free(section);
  return is_written;
}
