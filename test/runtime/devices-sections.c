/* Sections of every shape that CUDA moves in its own way: pitched copies in two and three
   dimensions, and the packing kernel with each width of unit. Nothing between the runs may change,
   on either side. */
/* expect: parallel */
// RUN: %check-program %s
// RUN: %check-program %s -DPINNED
#include <stdio.h>
#include <string.h>

enum { A = 3, B = 5, C = 150, D = 592 };

static unsigned char host[A][B][C][D];
static unsigned char card[A][B][C][D]; /* What the device should hold. */
static unsigned char expected[A][B][C][D];

#ifdef PINNED
#pragma hmpp flip codelet, target = CUDA, args[v].transfer = manual, args[v].pinned
#else
#pragma hmpp flip codelet, target = CUDA, args[v].transfer = manual
#endif
static void flip(unsigned char v[A][B][C][D]) {
  for (int a = 0; a < A; a++)
    for (int b = 0; b < B; b++)
      for (int c = 0; c < C; c++)
        for (int d = 0; d < D; d++)
          v[a][b][c][d] ^= 0x55;
}

struct range {
  int first, last, step;
};

static const struct range sections[][4] = {
    {{1, 1, 1}, {2, 2, 1}, {1, 140, 1}, {3, 499, 1}},   /* Rows. */
    {{1, 1, 1}, {0, 4, 2}, {1, 148, 1}, {3, 580, 1}},   /* A box. */
    {{0, 2, 1}, {0, 4, 1}, {0, 149, 1}, {1, 590, 1}},   /* Rows, in several pieces. */
    {{2, 2, 1}, {4, 4, 1}, {0, 149, 1}, {591, 591, 1}}, /* A short column. */
    {{0, 2, 1}, {0, 4, 1}, {0, 149, 1}, {1, 591, 2}},   /* Single bytes, in several pieces. */
    {{0, 2, 2}, {1, 4, 3}, {2, 149, 7}, {5, 588, 11}},  /* Four strides. */
    {{0, 2, 1}, {1, 3, 1}, {3, 140, 1}, {2, 7, 1}},     /* Units of 2, 4, 8 and 16 bytes. */
    {{0, 2, 1}, {1, 3, 1}, {3, 140, 1}, {4, 15, 1}},
    {{0, 2, 1}, {1, 3, 1}, {3, 140, 1}, {8, 31, 1}},
    {{0, 2, 1}, {1, 3, 1}, {3, 140, 1}, {16, 63, 1}},
};

static void copy_section(unsigned char to[A][B][C][D], unsigned char from[A][B][C][D],
                         const struct range *r) {
  for (int a = r[0].first; a <= r[0].last; a += r[0].step)
    for (int b = r[1].first; b <= r[1].last; b += r[1].step)
      for (int c = r[2].first; c <= r[2].last; c += r[2].step)
        for (int d = r[3].first; d <= r[3].last; d += r[3].step)
          to[a][b][c][d] = from[a][b][c][d];
}

static void fill(unsigned seed) {
  unsigned char *bytes = (unsigned char *)host;
  for (unsigned at = 0; at < A * B * C * D; at++)
    bytes[at] = (at + seed * 977) * 2654435761U >> 13;
}

/* Without the directives there is no device, and so nothing to differ. */
static int differs(unsigned char model[A][B][C][D]) {
#ifdef __HMPP
  return memcmp(host, model, sizeof host) != 0;
#else
  (void)model;
  return 0;
#endif
}

// clang-format off
static void try_section(const struct range *r) {
  fill(1);
  memcpy(card, host, sizeof host);
#pragma hmpp flip advancedload, args[v]
  fill(2);
  copy_section(card, host, r);
#pragma hmpp flip advancedload, args[v], args[v].section={r[0].first:r[0].last:r[0].step, &
#pragma hmpp & r[1].first:r[1].last:r[1].step, r[2].first:r[2].last:r[2].step, &
#pragma hmpp & r[3].first:r[3].last:r[3].step}
#pragma hmpp flip callsite
  flip(host);
  flip(card);
  fill(3);
  memcpy(expected, host, sizeof host);
  copy_section(expected, card, r);
#pragma hmpp flip delegatedstore, args[v], args[v].section={r[0].first:r[0].last:r[0].step, &
#pragma hmpp & r[1].first:r[1].last:r[1].step, r[2].first:r[2].last:r[2].step, &
#pragma hmpp & r[3].first:r[3].last:r[3].step}
  printf("host differs: %d; ", differs(expected));
#pragma hmpp flip delegatedstore, args[v]
  printf("device differs: %d\n", differs(card));
}
// clang-format on

int main(void) {
  for (size_t index = 0; index < sizeof sections / sizeof *sections; index++)
    try_section(sections[index]);
  return 0;
}
