#include "model.h"

#include <math.h>

#define PI 3.14159265f
#define PEAK_FREQUENCY 22.0f /* Hertz. */
#define SURFACE_VELOCITY 2000.0f

/* Rises smoothly from 0 to 1 as `distance` goes from -width / 2 to width / 2. */
static float ramp(float distance, float width) {
  float t = fminf(fmaxf(distance / width + 0.5f, 0), 1);
  return t * t * (3 - 2 * t);
}

/* Four layers, parted by a dipping bed, a dome, and a basement with a fault. */
float velocity_at(const struct grid *grid, int z, int y, int x, float blur) {
  float depth = (float)(grid->nz - 2 * grid->border);
  float down = (float)(z - grid->border);
  float east = (float)x / (float)grid->nx - 0.5f;
  float north = (float)y / (float)grid->nx - 0.5f * (float)grid->ny / (float)grid->nx;

  float bed = 0.28f + 0.12f * east;
  float dome = 0.62f - 0.16f / (1 + 50 * (east * east + north * north));
  float basement = 0.78f + 0.08f * ramp((east - 0.08f) * (float)grid->nx, blur);
  return SURFACE_VELOCITY + 300 * ramp(down - bed * depth, blur) +
         400 * ramp(down - dome * depth, blur) + 500 * ramp(down - basement * depth, blur);
}

float ricker_wavelet(int step) {
  float phase = PI * (PEAK_FREQUENCY * TIME_STEP * (float)step - 1);
  return (1 - 2 * phase * phase) * expf(-phase * phase);
}

/* Cerjan's sponge. */
float taper_at(int at, int n, int border) {
  int from_edge = at < n - 1 - at ? at : n - 1 - at;
  float inside = from_edge < border ? (float)(border - from_edge) / (float)border : 0;
  return expf(-0.15f * inside * inside);
}

int steps_for_echo(const struct grid *grid) {
  float depth = SPACING * (float)(grid->nz - 2 * grid->border);
  return (int)((2 * depth / SURFACE_VELOCITY + 2 / PEAK_FREQUENCY) / TIME_STEP);
}
