/* Reverse-time migration. Each shot takes three passes:
     1. in the true model, to make the data that a survey would record;
     2. in a smooth model, keeping snapshots, and taking the direct wave out of the data;
     3. backwards from the receivers, correlating the echoes with the snapshots. */
#include "migrate.h"

#include "kernels.h"
#include "model.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define SNAPSHOT_INTERVAL 6 /* Steps: often enough for the wavelet's highest frequency. */
#define SHARP 1.0f          /* Cells. */
#define SMOOTH 16.0f

struct solver {
  const struct grid *grid;
  int nz, ny, nx; /* Of the local arrays. */
  int surface;    /* The local plane of the sources and receivers. */
  int has_surface;
  int steps;
  float *now, *next;
};

float *allocate_floats(long count) {
  float *memory = calloc(count, sizeof(float));
  if (!memory) {
    fprintf(stderr, "rtm: no memory for %ld values\n", count);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return memory;
}

/* The edges go first, so that they travel to the neighbours while the interior is computed. Their
   calls are synchronous: if the interior got ahead of them, it would keep the card to itself. */
static void take_step(struct solver *solver) {
  int nz = solver->nz, ny = solver->ny, nx = solver->nx;
  int above = solver->grid->above, below = solver->grid->below;
  float *now = solver->now, *next = solver->next;
  int halo = REACH * ny * nx;
  long top_edge = halo;
  long bottom_halo = field_cells - halo;
  long bottom_edge = bottom_halo - halo;
  int first = REACH;
  int end = nz - REACH;

  if (above != MPI_PROC_NULL) {
#pragma hmpp <wave> edge callsite
    advance(nz, ny, nx, first, first + REACH, (void *)now, (void *)next);
#pragma hmpp <wave> edge delegatedstore, data[next], section={top_edge:top_edge+halo-1}, asynchronous
    first += REACH;
  }
  if (below != MPI_PROC_NULL) {
#pragma hmpp <wave> edge callsite
    advance(nz, ny, nx, end - REACH, end, (void *)now, (void *)next);
#pragma hmpp <wave> edge delegatedstore, data[next], section={bottom_edge:bottom_halo-1}, asynchronous
    end -= REACH;
  }
#pragma hmpp <wave> interior callsite, asynchronous
  advance(nz, ny, nx, first, end, (void *)now, (void *)next);

#pragma hmpp <wave> edge synchronize
  MPI_Request requests[4];
  MPI_Irecv(next, halo, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(next + bottom_halo, halo, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(next + top_edge, halo, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(next + bottom_edge, halo, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Status statuses[4];
  MPI_Waitall(4, requests, statuses);
  if (above != MPI_PROC_NULL) {
#pragma hmpp <wave> edge advancedload, data[next], section={0:halo-1}, asynchronous
  }
  if (below != MPI_PROC_NULL) {
#pragma hmpp <wave> edge advancedload, data[next], section={bottom_halo:field_cells-1}, asynchronous
  }

  solver->now = next;
  solver->next = now;
}

static void start_pass(const struct solver *solver) {
#pragma hmpp <wave> synchronize
#pragma hmpp <wave> silence callsite
  silence(solver->nz, solver->ny, solver->nx, (void *)solver->now);
#pragma hmpp <wave> silence callsite
  silence(solver->nz, solver->ny, solver->nx, (void *)solver->next);
}

static void load_model(const struct solver *solver, float blur) {
  const struct grid *grid = solver->grid;
  float *cell = courant + REACH * plane_cells(grid);
  for (int z = grid->top; z < grid->top + grid->planes; z++)
    for (int y = 0; y < grid->ny; y++)
      for (int x = 0; x < grid->nx; x++) {
        float cells_per_step = velocity_at(grid, z, y, x, blur) * TIME_STEP / SPACING;
        *cell++ = cells_per_step * cells_per_step;
      }
#pragma hmpp <wave> advancedload, args[::courant]
}

static void load_taper(const struct solver *solver) {
  const struct grid *grid = solver->grid;
  for (int x = 0; x < grid->nx; x++)
    taper[x] = taper_at(x, grid->nx, grid->border);
  for (int y = 0; y < grid->ny; y++)
    taper[grid->nx + y] = taper_at(y, grid->ny, grid->border);
  for (int z = 0; z < grid->planes; z++)
    taper[grid->nx + grid->ny + REACH + z] = taper_at(grid->top + z, grid->nz, grid->border);
#pragma hmpp <wave> advancedload, args[::taper]
}

static void fire(const struct solver *solver, int source_x, int step) {
  if (!solver->has_surface)
    return;
#pragma hmpp <wave> fire callsite, asynchronous
  fire_source(solver->nz, solver->ny, solver->nx, solver->surface, solver->ny / 2, source_x,
              ricker_wavelet(step), (void *)solver->next);
}

static void record_survey(struct solver *solver, int source_x) {
  load_model(solver, SHARP);
  start_pass(solver);
  for (int step = 0; step < solver->steps; step++) {
    if (solver->has_surface) {
#pragma hmpp <wave> record callsite, asynchronous
      record_traces(solver->nz, solver->ny, solver->nx, solver->surface, step, (void *)solver->now);
    }
    fire(solver, source_x, step);
    take_step(solver);
  }
}

static void propagate_source(struct solver *solver, int source_x) {
  int nz = solver->nz, ny = solver->ny, nx = solver->nx;
  load_model(solver, SMOOTH);
  start_pass(solver);
  for (int step = 0; step < solver->steps; step++) {
    if (solver->has_surface) {
#pragma hmpp <wave> subtract callsite, asynchronous
      subtract_traces(nz, ny, nx, solver->surface, step, (void *)solver->now);
    }
    if (step % SNAPSHOT_INTERVAL == 0) {
#pragma hmpp <wave> save callsite, asynchronous
      save_snapshot(nz, ny, nx, step / SNAPSHOT_INTERVAL, (void *)solver->now);
    }
    fire(solver, source_x, step);
    take_step(solver);
  }
}

static void propagate_echoes(struct solver *solver) {
  int nz = solver->nz, ny = solver->ny, nx = solver->nx;
  start_pass(solver);
  for (int step = solver->steps - 1; step >= 0; step--) {
    if (step % SNAPSHOT_INTERVAL == 0) {
#pragma hmpp <wave> correlate callsite, asynchronous
      correlate(nz, ny, nx, step / SNAPSHOT_INTERVAL, (void *)solver->now);
    }
    if (solver->has_surface) {
#pragma hmpp <wave> replay callsite, asynchronous
      replay_traces(nz, ny, nx, solver->surface, step, (void *)solver->next);
    }
    take_step(solver);
  }
}

static struct solver open_solver(const struct grid *grid, int steps) {
  int surface = grid->border - grid->top;
  int has_surface = surface >= 0 && surface < grid->planes;
  field_cells = local_cells(grid);
  snapshot_cells = field_cells * ((steps - 1) / SNAPSHOT_INTERVAL + 1);
  trace_samples = has_surface ? steps * plane_cells(grid) : 1;
  taper_cells = grid->nx + grid->ny + grid->planes + 2 * REACH;

  courant = allocate_floats(field_cells);
  taper = allocate_floats(taper_cells);
  traces = allocate_floats(trace_samples);
  snapshots = allocate_floats(snapshot_cells);
  image = allocate_floats(field_cells);
  float *now = allocate_floats(field_cells);
  float *next = allocate_floats(field_cells);
#pragma hmpp <wave> allocate
#pragma hmpp <wave> edge allocate, data[now], size={field_cells}
#pragma hmpp <wave> edge allocate, data[next], size={field_cells}

  return (struct solver){.grid = grid,
                         .nz = grid->planes + 2 * REACH,
                         .ny = grid->ny,
                         .nx = grid->nx,
                         .surface = surface + REACH,
                         .has_surface = has_surface,
                         .steps = steps,
                         .now = now,
                         .next = next};
}

static struct migration close_solver(const struct solver *solver) {
  float *now = solver->now, *next = solver->next;
#pragma hmpp <wave> synchronize
#pragma hmpp <wave> delegatedstore, args[::image]
#pragma hmpp delegatedstore data[now]
#pragma hmpp free data[now]
#pragma hmpp free data[next]
#pragma hmpp <wave> release
  free(next);
  free(courant);
  free(taper);
  free(traces);
  free(snapshots);
  return (struct migration){.image = image, .wavefield = now};
}

struct migration migrate(const struct grid *grid, int shots, int steps) {
  struct solver solver = open_solver(grid, steps);
  load_taper(&solver);
  long width = grid->nx - 2 * grid->border;
  for (long shot = 0; shot < shots; shot++) {
    int source_x = grid->border + (int)((2 * shot + 1) * width / (2L * shots));
    record_survey(&solver, source_x);
    propagate_source(&solver, source_x);
    propagate_echoes(&solver);
  }
  return close_solver(&solver);
}
