#include "kernels.h"

#include "grid.h"

#include <math.h>

long field_cells, snapshot_cells, trace_samples, taper_cells;
float *courant, *taper, *traces, *snapshots, *image;

#define CELL(z, y, x) (((long)(z) * ny + (y)) * nx + (x))

/* The six cells at distance d. */
#define SHELL(d)                                                                                   \
  (now[z][y][x - (d)] + now[z][y][x + (d)] + now[z][y - (d)][x] + now[z][y + (d)][x] +             \
   now[z - (d)][y][x] + now[z + (d)][y][x])

/* Ahead of the wave, values would fade into denormals, on which a CPU is very slow. */
#define INAUDIBLE 1e-20f

void advance(int nz, int ny, int nx, int first, int end, const float now[nz][ny][nx],
             float next[nz][ny][nx]) {
  for (int z = first; z < end; z++)
    for (int y = REACH; y < ny - REACH; y++)
      for (int x = REACH; x < nx - REACH; x++) {
        float laplacian = -3 * 205.0f / 72 * now[z][y][x] + 8.0f / 5 * SHELL(1) -
                          1.0f / 5 * SHELL(2) + 8.0f / 315 * SHELL(3) - 1.0f / 560 * SHELL(4);
        float sponge = taper[x] * taper[nx + y] * taper[nx + ny + z];
        float pressure = sponge * (2 * now[z][y][x] - sponge * next[z][y][x] +
                                   courant[CELL(z, y, x)] * laplacian);
        next[z][y][x] = fabsf(pressure) < INAUDIBLE ? 0 : pressure;
      }
}

void silence(int nz, int ny, int nx, float field[nz][ny][nx]) {
  for (int z = 0; z < nz; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++)
        field[z][y][x] = 0;
}

void fire_source(int nz, int ny, int nx, int z, int y, int x, float amplitude,
                 float next[nz][ny][nx]) {
  next[z][y][x] -= amplitude;
}

void replay_traces(int nz, int ny, int nx, int z, int step, float next[nz][ny][nx]) {
  for (int y = REACH; y < ny - REACH; y++)
    for (int x = REACH; x < nx - REACH; x++)
      next[z][y][x] -= traces[CELL(step, y, x)];
}

void record_traces(int nz, int ny, int nx, int z, int step, const float now[nz][ny][nx]) {
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++)
      traces[CELL(step, y, x)] = now[z][y][x];
}

void subtract_traces(int nz, int ny, int nx, int z, int step, const float now[nz][ny][nx]) {
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++)
      traces[CELL(step, y, x)] -= now[z][y][x];
}

void save_snapshot(int nz, int ny, int nx, int snapshot, const float now[nz][ny][nx]) {
  for (int z = REACH; z < nz - REACH; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++)
        snapshots[CELL((long)snapshot * nz + z, y, x)] = now[z][y][x];
}

void correlate(int nz, int ny, int nx, int snapshot, const float now[nz][ny][nx]) {
  for (int z = REACH; z < nz - REACH; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++)
        image[CELL(z, y, x)] += snapshots[CELL((long)snapshot * nz + z, y, x)] * now[z][y][x];
}
