/* The work of one time step. All of it stays on the device: the two wavefields are mirrors, which
   follow their pointers as these are swapped, and the other fields are resident. */
#ifndef KERNELS_H
#define KERNELS_H

#pragma hmpp <wave> group, target=CUDA

extern long field_cells, snapshot_cells, trace_samples, taper_cells;

/* (velocity * TIME_STEP / SPACING)^2 in each cell. */
#pragma hmpp <wave> resident, args[::courant].size={field_cells}
extern float *courant;

/* The sponge along x, then y, then this rank's z. */
#pragma hmpp <wave> resident, args[::taper].size={taper_cells}
extern float *taper;

/* [step][y][x]: what the receivers heard. */
#pragma hmpp <wave> resident, args[::traces].size={trace_samples}
extern float *traces;

/* [snapshot][z][y][x]: the source's wavefield. */
#pragma hmpp <wave> resident, args[::snapshots].size={snapshot_cells}
extern float *snapshots;

#pragma hmpp <wave> resident, args[::image].size={field_cells}
extern float *image;

/* Advances planes `first` to `end - 1`. `next` holds the step before `now`, and is overwritten.
   There are two labels so that the host can wait for the edges alone. */
#pragma hmpp <wave> edge codelet, args[now;next].mirror, args[now;next].pinned
#pragma hmpp <wave> interior codelet, args[now;next].mirror
void advance(int nz, int ny, int nx, int first, int end, const float now[nz][ny][nx],
             float next[nz][ny][nx]);

#pragma hmpp <wave> silence codelet, args[field].mirror
void silence(int nz, int ny, int nx, float field[nz][ny][nx]);

/* `advance` subtracts what `next` holds, so sources are subtracted from it beforehand. */
#pragma hmpp <wave> fire codelet, args[next].mirror
void fire_source(int nz, int ny, int nx, int z, int y, int x, float amplitude,
                 float next[nz][ny][nx]);

#pragma hmpp <wave> replay codelet, args[next].mirror
void replay_traces(int nz, int ny, int nx, int z, int step, float next[nz][ny][nx]);

#pragma hmpp <wave> record codelet, args[now].mirror
void record_traces(int nz, int ny, int nx, int z, int step, const float now[nz][ny][nx]);

#pragma hmpp <wave> subtract codelet, args[now].mirror
void subtract_traces(int nz, int ny, int nx, int z, int step, const float now[nz][ny][nx]);

#pragma hmpp <wave> save codelet, args[now].mirror
void save_snapshot(int nz, int ny, int nx, int snapshot, const float now[nz][ny][nx]);

#pragma hmpp <wave> correlate codelet, args[now].mirror
void correlate(int nz, int ny, int nx, int snapshot, const float now[nz][ny][nx]);

#endif
