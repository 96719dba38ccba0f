/* The stencils' sums, written out, at a[z][y][x]. */
#ifndef STENCILS_H
#define STENCILS_H

#include "../models.h"

#define TAP(dy, dx) (BOX_WEIGHT(dy, dx) * a[z][y + (dy)][x + (dx)])
#define TAPS(dy) TAP(dy, -2) + TAP(dy, -1) + TAP(dy, 0) + TAP(dy, 1) + TAP(dy, 2)
#define BOX_SUM (TAPS(-2) + TAPS(-1) + TAPS(0) + TAPS(1) + TAPS(2))

#define SHELL(d)                                                                                   \
  (STAR_WEIGHT(d) * (a[z][y][x - (d)] + a[z][y][x + (d)] + a[z][y - (d)][x] + a[z][y + (d)][x] +   \
                     a[z - (d)][y][x] + a[z + (d)][y][x]))
#define STAR_7_SUM (STAR_WEIGHT(0) * a[z][y][x] + SHELL(1))
#define STAR_25_SUM (STAR_7_SUM + SHELL(2) + SHELL(3) + SHELL(4))

#endif
