/* The earth, the source, and the borders that stand in for open ground. */
#ifndef MODEL_H
#define MODEL_H

#include "grid.h"

/* Metres a second. Each interface is spread over `blur` cells. */
float velocity_at(const struct grid *grid, int z, int y, int x, float blur);

float ricker_wavelet(int step);

/* What a wave is multiplied by in each step, at cell `at` of an axis with `n`. */
float taper_at(int at, int n, int border);

/* Enough for an echo from the bottom to come back. */
int steps_for_echo(const struct grid *grid);

#endif
